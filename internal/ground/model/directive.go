package model

import (
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// PatchDirective is the key that only a strategic merge patch has.
const PatchDirective = "$patch"

// IsPatch reports whether data holds a directive of its own, and not just in a
// patch or in chart values that it carries for something else.
func IsPatch(data any) (isPatch bool) {
	carries := func(step any) bool {
		key, _ := step.(string)
		return strings.HasPrefix(key, "patch") || strings.HasPrefix(key, "values")
	}
	source.Walk(data, nil, func(path source.Path, _ any) {
		isPatch = isPatch || path.Key() == PatchDirective && !slices.ContainsFunc(path, carries)
	})
	return isPatch
}
