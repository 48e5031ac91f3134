package steps

import (
	"maps"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// mapFields are the kustomization fields that hold one map.
var mapFields = []string{"openapi", "generatorOptions", "sortOptions", "commonLabels", "commonAnnotations"}

// A writer puts together the files of one run.
type writer runner.Layout

// Layout writes out the steps that are neither dropped nor skipped.
func (t *Tree) Layout(skip func(*Step) bool) runner.Layout {
	files := &writer{Shared: t.Files, Own: map[string]string{}}
	files.write(t.Root, files.taken(t.Root, skip))
	return runner.Layout(*files)
}

// write adds a scope's kustomization.
func (l *writer) write(sc *Scope, taken []*Step) {
	fields := map[string]any{"resources": []any{}}
	if sc.IsComponent {
		fields["kind"] = types.ComponentKind
	}
	for len(taken) > 0 {
		given, count := l.give(taken)
		addField(fields, taken[0].Listed, given)
		taken = taken[count:]
	}
	l.CustomSchema = l.CustomSchema || fields["openapi"] != nil
	l.Own[sc.Name] = Encode(fields)
}

// taken returns the steps of a scope that kustomize is given, and writes what they
// include. A base that only lists resources is replaced by them, since each level
// compares every pair of objects.
func (l *writer) taken(sc *Scope, skip func(*Step) bool) []*Step {
	var taken []*Step
	for _, s := range sc.Steps {
		switch {
		case s.Dropped || s.Included == nil && skip(s):
		case s.Included == nil:
			taken = append(taken, s)
		case s.Field == "resources" && s.Included.onlyLists():
			taken = append(taken, l.taken(s.Included, skip)...)
		default:
			if inner := l.taken(s.Included, skip); len(inner) > 0 {
				l.write(s.Included, inner)
				taken = append(taken, s)
			}
		}
	}
	return taken
}

func (sc *Scope) onlyLists() bool {
	return !slices.ContainsFunc(sc.Steps, func(s *Step) bool { return s.Field != "resources" })
}

// give returns the first step as an entry. The operations of one JSON patch go
// together, so it also says how many steps that took.
func (l *writer) give(steps []*Step) (given any, taken int) {
	first := steps[0]
	given, taken = first.Given, 1
	switch {
	case first.Manifest != nil:
		text, _ := first.Document()
		given = l.add(text)
	case first.Operation != nil:
		operations := []any{first.Operation.Value}
		for ; taken < len(steps) && steps[taken].Patch == first.Patch; taken++ {
			operations = append(operations, steps[taken].Operation.Value)
		}
		fields := maps.Clone(given.(map[string]any))
		fields["path"] = l.add(Encode(operations))
		given = fields
	}
	if first.Config != nil {
		config := first.Config(given)
		config["apiVersion"] = "builtin"
		if config["metadata"] == nil {
			config["metadata"] = map[string]any{"name": "c" + strconv.Itoa(len(l.Own))}
		}
		given = l.add(Encode(config))
	}
	return given, taken
}

func (l *writer) add(text string) string {
	name := "t" + strconv.Itoa(len(l.Own))
	l.Own[name] = text
	return name
}

func addField(fields map[string]any, field string, given any) {
	switch {
	case field == "namespace" || field == "namePrefix" || field == "nameSuffix":
		fields[field] = given
	case slices.Contains(mapFields, field):
		merged := Entry{Value: fields[field]}.Fields()
		maps.Copy(merged, source.Get[map[string]any](given))
		fields[field] = merged
	default:
		fields[field] = append(source.Get[[]any](fields[field]), given)
	}
}
