package valuesschema

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// maxRoutes bounds the different sets of switches that one value is tried under.
const maxRoutes = 3

// A setting is one value that a trial depends on.
type setting struct {
	path  source.Path
	value any
	// holds is set when the defaults already meet the need that value states.
	holds bool
}

// A trial puts a marker in one value, with the switches that lead to its use.
type trial struct {
	id       int
	path     source.Path
	switches []setting
	// shapes are the JSON types still to try for the marker, the next one first.
	// A marker that is spliced among other keys or items must be of their sort.
	shapes []string
}

// token is the scalar in the marker.
func (t trial) token() any {
	const firstNumber = 41_000 // a port that no chart has as a default
	if t.shapes[0] == "integer" {
		return int64(firstNumber + t.id)
	}
	return fmt.Sprintf("kvalmarker%dx", t.id)
}

func (t trial) marker() any {
	switch token := t.token(); t.shapes[0] {
	case "object":
		return map[string]any{fmt.Sprint(token): token}
	case "array":
		return []any{token}
	default:
		return token
	}
}

// with returns the trial's settings with a value in place of the marker.
func (t trial) with(value any) []setting {
	return append([]setting{{path: t.path, value: value}}, t.switches...)
}

// candidates returns a trial for each way in which the templates write out a
// value that the schema types.
func (c check) candidates() []trial {
	// A template that asks for a value's type is written to take several.
	inspected, computed := map[string]bool{}, map[string]bool{}
	for _, use := range c.uses {
		if use.Form == usage.Consumed {
			computed[use.Path.String()] = true
		}
		if use.Form == usage.Inspected || use.Form == usage.AskedIfText && c.allows(use.Path, "string") {
			inspected[use.Path.String()] = true
		}
	}
	var trials []trial
	tried, routes := map[string]bool{}, map[string]int{}
	for _, use := range c.uses {
		if inspected[use.Path.String()] || use.Form != usage.Serialized && slices.Contains(use.Path, any(usage.Any)) {
			continue // each item needs a render of its own, which only a whole map or list is worth
		}
		use.Path = c.withExampleKeys(use.Path)
		shapes := c.shapes(use)
		// A number that a template computes with may count the rounds of a loop, and markers are large.
		if shapes == nil || shapes[0] == "integer" && computed[use.Path.String()] {
			continue
		}
		switches, reachable := c.switches(use)
		name := use.Path.String()
		if route := fmt.Sprint(name, shapes, assignments(switches)); reachable && !tried[route] && routes[name] < maxRoutes {
			tried[route] = true
			routes[name]++
			trials = append(trials, trial{len(trials), use.Path, switches, shapes})
		}
	}
	return trials
}

// allows reports whether the schema lets a value have a JSON type.
func (c check) allows(path source.Path, jsonType string) bool {
	if !path.HasPrefix(c.chart.Path) {
		return true
	}
	_, refused := c.outline.Below(path[len(c.chart.Path):]).Refuses(jsonType)
	return !refused
}

// withExampleKeys names an entry of each map that a path ranges over. The step
// for any item of a list stays, and makes a list of one.
func (c check) withExampleKeys(path source.Path) source.Path {
	for i := len(c.chart.Path); i < len(path); i++ {
		if path[i] == usage.Any && !c.allows(path[:i], "array") {
			path = slices.Concat(path[:i], source.Path{example}, path[i+1:])
		}
	}
	return path
}

// shapes returns the markers that suit a use, or nil if it can show no conflict.
func (c check) shapes(use usage.Use) []string {
	if use.Form < usage.Ranged || use.Form > usage.Serialized || len(use.Path) <= len(c.chart.Path) || !use.Path.HasPrefix(c.chart.Path) {
		return nil
	}
	outline := c.outline.Below(use.Path[len(c.chart.Path):])
	allowed := outline.Types()
	switch {
	case outline.IsOpen() || len(allowed) == 0:
		return nil
	case use.Form == usage.Ranged:
		// Only a map that is copied key by key arrives unchanged, as labels do.
		if slices.Contains(allowed, "object") && c.reads.At(use.Path.Child(example)...).Whole() {
			return []string{"object"}
		}
		return nil
	case use.Form == usage.Printed && slices.Contains(allowed, "string"):
		return nil // text that is printed as it is can be any YAML
	case use.Form == usage.Printed && slices.Contains(allowed, "integer"):
		return []string{"integer"}
	case use.Form == usage.Printed:
		return []string{"string"}
	case jsonschema.TypeOf(c.current(use.Path)) == "array" || !slices.Contains(allowed, "object") && slices.Contains(allowed, "array"):
		return []string{"array", "object"}
	}
	return []string{"object", "array"}
}

// switches turns a use's guards into settings. It returns false for a use that
// is reached only while the value itself is empty or has one fixed text.
func (c check) switches(use usage.Use) (switches []setting, reachable bool) {
	for _, guard := range use.Guards {
		if slices.ContainsFunc(guard.Fallbacks, func(fallback source.Path) bool { return slices.Equal(fallback, use.Path) }) {
			continue
		}
		_, isUnlike := guard.Want.(usage.Unlike)
		if !use.Path.HasPrefix(guard.Path) {
			switches = append(switches, meet(guard, c.current(guard.Path))...)
		} else if _, isAbove := guard.Want.(usage.Above); guard.Want != true && !isUnlike && !isAbove {
			return nil, false
		}
	}
	return switches, true
}

// meet returns the setting, if one is needed, under which a guard holds.
func meet(guard usage.Guard, current any) []setting {
	next := setting{path: guard.Path, value: guard.Want}
	switch want := guard.Want.(type) {
	case usage.Unlike:
		if next.value = example; current != string(want) {
			return nil
		}
	case usage.Above:
		if number, _ := current.(float64); number > float64(want) {
			return nil
		}
		next.value = float64(want) + 1
	default:
		next.holds = current == want || usage.IsTrue(current) == want
		if !next.holds && want == true && current != nil {
			next.value = plainSamples[jsonschema.TypeOf(current)]
		}
	}
	return []setting{next}
}

func assignments(settings []setting) []setting {
	return slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return s.holds })
}

// clashes reports whether two settings cannot share a render.
func (s setting) clashes(other setting) bool {
	s.path, other.path = wholeList(s.path), wholeList(other.path)
	switch {
	case len(s.path) > len(other.path):
		return other.clashes(s)
	case !other.path.HasPrefix(s.path) || s.holds && other.holds:
		return false
	case len(s.path) < len(other.path):
		return !s.holds || s.value != true
	case s.holds && s.value == true || other.holds && other.value == true:
		return usage.IsTrue(s.value) != usage.IsTrue(other.value)
	}
	return !reflect.DeepEqual(s.value, other.value)
}

// wholeList cuts a path at its first list, which a setting replaces whole.
func wholeList(path source.Path) source.Path {
	if at := slices.Index(path, any(usage.Any)); at >= 0 {
		return path[:at]
	}
	return path
}

// batches packs trials into as few renders as a first fit gives.
func batches(trials []trial) [][]trial {
	var packed [][]trial
	var settings [][]setting
	for _, next := range trials {
		needs := next.with(next.marker())
		at := slices.IndexFunc(settings, func(taken []setting) bool {
			return !slices.ContainsFunc(needs, func(need setting) bool { return slices.ContainsFunc(taken, need.clashes) })
		})
		if at < 0 {
			at, packed, settings = len(packed), append(packed, nil), append(settings, nil)
		}
		packed[at], settings[at] = append(packed[at], next), append(settings[at], needs...)
	}
	return packed
}
