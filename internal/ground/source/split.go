package source

import "strings"

const separator = "---"

// A part is the text between two document separators.
type part struct {
	start, end int
	// badSeparator is set when the part is itself a line that kubectl refuses.
	badSeparator bool
}

// splitYAML splits text from an offset as kubectl does: at every line that
// starts with three dashes, even inside quotes. kubectl's reader is not used
// because it gives no offsets and stops at the first bad separator.
func splitYAML(text string, from int) []part {
	var parts []part
	start := from
	for at := from; at < len(text); {
		if !strings.HasPrefix(text[at:], separator) {
			next := strings.Index(text[at:], "\n"+separator)
			if next < 0 {
				break
			}
			at += next + 1
		}
		line, _, _ := strings.Cut(text[at:], "\n")
		if at > start {
			parts = append(parts, part{start: start, end: at})
		}
		if isBadSeparator(line) {
			parts = append(parts, part{start: at, end: at + len(line), badSeparator: true})
		}
		at = min(at+len(line)+1, len(text))
		start = at
	}
	if start < len(text) {
		parts = append(parts, part{start: start, end: len(text)})
	}
	return parts
}

func isBadSeparator(line string) bool {
	rest, isSeparator := strings.CutPrefix(line, separator)
	rest = strings.TrimSpace(rest)
	return isSeparator && rest != "" && rest[0] != '#'
}
