package inventory

import (
	"regexp"
	"slices"
	"strings"
)

// Kinds are the words that follow a "kind" key in a text.
type Kinds struct {
	// Mentioned holds them all, such as the kind that a CRD defines.
	Mentioned map[string]bool
	// Defined holds those of whole documents, and those that a kustomization generates.
	Defined []string
}

var kindValue = regexp.MustCompile(`^["']?\s*:\s*["']?(\w+)`)

// KindsIn finds the kinds in a text without parsing it.
func KindsIn(text string) Kinds {
	const longestEntry = 100
	kinds := Kinds{Mentioned: map[string]bool{}}
	define := func(kind string) {
		if !slices.Contains(kinds.Defined, kind) {
			kinds.Defined = append(kinds.Defined, kind)
		}
	}
	for before, rest, found := strings.Cut(text, "kind"); found; before, rest, found = strings.Cut(rest, "kind") {
		value := kindValue.FindStringSubmatch(rest[:min(len(rest), longestEntry)])
		if value == nil {
			continue
		}
		// JSON has no margin to go by.
		if kinds.Mentioned[value[1]] = true; before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, `"`) {
			define(value[1])
		}
	}
	for _, generator := range [][2]string{{"configMapGenerator:", "ConfigMap"}, {"secretGenerator:", "Secret"}} {
		if strings.HasPrefix(text, generator[0]) || strings.Contains(text, "\n"+generator[0]) {
			define(generator[1])
		}
	}
	return kinds
}
