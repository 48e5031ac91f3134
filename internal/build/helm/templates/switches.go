package templates

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Switch is a value that a condition tests, with what it must be. If API is set,
// it is instead an API that the cluster must serve.
type Switch struct {
	Path source.Path
	// Value is a boolean, or a string that the condition names.
	Value any
	API   string
	// IsFlipped is false if the values are already so, and only have to stay so.
	IsFlipped bool
}

// String spells the switch as a flag of Helm would take it.
func (s Switch) String() string {
	if s.API != "" {
		return "the API " + s.API
	}
	return fmt.Sprintf("%s=%v", s.Path, s.Value)
}

func (s Switch) isAbout(other Switch) bool {
	return s.API == other.API && slices.Equal(s.Path, other.Path)
}

// A Setting is the switches that lead to a branch.
type Setting []Switch

// Flipped returns the switches that change something.
func (s Setting) Flipped() Setting {
	return slices.DeleteFunc(slices.Clone(s), func(one Switch) bool { return !one.IsFlipped })
}

func (s Setting) flips() (count int) {
	for _, one := range s {
		if one.IsFlipped {
			count++
		}
	}
	return count
}

// Join returns a setting with the switches of both, unless they contradict each other.
func (s Setting) Join(other Setting) (Setting, bool) {
	joined := slices.Clip(s)
	for _, one := range other {
		if at := slices.IndexFunc(s, one.isAbout); at < 0 {
			joined = append(joined, one)
		} else if s[at].Value != one.Value {
			return nil, false
		}
	}
	return joined, true
}

// String lists the switches that change something.
func (s Setting) String() string {
	var names []string
	for _, one := range s.Flipped() {
		names = append(names, one.String())
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
