package inventory

import (
	"fmt"
	"strings"

	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// Summary prints the list of files with every entry. Few edits change it, so a result
// that is kept between runs depends on it rather than on all the text behind it.
func Summary(files *snapshot.Files) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%q %v\n", files.Links(), files.Unreadable())
	for _, name := range files.Names() {
		if text.WriteString(name + "\x00"); FormatOf(name) != 0 {
			entry := Of(files, name)
			fmt.Fprintln(&text, entry.Signs, entry.Kinds())
		}
	}
	return text.String()
}

// IsSummarised reports whether Summary decides the result that a memo's key stands for.
func IsSummarised(files *snapshot.Files, key any) bool {
	switch key := key.(type) {
	case entryKey:
		return FormatOf(string(key)) != 0 && files.Lists(string(key))
	case signKey, signedKey, kindKey, calledKey:
		return true
	}
	return false
}

// Searched returns the word of a key that stands for a result of Containing.
func Searched(key any) (word string, is bool) {
	containing, is := key.(containingKey)
	return string(containing), is
}
