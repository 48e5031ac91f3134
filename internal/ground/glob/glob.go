// Package glob matches paths against the patterns of excludes and overrides.
package glob

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Pattern matches paths that are relative to the repository root.
type Pattern string

// A Set matches what any of its patterns matches.
type Set []Pattern

var escapeMeta = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// Compile reads a pattern that was written in a folder of the repository. As in
// .gitignore, one without an inner slash matches at any depth, and one that
// matches a folder matches all that is in it.
func Compile(dir, written string) (Pattern, error) {
	pattern, recursive := strings.CutSuffix(written, "/...")
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return "", fmt.Errorf("%q is not a valid path pattern", written)
	}
	if strings.HasPrefix(pattern, "!") || strings.HasPrefix(pattern, "^") || strings.HasSuffix(pattern, "$") {
		return "", fmt.Errorf("%q is not a path pattern: write it like dir/*.yaml, with no negation or regular expression", written)
	}
	if trimmed := strings.TrimSuffix(pattern, "/"); !recursive && !strings.Contains(trimmed, "/") && trimmed != ".." {
		pattern = "**/" + pattern
	}
	pattern = path.Join(escapeMeta.Replace(dir), pattern)
	if pattern == ".." || strings.HasPrefix(pattern, "../") {
		return "", fmt.Errorf("the pattern %q is outside the repository", written)
	}
	return Pattern(pattern), nil
}

// Match reports whether a path, or a folder above it, matches.
func (s Set) Match(name string) bool {
	return slices.ContainsFunc(s, func(pattern Pattern) bool {
		for at := name; !doublestar.MatchUnvalidated(string(pattern), at); at = path.Dir(at) {
			if at == path.Dir(at) {
				return false
			}
		}
		return true
	})
}
