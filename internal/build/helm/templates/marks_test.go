package templates

import (
	"strings"
	"testing"
)

func TestTheIndexCountsTheMarksBeforeEveryOffset(t *testing.T) {
	for _, size := range []int{0, 1, indexStride - 1, indexStride, 3*indexStride + 7} {
		text := strings.Repeat("key: a b\r\n\t- c\n", size)[:size]
		index := indexMarks(text)
		for offset := range size + 1 {
			if got, want := index.before(offset), len(strings.Join(strings.Fields(text[:offset]), "")); got != want {
				t.Fatalf("%d marks before %d of %d bytes, want %d", got, offset, size, want)
			}
		}
	}
}
