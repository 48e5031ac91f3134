// Package argoprojects reports what an Application's AppProject does not permit.
package argoprojects

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/deploy/argocd"
	"github.com/kval-lint/kval-lint/internal/deploy/argocd/appset"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/kube/admit"
	"github.com/kval-lint/kval-lint/internal/scope"
)

const (
	group       = "argoproj.io"
	projectKind = "AppProject"
	localServer = "https://kubernetes.default.svc"
)

var rule = model.Documented("argo-project")

// Analyzer reports the rule argo-project.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "argoprojects",
	Doc:      "report sources, destinations and kinds that an Argo CD project does not permit",
	Requires: []*analysis.Analyzer{objects.Analyzer, objects.Together},
	Run:      run,
}, rule)

// An application is one with the definitions of its project. It is refused only if all refuse it.
type application struct {
	in       *scope.Scope
	spec     deploy.Field
	projects []project
}

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	if sync, isSynced := model.StageOf[argocd.Sync](in.Unit); isSynced && !sync.Unsure {
		definitions := sync.Projects
		if in.Parent.Cluster == in.Deployment.Cluster {
			definitions = projectsIn(in, sync.Spec)
		}
		scope.Report(pass, newApplication(in, sync.Spec, in.Owner.Namespace(), definitions).refusedObjects()...)
	}
	if len(in.Cluster.OfKind(projectKind)) == 0 {
		return nil, nil
	}
	for _, object := range in.Objects {
		if object.Group() == group && object.Kind() == "Application" && !object.Partial && !object.MayBePatch {
			spec := deploy.FieldOf(object).Get("spec")
			scope.Report(pass, newApplication(in, spec, object.Namespace(), projectsIn(in, spec)).refusedSpec(object)...)
		}
	}
	if expansion, has := model.StageOf[*appset.Expansion](in.Unit); has {
		for _, made := range expansion.Applications {
			if spec := made.Get("spec"); !made.Unsure && !in.Owner.Partial {
				scope.Report(pass, newApplication(in, spec, in.Owner.Namespace(), projectsIn(in, spec)).refusedSpec(in.Owner)...)
			}
		}
	}
	return nil, nil
}

func projectsIn(in *scope.Scope, spec deploy.Field) (definitions []*model.Object) {
	for _, member := range in.Cluster.Named(projectKind, spec.Get("project").Text()) {
		if member.Unit.Purpose.Use.IsApplied() {
			definitions = append(definitions, member.Object)
		}
	}
	return definitions
}

func newApplication(in *scope.Scope, spec deploy.Field, namespace string, definitions []*model.Object) application {
	app := application{in: in, spec: spec}
	for _, definition := range definitions {
		p := project{definition}
		// A project in another namespace is that of another Argo CD, unless it takes Applications from elsewhere.
		isApart := namespace != "" && p.Namespace() != "" && p.Namespace() != namespace && len(p.list("sourceNamespaces")) == 0
		if p.Group() == group && !isApart && model.Placeholder(p.Name()) == "" {
			app.projects = append(app.projects, p)
		}
	}
	return app
}

func (a application) isRefused(permits func(project) bool) bool {
	return len(a.projects) > 0 && !slices.ContainsFunc(a.projects, func(p project) bool { return p.Partial || p.MayBePatch || permits(p) })
}

func (a application) destination(namespace string) (to destination, known bool) {
	to = destination{a.spec.Get("destination", "server").Text(), a.spec.Get("destination", "name").Text(), namespace}
	if to.name == "in-cluster" {
		to.server = localServer
	}
	if model.AnyPlaceholder(to.server, to.name) {
		to.server, to.name = "", ""
	}
	return to, model.Placeholder(namespace) == ""
}

// refusedSpec returns what keeps Argo CD from rendering the Application.
func (a application) refusedSpec(about *model.Object) (findings []model.Finding) {
	sources := a.spec.Get("sources").Items()
	if len(sources) == 0 {
		sources = []deploy.Field{a.spec.Get("sourceHydrator", "drySource").Or(a.spec.Get("source"))}
	}
	for _, each := range sources {
		address, known := each.Get("repoURL").Known()
		if known && address != "" && a.isRefused(func(p project) bool { return p.permitsSource(address) }) {
			findings = append(findings, a.finding(each.Get("repoURL").At(), about, "sourceRepos", "this repository"))
		}
	}
	field := a.spec.Get("destination")
	if to, known := a.destination(field.Get("namespace").Text()); known && field.IsSet() && a.isRefused(func(p project) bool { return p.permitsDestination(to) }) {
		// The cluster is at fault if no namespace that the project lists would do.
		at, what := field.Get("server").Or(field.Get("name")).Or(field), "this cluster"
		if slices.ContainsFunc(a.projects[0].list("destinations"), func(entry any) bool {
			return a.projects[0].permitsDestination(destination{to.server, to.name, source.Get[string](entry, "namespace")})
		}) {
			if at, what = field.Get("namespace"), fmt.Sprintf("the namespace %q", to.namespace); to.namespace == "" {
				at, what = field, "a destination without a namespace"
			}
		}
		findings = append(findings, a.finding(at.At(), about, "destinations", what))
	}
	return findings
}

// refusedObjects returns what fails the sync of the unit.
func (a application) refusedObjects() (findings []model.Finding) {
	if len(a.projects) == 0 {
		return nil
	}
	cluster, own := admit.Of(a.in.Cluster, a.in.Server), a.spec.Get("destination", "namespace").Text()
	for _, object := range a.in.Objects {
		if !admit.IsInstalled(object) || model.AnyPlaceholder(object.APIVersion(), object.Kind()) {
			continue
		}
		resource := cluster.ResourceOf(object)
		refusingList := func(p project) string {
			if resource.Guessed && p.refusesKind(object, !resource.Namespaced) == "" {
				return ""
			}
			return p.refusesKind(object, resource.Namespaced)
		}
		if a.isRefused(func(p project) bool { return refusingList(p) == "" }) {
			findings = append(findings, a.finding(object.Origin.Locate(source.Path{"kind"}, source.Value), object, refusingList(a.projects[0]), "the kind "+object.Kind()))
			continue
		}
		// The Application's own namespace has its finding there.
		to, known := a.destination(cmp.Or(object.Namespace(), own))
		if known && to.namespace != own && resource.Namespaced && !resource.Guessed && a.isRefused(func(p project) bool { return p.permitsDestination(to) }) {
			at := object.Origin.Locate(source.Path{"metadata", "namespace"}, source.Value)
			findings = append(findings, a.finding(at, object, "destinations", fmt.Sprintf("the namespace %q", to.namespace)))
		}
	}
	return findings
}

func (a application) finding(at source.Location, about *model.Object, list, what string) model.Finding {
	p := a.projects[0]
	finding := model.At(at, rule, fmt.Sprintf("the Argo CD project %q does not permit %s", p.Name(), what))
	finding.About, finding.Help = about, fmt.Sprintf("add it to the project's %s, or use another project", list)
	note := admit.NoteAt(p.Object, source.Path{"spec", list}, "leaves it out")
	switch {
	case strings.HasSuffix(list, "Blacklist"):
		note.Message, finding.Help = "lists it", ""
	case len(p.list(list)) == 0:
		note.Message = "has no " + list + ", which permits none"
	}
	finding.Notes = append(finding.Notes, note, source.Related{Span: a.spec.Get("project").At().Span, Message: "chooses that project"})
	if excuse := a.mayPermitMore(list); excuse != "" {
		finding.Notes = append(finding.Notes, source.Related{Message: excuse})
		return finding.AtMost(model.Warning)
	}
	return finding
}

// mayPermitMore says what may add to one of a project's lists.
func (a application) mayPermitMore(list string) string {
	files := a.in.Server.Files
	switch {
	case strings.HasSuffix(list, "Blacklist"):
	case len(inventory.Containing(files, "globalProjects")) > 0:
		return "a global project may permit it"
	case list != "sourceRepos" && list != "destinations":
	case len(a.projects[0].list(list)) == 0 || slices.ContainsFunc(inventory.Containing(files, "argocd.argoproj.io/secret-type"), func(name string) bool {
		file, err := files.File(name)
		return err == nil && projectKey.MatchString(file.Text)
	}):
		return "a repository or cluster that is registered for the project may permit it"
	}
	return ""
}

// projectKey is how the Secret of a repository or cluster names its project, sealed or not.
var projectKey = regexp.MustCompile(`\bproject["']?\s*[:=]`)
