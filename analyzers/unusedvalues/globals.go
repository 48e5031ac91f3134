package unusedvalues

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// overruled reports the globals given to a subchart that its parent also has.
func (c check) overruled(chart *helm.Chart, path source.Path, value any) {
	if fields, isMap := value.(map[string]any); isMap {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			c.overruled(chart, path.Child(key), fields[key])
		}
		return
	}
	parents := chart.Parent.Path.Child(path[len(chart.Path):]...)
	winner, _ := parents.Lookup(c.render.Values)
	final, _ := path.Lookup(c.render.Values)
	if value == nil || winner == nil || !same(winner, final) || same(winner, value) {
		return
	}
	location, winnerAt := c.locate(path), c.render.Locate(parents, source.Key)
	if location.Trust != source.Unknown && winnerAt.Trust != source.Unknown {
		finding := model.At(location, rule, fmt.Sprintf("%s has no effect, because the parent chart's %s overrules it", path[len(c.base):], parents))
		finding.Notes = append(finding.Notes, source.Related{Span: winnerAt.Span, Message: "sets the value that wins"})
		scope.Report(c.pass, finding)
	}
}

// same compares two values as JSON, where 1 and 1.0 are equal.
func same(a, b any) bool {
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return firstErr == nil && secondErr == nil && string(first) == string(second)
}
