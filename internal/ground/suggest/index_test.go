package suggest

import (
	"math/rand/v2"
	"testing"
)

func TestIndexAgreesWithNearest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		letters := make([]byte, random.IntN(14))
		for i := range letters {
			letters[i] = "aabB_"[random.IntN(5)]
		}
		return string(letters)
	}
	for range 100 {
		candidates := make([]string, random.IntN(40))
		for i := range candidates {
			candidates[i] = word()
		}
		index := NewIndex(candidates)
		for range 30 {
			name := word()
			got, gotFound := index.Nearest(name)
			if want, found := Nearest(name, candidates); got != want || gotFound != found {
				t.Fatalf("%q among %q: got %v, want %v", name, candidates, got, want)
			}
		}
	}
}
