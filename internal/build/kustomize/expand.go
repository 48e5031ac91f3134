package kustomize

import (
	"context"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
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
	scope *steps.Scope
	// own is the kustomization that the scope is a use of.
	own *kustomization
	// parent expands the scope that includes this one.
	parent *expander
	// added holds a request's Fields.
	added steps.Entry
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
	build := &Build{builder: b, ctx: ctx, clock: runner.Clock{Allowed: b.env.BuildTime}, request: request, sifted: map[*steps.Step]bool{}, Tree: &steps.Tree{Files: map[string]string{}}}
	x := &expander{Build: build, budget: &budget{}, parent: parent}
	if parent != nil {
		x.budget = parent.budget
	}
	if request.Fields != nil {
		// The tool's own planner reports the fields that have the wrong type.
		x.added = checkFields[types.Kustomization](&fieldChecker{lenient: true}, steps.Entry{Value: request.Fields, Origin: request.Origin})
		x.added.Requested = true
	}
	build.Root = x.expandScope(b.requested(request), nil)
	// kustomize resolves vars once everything else is built.
	var vars, others []*steps.Step
	for _, s := range build.Steps {
		if s.Field == "vars" {
			vars = append(vars, s)
		} else {
			others = append(others, s)
		}
	}
	build.Steps = slices.Concat(others, vars)
	return build
}

func (x *expander) expandScope(k *kustomization, via *steps.Step) *steps.Scope {
	x.own = k
	x.scope = &steps.Scope{Entry: k.Entry, Dir: k.dir.path, IsComponent: k.isComponent(), Lossy: k.lossy, Name: "k" + strconv.Itoa(len(x.Scopes)), Via: via}
	x.Scopes = append(x.Scopes, x.scope)
	x.report(k.problems...)
	if k.empty && (via != nil || !x.request.MayBeEmpty && len(x.request.Fields) == 0) {
		x.report(k.Finding(steps.RuleBuild, `the kustomization is empty; write "resources: []" if that is meant`))
	}
	x.documents = append(x.documents, k.documents...)
	if via == nil {
		x.addObjects(steps.Entry{Field: "resources", Origin: k.Origin}, x.request.Objects)
	}
	for _, field := range fieldOrder {
		if field == "helmCharts" {
			for _, chart := range charts(k.Entry) {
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

func (x *expander) entries(field string) []steps.Entry {
	return edited(x.scope.Child(field).As(field).Items(), x.added.Child(field).As(field).Items())
}

func (x *expander) expandEntry(e steps.Entry) {
	switch e.Field {
	case "resources", "bases":
		x.expandResource(e.As("resources"))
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
		x.expandEntry(e.As("images"))
	default:
		if e.Value != "" {
			x.add(&steps.Step{Entry: e, Given: e.Value, Effects: []steps.Entry{e}})
		}
	}
}

func (x *expander) add(s *steps.Step) {
	s.Scope, s.Listed = x.scope, s.Field
	x.scope.Steps = append(x.scope.Steps, s)
	if s.Included == nil {
		x.Steps = append(x.Steps, s)
	}
}

// drop records an entry that cannot be used, so that the ledger knows of the gap.
func (x *expander) drop(e steps.Entry, why ...model.Finding) {
	x.report(why...)
	x.add(&steps.Step{Entry: e, Dropped: true})
}

func (x *expander) report(findings ...model.Finding) { x.reportIn(x.scope, findings...) }

// reportIn keeps findings. One in a fetched base moves to the entry that includes it.
func (b *Build) reportIn(in *steps.Scope, findings ...model.Finding) {
	for _, finding := range findings {
		for s := in; !finding.Span.IsZero() && finding.Span.File.External && s.Via != nil; s = s.Via.Scope {
			if at := s.Via.At().Span; !at.IsZero() && !at.File.External {
				finding.Notes = append(slices.Clip(finding.Notes), source.Related{Span: finding.Span, Message: "is the place in the fetched base"})
				finding.Span, finding.Edits = at, nil
			}
		}
		b.problems = append(b.problems, finding)
	}
}

// expandResource expands an entry of resources or components.
func (x *expander) expandResource(e steps.Entry) {
	found, ok := x.find(e, e.Text(), true)
	switch {
	case !ok:
		x.drop(e)
	case found.file == nil:
		x.include(e, found.place)
	case e.Field == "components":
		x.drop(e, e.Finding(steps.RuleBuild, "%q is a file, but a component must be a folder", e.Text()))
	default:
		for _, m := range x.builder.parse(found.file) {
			x.addManifest(e, m)
		}
	}
}

func (x *expander) addManifest(e steps.Entry, m *steps.Manifest) {
	if m.Doc.Err != nil {
		x.drop(e, syntaxFinding(m.Doc))
		return
	}
	faults := identityFaults(m.Doc, "resource")
	x.report(faults...)
	x.add(&steps.Step{Entry: e, Manifest: m, Objects: m.Objects, Dropped: len(faults) > 0 || !x.spend(e, m.Doc.End-m.Doc.Start)})
}

// addObjects adds resources that come from another builder.
func (x *expander) addObjects(e steps.Entry, objects []*model.Object) {
	for _, object := range objects {
		// kubectl makes up a name where kustomize demands one; the object is judged as it is.
		x.add(&steps.Step{Entry: e.As("resources"), Given: x.AddFile(steps.Encode(object.Data)), Objects: []*model.Object{object},
			Dropped: object.Kind() == "" || object.Name() == ""})
	}
}

func (x *expander) include(e steps.Entry, dir place) {
	k := x.enter(e, dir)
	switch {
	case k == nil:
		x.drop(e)
		return
	case k.isComponent() && e.Field != "components":
		if !x.scope.Lossy {
			x.report(e.Finding(steps.RuleBuild, "%q is a Component, so it belongs under components, not resources", e.Text()))
		}
		x.drop(e.As("components"))
		return
	case !k.isComponent() && e.Field == "components":
		if !k.lossy {
			x.report(e.Finding(steps.RuleBuild, `%q is not a Component; list it under resources, or give it "kind: Component"`, e.Text()))
		}
		x.report(k.problems...)
		x.drop(e)
		return
	}
	s := &steps.Step{Entry: e, Scope: x.scope}
	inner := &expander{Build: x.Build, budget: x.budget, parent: x}
	s.Included = inner.expandScope(k, s)
	s.Given = "../" + s.Included.Name
	x.add(s)
}

// enter returns the kustomization of a folder that an entry names, or reports
// why it cannot be included.
func (x *expander) enter(e steps.Entry, dir place) *kustomization {
	k := x.builder.kustomization(dir)
	if k == nil {
		x.report(x.noKustomization(e, dir))
		return nil
	}
	for outer := x; outer != nil; outer = outer.parent {
		visited := outer.own.dir
		// A request's list of resources has no folder of its own to clash with.
		if !visited.repo.SameTree(dir.repo) || !snapshot.Within(dir.path, visited.path) || outer.own.path == "" {
			continue
		}
		if visited.path == dir.path {
			x.report(e.Finding(steps.RuleBuild, "including %q makes a cycle: it is this kustomization, or includes it", e.Text()))
		} else {
			x.report(e.Finding(steps.RuleBuild, "kustomize takes %q for a cycle, because that folder contains %s", e.Text(), visited.path))
		}
		return nil
	}
	if x.uses++; !x.spend(e, 0) {
		return nil
	}
	return k
}

// spend counts bytes of input, and reports false once the build is past a limit.
func (x *expander) spend(e steps.Entry, bytes int) bool {
	x.bytes += bytes
	switch {
	case x.exceeded:
	case x.bytes > limits.RenderedBytes:
		x.report(e.Finding(model.RuleLimit, "the build takes in more than the limit of %d MiB", limits.RenderedBytes>>20))
	case x.uses > limits.Includes:
		x.report(e.Finding(model.RuleLimit, "the build includes more than the limit of %d bases and components", limits.Includes))
	default:
		return true
	}
	x.exceeded = true
	return false
}
