package source

import (
	"sort"
	"unicode/utf8"
)

// runeStride bounds the text that is walked to find a column. Minified JSON is
// one line, and walking that for each finding would take quadratic time.
const runeStride = 512

// runesBetween counts the code points from one offset to another.
func (f *File) runesBetween(start, end int) int {
	if end-start <= runeStride {
		return utf8.RuneCountInString(f.Text[start:end])
	}
	return f.runesBefore(end) - f.runesBefore(start)
}

// skipRunes returns the bytes that n code points take in a line that starts at an offset.
func (f *File) skipRunes(start int, line string, n int) int {
	if n <= runeStride {
		return runeOffset(line, n)
	}
	wanted := f.runesBefore(start) + n
	return sort.Search(len(line), func(i int) bool { return f.runesBefore(start+i+1) > wanted })
}

func (f *File) runesBefore(offset int) int {
	f.indexRunes.Do(func() {
		f.runeCounts = make([]int, len(f.Text)/runeStride+1)
		for i := 1; i < len(f.runeCounts); i++ {
			f.runeCounts[i] = f.runeCounts[i-1] + runeStarts(f.Text[(i-1)*runeStride:i*runeStride])
		}
	})
	return f.runeCounts[offset/runeStride] + runeStarts(f.Text[offset-offset%runeStride:offset])
}

// runeStarts also serves for text that is cut in the middle of a character.
func runeStarts(text string) (n int) {
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			n++
		}
	}
	return n
}
