package deploy

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// AddOwnText is AddText for a field of the consumer. Where a chart has pasted the
// string together, repeated keys and values for other charts are its way of
// merging, and the lines to edit are among that chart's own values.
func (v *Values) AddOwnText(c Consumer, text Field) {
	first := len(v.Layers)
	v.AddText(text, false)
	render, isRendered := model.StageOf[*helm.Render](c.unit)
	if layer := v.Layers[first]; isRendered && !layer.Unknown && !c.isWrittenOut(text.Text()) {
		origin := pasted{values: layer.Values, render: render, name: c.Name(), text: text}
		v.Layers[first] = helm.Layer{Values: layer.Values, Origin: origin, Shared: func() bool { return true }}
	}
}

// isWrittenOut reports whether a file behind the consumer has all the keys of a
// text, in their order.
func (c Consumer) isWrittenOut(text string) bool {
	return slices.ContainsFunc(slices.Concat(c.Site.editableFiles(c.parent).Files, c.parent.AllInputs()), func(name string) bool {
		file := c.Site.Repo.Loaded(name)
		return file != nil && hasKeysInOrder(file.Text, text)
	})
}

func hasKeysInOrder(written, text string) bool {
	for line := range strings.Lines(text) {
		if key, _, isEntry := strings.Cut(strings.TrimSpace(line), ":"); isEntry {
			var found bool
			if _, written, found = strings.Cut(written, key+":"); !found {
				return false
			}
		}
	}
	return true
}

// pasted is the origin of values that a chart printed into a string.
type pasted struct {
	values map[string]any
	render *helm.Render
	// name is the consumer's, by which the chart's values often list it.
	name string
	text Field
}

// Locate looks for the one map in the chart's values that has the same value at
// the same path. Of several, it takes those below an entry for the consumer.
func (p pasted) Locate(path source.Path, part source.Part) source.Location {
	value, isSet := path.Lookup(p.values)
	var all, own []source.Path
	var visit func(data any, at source.Path, isOwn bool)
	visit = func(data any, at source.Path, isOwn bool) {
		switch data := data.(type) {
		case []any:
			for i, item := range data {
				visit(item, at.Child(i), isOwn)
			}
		case map[string]any:
			isOwn = isOwn || data["name"] == any(p.name)
			if found, has := path.Lookup(data); has && reflect.DeepEqual(found, value) {
				if all = append(all, at.Child(path...)); isOwn {
					own = append(own, at.Child(path...))
				}
			}
			for _, key := range slices.Sorted(maps.Keys(data)) {
				visit(data[key], at.Child(key), isOwn || key == p.name)
			}
		}
	}
	if isSet && len(path) > 0 {
		visit(p.render.Values, nil, false)
	}
	for _, matches := range [][]source.Path{own, all} {
		if len(matches) == 1 {
			return p.render.Locate(matches[0], part).AtMost(source.Derived)
		}
	}
	return p.text.KeyAt().AtMost(source.Enclosing)
}
