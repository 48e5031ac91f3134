package simpleyaml_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	kjson "sigs.k8s.io/json"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kval-lint/kval-lint/internal/ground/source/simpleyaml"
)

// agrees fails the test if a document is accepted with another meaning than
// kubectl gives it, and reports whether it was accepted.
func agrees(t *testing.T, text string) bool {
	t.Helper()
	got, simple := simpleyaml.Read(text)
	if !simple {
		return false
	}
	var want any
	// kubectl's reader ends every document with a newline.
	asJSON, err := sigsyaml.YAMLToJSONStrict([]byte(strings.TrimSuffix(text, "\n") + "\n"))
	if err == nil {
		err = kjson.UnmarshalCaseSensitivePreserveInts(asJSON, &want)
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%q\ngot  %#v\nwant %#v, %v", text, got, want, err)
	}
	return true
}

var everyday = []string{
	"# only a comment\n",
	"a:\n  b: c # d\n  e:\n  - 1\n  -\n  - f: yes\n    g: ~\n\n\"h i\": '''j'\n",
	"- - a\n  - 0644\n- 1.5\n- 10.0.0.1\n- 128Mi\n- --flag=x:y\n- http://a/#b\n- é😀",
	"a: [b, \"c\\n\", {d: 1, 'e': []}]\nf: {}\n",
	"a: one\n  two\n\n  three\nb: 'one \n  two'\nc:\n  \"one\n\n  two\"\n",
	"a: |\n  one\n\n    two\n  # three\n\nb: >-\n  one\n  two\n\n  three\nc: |-\n  x",
}

func TestEverydayYAMLIsAccepted(t *testing.T) {
	for _, text := range everyday {
		if !agrees(t, text) {
			t.Errorf("declined %q", text)
		}
	}
}

var pieces = []string{
	"\n", "\n", "\n ", "\n  ", "\n    ", "\n\n", " ", "  ", "- ", "-", ": ", ":", "k: ", "l:", "#", " # c", "'", "''", `"`, `\`, `\n`,
	"|", "|-", ">", ">-", "+", "[", "]", "{", "}", ",", ", ", "? ", "?", "&x ", "*x", "!", "%", "<<", "...", "---", "\t", "\u0085",
	"a", "on", "null", "~", "0", "1", "0x1F", "0b1", "0o7", "1_0", "e3", ".", ".5", ".inf", "2025-03-14", "9223372036854775808", "é",
}

func TestMeansWhatItMeansToKubectl(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const rounds = 100_000
	accepted := 0
	for range rounds {
		text := everyday[r.IntN(len(everyday))]
		for range 1 + r.IntN(4) {
			at := r.IntN(len(text) + 1)
			text = text[:at] + pieces[r.IntN(len(pieces))] + text[min(at+r.IntN(3), len(text)):]
		}
		if agrees(t, text) {
			accepted++
		}
	}
	if accepted < rounds/10 {
		t.Errorf("only %d of %d documents were compared", accepted, rounds)
	}
}

func FuzzMeansWhatItMeansToKubectl(f *testing.F) {
	for _, text := range everyday {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { agrees(t, text) })
}
