package templates

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// follow notes which value a chain of steps from root reads. A chain that meets
// none of the values' own maps has its content from maker, the action that set
// the dot or the variable.
func (r *recorder) follow(action *Action, steps source.Path, root any, maker *Action) {
	if name := steps[:min(len(steps), 1)].Key(); scopeNames[name] && fieldsOf(root)[name] == nil {
		action.OutOfScope = name
		return
	}
	value := root
	for i := 0; ; i++ {
		fields := fieldsOf(value)
		if path, isValues := r.paths[address(fields)]; isValues {
			action.reads = append(action.reads, Read{Path: path.Child(steps[i:]...)})
			return
		}
		if isScope(fields) && !slices.ContainsFunc(steps[i:min(i+1, len(steps))], leadsToValues) {
			action.Files = action.Files || slices.Contains(steps[i:], "Files")
			action.Cluster = action.Cluster || slices.Contains(steps[i:], "APIVersions")
			return
		}
		if i == len(steps) || fields == nil {
			break
		}
		key, _ := steps[i].(string)
		value = fields[key]
	}
	switch {
	case maker == nil:
	case len(steps) > 0 && isPlainScalar(root) && r.findEntry(action, root, maker):
	default:
		r.inherit(action, steps, value, maker)
	}
}

// findEntry notes the entry of a ranged map or list that is a scalar, where the
// template expects one with fields.
func (r *recorder) findEntry(action *Action, scalar any, maker *Action) bool {
	for _, read := range maker.reads {
		whole, _ := read.Path.Lookup(r.values)
		fields := fieldsOf(whole)
		for _, key := range sortedKeys(fields) {
			if isEqualScalar(fields[key], scalar) {
				action.reads = append(action.reads, Read{Path: read.Path.Child(key)})
				return true
			}
		}
		if i := slices.IndexFunc(source.Get[[]any](whole), func(item any) bool { return isEqualScalar(item, scalar) }); i >= 0 {
			action.reads = append(action.reads, Read{Path: read.Path.Child(i)})
			return true
		}
	}
	return false
}

var scopeNames = setOf("Values Release Chart Capabilities Files Template Subcharts")

// isScope recognises the map that a template starts with.
func isScope(fields map[string]any) bool { return fields["Release"] != nil && fields["Values"] != nil }

func leadsToValues(step any) bool { return step == "Values" || step == "Subcharts" }

// inherit narrows what maker read to what can have given the value at the end
// of the steps: the same steps into a map that was copied, or an equal scalar.
func (r *recorder) inherit(action *Action, steps source.Path, value any, maker *Action) {
	var narrowed, others []Read
	for _, read := range maker.reads[:min(len(maker.reads), maxInherited)] {
		whole, _ := read.Path.Lookup(r.values)
		if _, hasSteps := steps.Lookup(whole); hasSteps && len(steps) > 0 {
			narrowed = append(narrowed, Read{Path: read.Path.Child(steps...), Indirect: true})
		} else if isEqualScalar(whole, value) {
			narrowed = append(narrowed, read)
		} else if len(steps) == 0 || fieldsOf(whole) == nil || fieldsOf(value) != nil {
			others = append(others, Read{Path: read.Path, Indirect: true})
		}
	}
	if len(narrowed) == 0 {
		narrowed = others
	}
	action.reads = append(action.reads, narrowed...)
	action.frames = append(action.frames, maker.frames[max(len(maker.frames)-maxInherited, 0):]...)
	action.Files, action.Cluster = action.Files || maker.Files, action.Cluster || maker.Cluster
}

func isPlainScalar(value any) bool {
	switch value.(type) {
	case string, float64, int64, bool:
		return true
	}
	return false
}

func isEqualScalar(fromValues, other any) bool {
	return fromValues != nil && !isCollection(fromValues) && fromValues == other
}
