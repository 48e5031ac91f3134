package unusedvalues

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// A hint says what an unread key was meant to be.
type hint struct {
	// advice continues the message. It is empty when there is no likely mistake.
	advice, help string
	// rename is the key's right spelling, when that is sure.
	rename string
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

func (c check) hint(path source.Path, value any, siblings usage.Reads) hint {
	parent, key := path.Parent(), path.Key()
	meant := func(other source.Path) string { return fmt.Sprintf("; did you mean %s?", other[len(c.base):]) }
	if aliases := c.aliases(parent, key); len(aliases) == 1 {
		return hint{advice: fmt.Sprintf("; that dependency takes its values under its alias, %q", aliases[0]), rename: aliases[0]}
	} else if len(aliases) > 1 {
		return hint{advice: "; that dependency takes its values under its aliases, " + strings.Join(aliases, " and ")}
	}
	if steps := split(key); len(steps) > 1 && len(siblings.At(steps...)) > 0 {
		return hint{advice: "; a key with dots is not a path", help: "nest the keys: " + strings.ReplaceAll(key, ".", ": {") + ": ..." + strings.Repeat("}", len(steps)-1)}
	}
	if match, found := suggest.Nearest(key, siblings.Keys()); found {
		typo := hint{advice: meant(parent.Child(match.Name))}
		if match.Clear {
			typo.rename = match.Name
		}
		return typo
	}
	if wraps(value, siblings) {
		return hint{advice: "; the keys in it are read one level up"}
	}
	moved, distance := c.elsewhere(path)
	similar := sameStem(key, siblings.Keys())
	switch {
	case moved != nil && (distance <= 1 || similar == "" && distance <= 2):
		return hint{advice: meant(moved)}
	case similar != "":
		return hint{advice: meant(parent.Child(similar))}
	}
	return hint{help: neighbours(parent[len(c.base):], siblings.Keys())}
}

// neighbours says what is read beside a key that resembles none of it.
func neighbours(parent source.Path, keys []string) string {
	const most = 12
	where := "at the top level"
	if len(parent) > 0 {
		where = "in " + parent.String()
	}
	switch {
	case len(keys) == 0:
		return ""
	case len(keys) > most:
		return fmt.Sprintf("%s the chart reads %s and %d more", where, strings.Join(keys[:most], ", "), len(keys)-most)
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
func wraps(value any, siblings usage.Reads) bool {
	fields, read := source.Get[map[string]any](value), siblings.Keys()
	telling := false
	for key := range fields {
		if !slices.Contains(read, key) {
			return false
		}
		telling = telling || !isCommonplace(key)
	}
	return telling
}

// elsewhere returns the nearest path that is read and has the same last key,
// and the number of levels that must be added or dropped to get there.
func (c check) elsewhere(path source.Path) (nearest source.Path, distance int) {
	for _, rest := range c.reads.At(c.base...).Paths() {
		other := c.base.Child(rest...)
		if other.Key() != path.Key() || path.HasPrefix(other) || isCommonplace(path.Key()) {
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

// sameStem returns the candidate that starts most like the key, as "replicas"
// does for "replicaCount", or "".
func sameStem(key string, candidates []string) string {
	stem := func(candidate string) int {
		length := 0
		for length < min(len(key), len(candidate)) && key[length] == candidate[length] {
			length++
		}
		return length
	}
	if len(candidates) == 0 {
		return ""
	}
	best := slices.MaxFunc(candidates, func(a, b string) int { return cmp.Compare(stem(a), stem(b)) })
	const shortest = 4
	if stem(best) < max(shortest, min(len(key), len(best))-1) {
		return ""
	}
	return best
}
