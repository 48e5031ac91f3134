package kustomize

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Build is one root with everything that it includes.
type Build struct {
	builder *Builder
	// ctx is that of the run, which also bounds the rebuilds that analysis asks for.
	ctx     context.Context
	clock   runner.Clock
	request Request

	root   *scope
	scopes []*scope
	// steps are in the order that kustomize takes them.
	steps []*step
	// files are what kustomize may read, under made-up names.
	files map[string]string

	problems  []model.Finding
	documents []*source.Document
	charts    []*model.Unit
	// items are the objects that the steps make, as the ledger last saw them.
	items []*item
	// secrets are those that came up while the steps were read.
	secrets secret.Known
}

// A scope is one use of a kustomization. A base that is included twice has two.
type scope struct {
	*kustomization
	// name is the made-up folder in which kustomize finds it.
	name string
	// via is the step that includes it, and nil for the root.
	via   *step
	steps []*step
}

// A step is the smallest part of a build that can be left out: one resource
// document, one merge patch, one JSON patch operation, or one other entry.
type step struct {
	// entry is what the kustomization or configuration says.
	entry
	scope *scope
	// listed is the kustomization field under which kustomize is given the step.
	listed string
	// given is the entry as kustomize gets it, with made-up file names.
	given any
	// config wraps given in the builtin configuration that it came from, if any.
	config func(given any) map[string]any

	// included is the base or component that the step includes.
	included *scope
	// manifest is a resource's document.
	manifest *manifest
	// objects are what a resource, generator or merge patch writes.
	objects []*model.Object
	// patch is shared by the steps that come from one patch entry.
	patch *patch
	// operation is set for one operation of a JSON patch.
	operation *entry
	// effects are a transformer's changes, as the kustomization fields they equal.
	effects []entry

	// dropped steps are not given to kustomize.
	dropped bool
	// duplicateIn is set for a dropped resource that the build has from elsewhere,
	// to the scope in which the two meet.
	duplicateIn *scope
	// reported is a field of objects whose fault has been reported already.
	reported source.Path

	outcome
}

// mapFields are the kustomization fields that hold one map.
var mapFields = []string{"openapi", "generatorOptions", "sortOptions", "commonLabels", "commonAnnotations"}

// addFile makes text readable to kustomize, and returns its name.
func (b *Build) addFile(text string) string {
	name := "f" + strconv.Itoa(len(b.files))
	b.files[name] = text
	return name
}

// A layout is the files of one run, as they are written.
type layout runner.Layout

// run has kustomize build the steps that are neither dropped nor skipped.
func (b *Build) run(skip func(*step) bool) ([]*resource.Resource, error) {
	return runner.Layout(b.layout(skip)).Run(b.ctx, &b.clock)
}

// layout writes out the steps that are neither dropped nor skipped.
func (b *Build) layout(skip func(*step) bool) layout {
	files := layout{Shared: b.files, Own: map[string]string{}}
	for _, scope := range b.scopes {
		if scope.via != nil && scope.via.field == "resources" && scope.onlyLists() {
			continue
		}
		fields := map[string]any{"resources": []any{}}
		if scope.isComponent() {
			fields["kind"] = types.ComponentKind
		}
		steps := scope.taken(skip)
		for len(steps) > 0 {
			given, taken := files.give(steps)
			addField(fields, steps[0].listed, given)
			steps = steps[taken:]
		}
		files.CustomSchema = files.CustomSchema || fields["openapi"] != nil
		files.Own[scope.name] = encode(fields)
	}
	return files
}

// taken returns the steps that kustomize is given. A base that only lists
// resources is replaced by them, since each level compares every pair of objects.
func (sc *scope) taken(skip func(*step) bool) []*step {
	var steps []*step
	for _, s := range sc.steps {
		switch {
		case s.dropped || s.included == nil && skip(s):
		case s.included != nil && s.field == "resources" && s.included.onlyLists():
			steps = append(steps, s.included.taken(skip)...)
		default:
			steps = append(steps, s)
		}
	}
	return steps
}

func (sc *scope) onlyLists() bool {
	return !slices.ContainsFunc(sc.steps, func(s *step) bool { return s.field != "resources" })
}

// give returns the first step as an entry. The operations of one JSON patch go
// together, so it also says how many steps that took.
func (l layout) give(steps []*step) (given any, taken int) {
	first := steps[0]
	given, taken = first.given, 1
	switch {
	case first.manifest != nil:
		given = l.add(first.manifest.text(first.needsSchemas))
	case first.operation != nil:
		operations := []any{first.operation.value}
		for ; taken < len(steps) && steps[taken].patch == first.patch; taken++ {
			operations = append(operations, steps[taken].operation.value)
		}
		fields := maps.Clone(given.(map[string]any))
		fields["path"] = l.add(encode(operations))
		given = fields
	}
	if first.config != nil {
		config := first.config(given)
		config["apiVersion"] = "builtin"
		if config["metadata"] == nil {
			config["metadata"] = map[string]any{"name": "c" + strconv.Itoa(len(l.Own))}
		}
		given = l.add(encode(config))
	}
	return given, taken
}

func (l layout) add(text string) string {
	name := "t" + strconv.Itoa(len(l.Own))
	l.Own[name] = text
	return name
}

func addField(fields map[string]any, field string, given any) {
	switch {
	case field == "namespace" || field == "namePrefix" || field == "nameSuffix":
		fields[field] = given
	case slices.Contains(mapFields, field):
		merged := entry{value: fields[field]}.fields()
		maps.Copy(merged, source.Get[map[string]any](given))
		fields[field] = merged
	default:
		fields[field] = append(source.Get[[]any](fields[field]), given)
	}
}
