package unusedvalues

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// A hint says what an unread key was meant to be.
type hint struct {
	// advice continues the message. It is empty when there is no likely mistake.
	advice, help string
	// rename is the key's right spelling, when that is sure.
	rename string
	// isSlip is set when the key is surely meant for this chart.
	isSlip bool
}

// meantForSubchart reports whether a top-level key of a chart's values is, or
// is plainly trying to be, the key of a subchart.
func meantForSubchart(chart *helm.Chart, key string) bool {
	first, _, _ := strings.Cut(key, ".")
	return slices.ContainsFunc(chart.Subcharts, func(subchart *helm.Chart) bool {
		match, near := suggest.Nearest(key, []string{subchart.Key})
		return first == subchart.Key || key == subchart.Name || near && match.Clear
	})
}

func (c check) hint(path source.Path, value any, siblings level) hint {
	parent, key := path.Parent(), path.Key()
	meant := func(other source.Path) string { return fmt.Sprintf("; did you mean %s?", other[len(c.base):]) }
	if aliases := c.aliases(parent, key); len(aliases) == 1 {
		return hint{advice: fmt.Sprintf("; that dependency takes its values under its alias, %q", aliases[0]), rename: aliases[0], isSlip: true}
	} else if len(aliases) > 1 {
		return hint{advice: "; that dependency takes its values under its aliases, " + strings.Join(aliases, " and "), isSlip: true}
	}
	if steps := split(key); len(steps) > 1 && len(siblings.reads.At(steps...)) > 0 {
		nested := strings.ReplaceAll(key, ".", ": {") + ": ..." + strings.Repeat("}", len(steps)-1)
		return hint{advice: "; a key with dots is not a path", help: "nest the keys: " + nested, isSlip: true}
	}
	if match, found := siblings.index().Nearest(key); found {
		typo := hint{advice: meant(parent.Child(match.Name)), isSlip: true}
		if match.Clear && suggest.IsSlip(key, match.Name) {
			typo.rename = match.Name
		}
		return typo
	}
	if wraps(value, siblings) {
		return hint{advice: "; the keys in it are read one level up", isSlip: true}
	}
	moved, distance := c.elsewhere(path)
	similar := siblings.sameStem(key)
	switch {
	case moved != nil && (distance <= 1 || similar == "" && distance <= 2):
		return hint{advice: meant(moved)}
	case similar != "":
		return hint{advice: meant(parent.Child(similar))}
	}
	return hint{help: neighbours(parent[len(c.base):], siblings.keys())}
}

// neighbours says what is read beside a key that resembles none of it, if that is little.
func neighbours(parent source.Path, keys []string) string {
	const most = 6
	if len(keys) == 0 || len(keys) > most {
		return ""
	}
	where := "at the top level"
	if len(parent) > 0 {
		where = "in " + parent.String()
	}
	return fmt.Sprintf("%s the chart reads only %s", where, strings.Join(keys, ", "))
}

// isCommonplace reports whether nearly every map has such a key, so that
// finding it in another place means nothing.
func isCommonplace(key string) bool { return key == "enabled" || key == "name" }

func (c check) aliases(parent source.Path, name string) []string {
	var aliases []string
	if chart := c.chartAt(parent); chart != nil {
		for _, subchart := range chart.Subcharts {
			if subchart.Name == name {
				aliases = append(aliases, subchart.Key)
			}
		}
	}
	return aliases
}

func split(key string) source.Path {
	var steps source.Path
	for step := range strings.SplitSeq(key, ".") {
		steps = append(steps, step)
	}
	return steps
}

// wraps reports whether a value is a map whose keys all belong beside it.
func wraps(value any, siblings level) bool {
	telling := false
	for key := range source.Get[map[string]any](value) {
		if !siblings.has(key) {
			return false
		}
		telling = telling || !isCommonplace(key)
	}
	return telling
}

// elsewhere returns the nearest path that is read and has the same last key,
// and the number of levels that must be added or dropped to get there.
func (c check) elsewhere(path source.Path) (nearest source.Path, distance int) {
	if isCommonplace(path.Key()) {
		return nil, 0
	}
	for _, other := range c.paths()[path.Key()] {
		if len(other) <= len(c.base) || !other.HasPrefix(c.base) || path.HasPrefix(other) {
			continue
		}
		shared := 0
		for _, step := range other {
			if slices.Contains(path, step) {
				shared++
			}
		}
		// One level swapped for another is a different component, not a slip.
		if d := len(path) + len(other) - 2*shared; shared >= min(len(path), len(other)) && (nearest == nil || d < distance) {
			nearest, distance = other, d
		}
	}
	return nearest, distance
}
