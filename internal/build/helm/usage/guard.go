package usage

import (
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Guard asks something of a value.
type Guard struct {
	Path source.Path
	// Want is a bool for what the value must be as a condition, a string that it
	// must equal, an Unlike or an Above.
	Want any
	// Fallbacks are the values that stand in while this one is empty, as in
	// "a | default b". For a use of one of them, the guard is needless.
	Fallbacks []source.Path
}

// Unlike is a string that a value must differ from.
type Unlike string

// Above is a number that a value must exceed.
type Above float64

// IsTrue reports whether a value passes a template's "if".
func IsTrue(value any) bool {
	return !source.IsEmpty(value) && value != false && value != 0.0 && value != int64(0)
}

// IsReached reports whether some values meet all the guards of a use.
func (u Use) IsReached(values map[string]any) bool {
	return !slices.ContainsFunc(u.Guards, func(guard Guard) bool { return !guard.holds(values) })
}

func (g Guard) holds(values map[string]any) bool {
	value, _ := g.Path.Lookup(values)
	switch want := g.Want.(type) {
	case bool:
		return IsTrue(value) == want
	case Unlike:
		return fmt.Sprint(value) != string(want)
	case Above:
		return source.Get[float64](value)+float64(source.Get[int64](value)) > float64(want)
	}
	return fmt.Sprint(value) == g.Want
}

// negated returns the guard that asks the opposite, if there is one.
func (g Guard) negated() []Guard {
	switch want := g.Want.(type) {
	case bool:
		return []Guard{{Path: g.Path, Want: !want}}
	case string:
		return []Guard{{Path: g.Path, Want: Unlike(want)}}
	case Unlike:
		return []Guard{{Path: g.Path, Want: string(want)}}
	}
	return nil
}
