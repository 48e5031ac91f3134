package argocd

import (
	"context"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/projects"
)

// Sync is the stage in which an Application applies the objects of one source.
type Sync struct {
	// Spec is the Application's, and Source the one of its sources.
	Spec, Source deploy.Field
	// Unsure is set when the Application may get further settings.
	Unsure bool
	// Projects define its project, if it deploys to another cluster than its own.
	Projects []*model.Object
}

// StageName implements model.Stage.
func (Sync) StageName() string { return "sync" }

// Options returns the Application's sync options.
func (s Sync) Options() deploy.Field { return s.Spec.Get("syncPolicy", "syncOptions") }

// has reports whether a sync option has a value. An object's own options come
// before the Application's; object may be nil.
func (s Sync) has(object *model.Object, option, value string) bool {
	options := s.Options().Texts()
	if object != nil {
		options = append(listIn(object, "argocd.argoproj.io/sync-options"), options...)
	}
	at := slices.IndexFunc(options, func(written string) bool { return strings.HasPrefix(written, option+"=") })
	return at >= 0 && options[at] == option+"="+value
}

// Method returns how an object is sent, or for nil, those with no options of their own.
func (s Sync) Method(object *model.Object) model.Method {
	switch {
	case s.has(object, "Replace", "true"):
		return model.Create
	case s.has(object, "ServerSideApply", "true"):
		return model.ServerSide
	}
	return model.ClientSide
}

func listIn(object *model.Object, annotation string) []string {
	text, _ := deploy.Annotation(object, annotation)
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

// helmHooks are those of Helm's that Argo CD runs as its own.
var helmHooks = []string{"pre-install", "pre-upgrade", "post-install", "post-upgrade", "pre-delete", "post-delete", "crd-install"}

// isNeverApplied is true of a hook of the type Skip, and of Helm's tests and rollbacks.
func isNeverApplied(object *model.Object) bool {
	if own := listIn(object, "argocd.argoproj.io/hook"); len(own) > 0 {
		return slices.Equal(own, []string{"Skip"})
	}
	events := listIn(object, "helm.sh/hook")
	return len(events) > 0 && !slices.ContainsFunc(events, func(event string) bool { return slices.Contains(helmHooks, event) })
}

// synced has a source's job end with the sync.
func (s appSource) synced(planned *job.Job) *job.Job {
	build, sync := planned.Build, Sync{Spec: s.app.Spec(), Source: s.Field, Unsure: s.app.Unsure}
	planned.Build = func(ctx context.Context) *model.Unit {
		unit, sync := build(ctx).Copy(), sync
		sync.Projects = s.app.FindAtHome(ctx, "AppProject", sync.Spec.Get("project").Text())
		unit.Objects, unit.Stages = slices.DeleteFunc(unit.Objects, isNeverApplied), append(unit.Stages, sync)
		// These two options are how a manifest changes a few fields of a live object.
		if _, isChart := model.StageOf[*helm.Render](unit); !isChart {
			deploy.MarkPartialIf(unit, func(object *model.Object) bool {
				return sync.Method(object) == model.ServerSide && sync.has(object, "Validate", "false") && object.Kind() != model.CRDKind
			})
		}
		return unit
	}
	return planned
}

// how says where and how the Application's sources are applied.
func (a application) how() model.Deployment {
	how, sync, automated := a.How, Sync{Spec: a.Spec()}, a.Spec().Get("syncPolicy", "automated")
	how.Deployer = model.ArgoCD
	if model.Placeholder(a.namespace()) == "" {
		how.Namespace = a.namespace()
	}
	how.Apply = model.Apply{
		Method: sync.Method(nil), Force: sync.has(nil, "Force", "true"),
		Prune: automated.Get("prune").Value == true && automated.Get("enabled").Value != false,
	}
	destination := a.Spec().Get("destination")
	switch name, server := destination.Get("name").Text(), destination.Get("server").Text(); {
	case model.AnyPlaceholder(name, server):
		// Two clusters that are not known need not be the same one.
		how.Cluster += " > the destination of " + a.String()
	case name != "" && name != "in-cluster":
		how.Cluster += " > " + name
	case server != "" && !strings.HasPrefix(server, "https://kubernetes.default.svc"):
		how.Cluster += " > " + server[strings.LastIndex(server, "@")+1:]
	}
	return how
}

type helmKey struct{}

// helmOf returns the Helm of the Argo CD that the repository installs: 4 from 3.5.
// That release came within version 10 of the project's chart.
func helmOf(site *deploy.Site) model.HelmMajor {
	return snapshot.Fact(site.Repo, helmKey{}, func(files *snapshot.Files) model.HelmMajor {
		project := projects.Defining("argoproj.io", "Application")
		chart := project.InChart("argo-cd", "argo")
		age := deploy.Installed(files, project, 3, 5) | deploy.Installed(files, chart, 10, 0) | deploy.Installed(files, chart, 10, 11)
		if age == 0 {
			age = deploy.Installed(files, project.InImage("argoproj/argocd"), 3, 5)
		}
		return age.Helm()
	})
}
