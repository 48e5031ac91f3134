package templates

import "strings"

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func marksOf(text string) string {
	marks := make([]byte, 0, len(text))
	for i := range len(text) {
		if !isSpace(text[i]) {
			marks = append(marks, text[i])
		}
	}
	return string(marks)
}

func countMarks(text string) (count int) {
	for i := range len(text) {
		if !isSpace(text[i]) {
			count++
		}
	}
	return count
}

// A markIndex counts the marks before an offset without reading all that text,
// as tracing asks this of every line of a block.
type markIndex struct {
	text string
	// counts holds the marks before each multiple of indexStride.
	counts []int
}

const indexStride = 256

func indexMarks(text string) markIndex {
	counts := make([]int, len(text)/indexStride+1)
	for i := 1; i < len(counts); i++ {
		counts[i] = counts[i-1] + countMarks(text[(i-1)*indexStride:i*indexStride])
	}
	return markIndex{text, counts}
}

func (x markIndex) before(offset int) int {
	return x.counts[offset/indexStride] + countMarks(x.text[offset-offset%indexStride:offset])
}

func offsetOfMark(text string, mark int) int {
	for i := range len(text) {
		if !isSpace(text[i]) {
			if mark--; mark < 0 {
				return i
			}
		}
	}
	return len(text)
}

// SamePlace finds an offset of printed in a text that it holds whole, but for
// white space.
func SamePlace(printed string, offset int, text string) (int, bool) {
	marks := marksOf(text)
	at := strings.Index(marksOf(printed), marks)
	mark := countMarks(printed[:offset]) - at
	if at < 0 || mark < 0 || mark >= len(marks) {
		return 0, false
	}
	return offsetOfMark(text, mark), true
}

// SameLine finds an offset of printed in a text that has its line exactly once,
// but for indentation.
func SameLine(printed string, offset int, text string) (at int, found bool) {
	start := strings.LastIndexByte(printed[:offset], '\n') + 1
	line, _, _ := strings.Cut(printed[start:], "\n")
	wanted := strings.TrimSpace(line)
	column := max(offset-start-strings.Index(line, wanted), 0)
	next := 0
	for candidate := range strings.Lines(text) {
		if strings.TrimSpace(candidate) == wanted {
			if found {
				return 0, false
			}
			at, found = next+strings.Index(candidate, wanted)+min(column, len(wanted)), true
		}
		next += len(candidate)
	}
	return at, found && wanted != ""
}
