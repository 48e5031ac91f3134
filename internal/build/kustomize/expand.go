package kustomize

import (
	"context"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// fieldOrder is the order in which kustomize acts on a kustomization's fields.
// buildMetadata is left out: it adds nothing that can be wrong.
var fieldOrder = []string{
	"openapi", "generatorOptions", "sortOptions", "resources", "bases", "configurations", "crds",
	"configMapGenerator", "secretGenerator", "helmCharts", "generators", "components",
	"patchesStrategicMerge", "patches", "namespace", "namePrefix", "nameSuffix", "labels", "commonLabels", "commonAnnotations",
	"patchesJson6902", "replicas", "images", "imageTags", "replacements", "transformers", "validators", "vars",
}

// An expander turns one scope's entries into steps.
type expander struct {
	*Build
	*budget
	scope *scope
	// parent expands the scope that includes this one.
	parent *expander
	// added holds a request's Fields.
	added entry
}

// A budget counts what a build has taken in. Bases that include one another
// many times over would otherwise grow without bound.
type budget struct {
	uses, bytes int
	exceeded    bool
}

// expand reads a request into steps. parent is set for the build of a folder of
// configurations that another build needs.
func (b *Builder) expand(ctx context.Context, request Request, parent *expander) *Build {
	build := &Build{builder: b, ctx: ctx, clock: runner.Clock{Allowed: b.env.BuildTime}, request: request, files: map[string]string{}}
	x := &expander{Build: build, budget: &budget{}, parent: parent}
	if parent != nil {
		x.budget = parent.budget
	}
	if request.Fields != nil {
		// The tool's own planner reports the fields that have the wrong type.
		x.added = checkFields[types.Kustomization](&fieldChecker{lenient: true}, entry{value: request.Fields, origin: request.Origin})
		x.added.requested = true
	}
	build.root = x.expandScope(b.requested(request), nil)
	// kustomize resolves vars once everything else is built.
	var vars, others []*step
	for _, s := range build.steps {
		if s.field == "vars" {
			vars = append(vars, s)
		} else {
			others = append(others, s)
		}
	}
	build.steps = slices.Concat(others, vars)
	return build
}

func (x *expander) expandScope(k *kustomization, via *step) *scope {
	x.scope = &scope{kustomization: k, name: "k" + strconv.Itoa(len(x.scopes)), via: via}
	x.scopes = append(x.scopes, x.scope)
	x.report(k.problems...)
	x.documents = append(x.documents, k.documents...)
	if via == nil {
		x.addObjects(entry{field: "resources", origin: k.origin}, x.request.Objects)
	}
	for _, field := range fieldOrder {
		if field == "helmCharts" {
			for _, chart := range charts(k.entry) {
				x.expandChart(chart)
			}
			continue
		}
		for _, e := range x.entries(field) {
			x.expandEntry(e)
		}
	}
	return x.scope
}

func (x *expander) entries(field string) []entry {
	return edited(x.scope.child(field).as(field).items(), x.added.child(field).as(field).items())
}

func (x *expander) expandEntry(e entry) {
	switch e.field {
	case "resources", "bases":
		x.expandResource(e.as("resources"))
	case "components":
		x.expandResource(e)
	case "configMapGenerator", "secretGenerator":
		x.expandGenerator(e)
	case "patches", "patchesJson6902", "patchesStrategicMerge":
		x.expandPatch(e)
	case "replacements":
		x.expandReplacements(e)
	case "generators", "transformers", "validators":
		x.expandConfigs(e)
	case "configurations", "crds", "openapi":
		x.expandSettings(e)
	case "imageTags":
		x.expandEntry(e.as("images"))
	default:
		if e.value != "" {
			x.add(&step{entry: e, given: e.value, effects: []entry{e}})
		}
	}
}

func (x *expander) add(s *step) {
	s.scope, s.listed = x.scope, s.field
	x.scope.steps = append(x.scope.steps, s)
	if s.included == nil {
		x.steps = append(x.steps, s)
	}
}

// drop records an entry that cannot be used, so that the ledger knows of the gap.
func (x *expander) drop(e entry, why ...model.Finding) {
	x.report(why...)
	x.add(&step{entry: e, dropped: true})
}

func (x *expander) report(findings ...model.Finding) { x.reportIn(x.scope, findings...) }

// reportIn keeps findings. One in a fetched base moves to the entry that includes it.
func (b *Build) reportIn(in *scope, findings ...model.Finding) {
	for _, finding := range findings {
		for s := in; !finding.Span.IsZero() && finding.Span.File.External && s.via != nil; s = s.via.scope {
			if at := s.via.at().Span; !at.IsZero() && !at.File.External {
				finding.Notes = append(slices.Clip(finding.Notes), source.Related{Span: finding.Span, Message: "is the place in the fetched base"})
				finding.Span, finding.Edits = at, nil
			}
		}
		b.problems = append(b.problems, finding)
	}
}

// expandResource expands an entry of resources or components.
func (x *expander) expandResource(e entry) {
	found, ok := x.find(e, e.text(), true)
	switch {
	case !ok:
		x.drop(e)
	case found.file == nil:
		x.include(e, found.place)
	case e.field == "components":
		x.drop(e, e.finding(ruleBuild, "%q is a file, but a component must be a folder", e.text()))
	default:
		for _, m := range x.builder.parse(found.file) {
			x.addManifest(e, m)
		}
	}
}

func (x *expander) addManifest(e entry, m *manifest) {
	if m.doc.Err != nil {
		x.drop(e, syntaxFinding(m.doc))
		return
	}
	faults := identityFaults(m.doc, "resource")
	x.report(faults...)
	x.add(&step{entry: e, manifest: m, objects: m.objects, dropped: len(faults) > 0 || !x.spend(e, m.doc.End-m.doc.Start)})
}

// addObjects adds resources that come from another builder.
func (x *expander) addObjects(e entry, objects []*model.Object) {
	for _, object := range objects {
		// kubectl makes up a name where kustomize demands one; the object is judged as it is.
		x.add(&step{entry: e.as("resources"), given: x.addFile(encode(object.Data)), objects: []*model.Object{object},
			dropped: object.Kind() == "" || object.Name() == ""})
	}
}

func (x *expander) include(e entry, dir place) {
	k := x.enter(e, dir)
	switch {
	case k == nil:
		x.drop(e)
		return
	case k.isComponent() && e.field != "components":
		if !x.scope.lossy {
			x.report(e.finding(ruleBuild, "%q is a Component, so it belongs under components, not resources", e.text()))
		}
		x.drop(e.as("components"))
		return
	case !k.isComponent() && e.field == "components":
		if !k.lossy {
			x.report(e.finding(ruleBuild, `%q is not a Component; list it under resources, or give it "kind: Component"`, e.text()))
		}
		x.report(k.problems...)
		x.drop(e)
		return
	}
	s := &step{entry: e, scope: x.scope}
	inner := &expander{Build: x.Build, budget: x.budget, parent: x}
	s.included = inner.expandScope(k, s)
	s.given = "../" + s.included.name
	x.add(s)
}

// enter returns the kustomization of a folder that an entry names, or reports
// why it cannot be included.
func (x *expander) enter(e entry, dir place) *kustomization {
	k := x.builder.kustomization(dir)
	if k == nil {
		x.report(x.noKustomization(e, dir))
		return nil
	}
	for outer := x; outer != nil; outer = outer.parent {
		visited := outer.scope.dir
		// A request's list of resources has no folder of its own to clash with.
		if !visited.repo.SameTree(dir.repo) || !snapshot.Within(dir.path, visited.path) || outer.scope.path == "" {
			continue
		}
		if visited.path == dir.path {
			x.report(e.finding(ruleBuild, "including %q makes a cycle: it is this kustomization, or includes it", e.text()))
		} else {
			x.report(e.finding(ruleBuild, "kustomize takes %q for a cycle, because that folder contains %s", e.text(), visited.path))
		}
		return nil
	}
	if x.uses++; !x.spend(e, 0) {
		return nil
	}
	return k
}

// spend counts bytes of input, and reports false once the build is past a limit.
func (x *expander) spend(e entry, bytes int) bool {
	x.bytes += bytes
	switch {
	case x.exceeded:
	case x.bytes > limits.RenderedBytes:
		x.report(e.finding(model.RuleLimit, "the build takes in more than the limit of %d MiB", limits.RenderedBytes>>20))
	case x.uses > limits.Includes:
		x.report(e.finding(model.RuleLimit, "the build includes more than the limit of %d bases and components", limits.Includes))
	default:
		return true
	}
	x.exceeded = true
	return false
}
