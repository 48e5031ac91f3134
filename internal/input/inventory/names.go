package inventory

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Words splits a file's or folder's name into its runs of letters, in lower case.
func Words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// IsCalledPatch reports whether a file lies in a folder of patches, or has a name
// that starts or ends with that word.
func IsCalledPatch(name string) bool {
	isPatch := func(word string) bool { return word == "patch" || word == "patches" }
	words := Words(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	return len(words) > 0 && (isPatch(words[0]) || isPatch(words[len(words)-1])) || slices.Contains(Words(path.Base(path.Dir(name))), "patches")
}

// TestFolder returns the outermost folder above a file that is named like one of
// tests. It may as well be an environment called test.
func TestFolder(name string) (found string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if slices.Contains([]string{"test", "tests", "e2e", "spec", "kuttl"}, strings.Trim(path.Base(dir), "._")) {
			found = dir
		}
	}
	return found
}
