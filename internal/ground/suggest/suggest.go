// Package suggest finds what a misspelt name was meant to be.
package suggest

import (
	"maps"
	"slices"
	"strings"
)

// A Match is the candidate nearest to a misspelt name.
type Match struct {
	Name string
	// OnlyCase is set when the two differ in letter case alone.
	OnlyCase bool
	// Clear is set when the match is close and no other is as close, so that it
	// is safe to apply without asking.
	Clear bool
}

var wordBreaks = strings.NewReplacer("_", "", "-", "")

func fold(name string) []rune { return []rune(wordBreaks.Replace(strings.ToLower(name))) }

// allowedSlips is one for a short name, two for a longer one, three for a long one.
func allowedSlips(written []rune) int {
	if len(written) < 3 {
		return 0
	}
	return min(1+len(written)/6, 3)
}

// Nearest returns the candidate that name most likely misspells.
func Nearest(name string, candidates []string) (Match, bool) {
	written := fold(name)
	allowed := allowedSlips(written)
	best, bestDistance, ties := "", allowed+1, 0
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		other := fold(candidate)
		if candidate == name || candidate == best || max(len(other)-len(written), len(written)-len(other)) > allowed {
			continue
		}
		switch d := distance(written, other); {
		case d < bestDistance:
			best, bestDistance, ties = candidate, d, 0
		case d == bestDistance:
			ties++
		}
	}
	if bestDistance > allowed {
		return Match{}, false
	}
	near := bestDistance == 0 || bestDistance <= 2 && bestDistance*4 <= len(written)
	return Match{Name: best, OnlyCase: strings.EqualFold(best, name), Clear: near && ties == 0}, true
}

// Misspelling returns the key of a map that is nearly the wanted one, or "".
func Misspelling(fields map[string]any, want string) string {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if _, isNear := Nearest(key, []string{want}); isNear {
			return key
		}
	}
	return ""
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
// Swaps are the commonest slip, and plain Levenshtein counts them twice.
func distance(a, b []rune) int {
	twoBack, previous, current := make([]int, len(b)+1), firstRow(b), make([]int, len(b)+1)
	for i := range a {
		nextRow(a[:i+1], b, twoBack, previous, current)
		twoBack, previous, current = previous, current, twoBack
	}
	return previous[len(b)]
}

// firstRow returns the distances from nothing to each start of b.
func firstRow(b []rune) []int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	return row
}

// nextRow fills in the distances from a to each start of b, given those for a
// without its last letter and without its last two.
func nextRow(a, b []rune, twoBack, previous, current []int) {
	i := len(a)
	current[0] = i
	for j := 1; j <= len(b); j++ {
		substitution := previous[j-1]
		if a[i-1] != b[j-1] {
			substitution++
		}
		current[j] = min(previous[j]+1, current[j-1]+1, substitution)
		if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
			current[j] = min(current[j], twoBack[j-2]+1)
		}
	}
}
