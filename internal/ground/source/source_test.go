package source_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	kjson "sigs.k8s.io/json"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func parse(text string) []*source.Document {
	return source.Parse(source.NewFile("a.yaml", []byte(text)))
}

var scalars = []string{
	"web", "yes", "No", "on", "y", "~", "null", "0644", "0o17", "1_000", "0x1F", "089", "1e3", "4821e07", "30.0", "0.5", "-0.0",
	"1e400", "12:30", "2025-03-14", "9223372036854775808", "1e21", `"3"`, `'it''s'`, `"a\tb"`, "é😀", "a b", "!!str 1",
	"!!binary aGk=", "!!binary /w==", "!Ref 1", "!!float 1", "[]", "{}", "[a, 1]", "{b: 1}", "{b:1}", "x  ", "x # c", "", ".inf",
}

// randomYAML writes block YAML whose keys and values are the awkward ones.
func randomYAML(r *rand.Rand, indent string, depth int) string {
	var text strings.Builder
	isList := depth > 0 && r.IntN(3) == 0
	for i := range 1 + r.IntN(4) {
		if r.IntN(6) == 0 {
			text.WriteString(indent + "# é\n")
		}
		head := []string{fmt.Sprintf("k%d:", i), fmt.Sprintf(`"é %d":`, i), fmt.Sprintf("0%d7:", i), fmt.Sprintf("k.%d: ", i)}[r.IntN(4)]
		if isList {
			head = "-"
		}
		switch choice := r.IntN(8); {
		case choice < 3 && depth < 3:
			text.WriteString(indent + head + "\n" + randomYAML(r, indent+"  ", depth+1))
		case choice == 3:
			text.WriteString(indent + head + " |\n" + indent + "  text\n\n")
		default:
			text.WriteString(indent + head + " " + scalars[r.IntN(len(scalars))] + "\n")
		}
	}
	return text.String()
}

// kubectlReads returns the documents as kubectl's own reader and parser give them.
func kubectlReads(text string) ([]any, error) {
	var documents []any
	reader := kyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text)))
	for {
		part, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		var data any
		if err == nil {
			part, err = sigsyaml.YAMLToJSON(part)
		}
		if err == nil {
			err = kjson.UnmarshalCaseSensitivePreserveInts(part, &data)
		}
		if err != nil {
			return nil, err
		}
		if data != nil {
			documents = append(documents, data)
		}
	}
}

func TestDocumentsMeanWhatTheyMeanToKubectl(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	separators := []string{"---\n", "--- # c\n", "---\n---\n", "---\n# c\n---\n", "----\n", "...\n---\n"}
	for range 2000 {
		text := randomYAML(r, "", 0) + separators[r.IntN(len(separators))] + randomYAML(r, "", 0)
		want, wantErr := kubectlReads(text)
		var got []any
		var gotErr *source.SyntaxError
		for _, doc := range parse(text) {
			if got = append(got, doc.Data); doc.Err != nil {
				gotErr = doc.Err
			}
		}
		if (wantErr != nil) != (gotErr != nil) || wantErr == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\ngot  %#v, %v\nwant %#v, %v", text, got, gotErr, want, wantErr)
		}
	}
}

// A span is right when its text, read on its own, is the key or the scalar.
func TestSpansLieOnTheNamedField(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for i := range 600 {
		text := "# é\n---\n" + randomYAML(r, "", 0)
		if i%10 == 0 {
			text += strings.Repeat("# too large for goccy\n", 1000)
		}
		for _, doc := range parse(strings.ReplaceAll(text, "\n", []string{"\n", "\r\n", "\r"}[i%3])) {
			source.Walk(doc.Data, nil, func(path source.Path, value any) {
				if key := doc.Locate(path, source.Key); path.Key() != "" {
					if _, same := parse(key.Span.Text() + ": 1")[0].Fields()[path.Key()]; !same || key.Trust != source.Exact {
						t.Fatalf("%s\nkey of %s is at %s: %q", text, path, key.Span, key.Span.Text())
					}
				}
				if word, _ := value.(string); word == "web" || word == "é😀" || word == "it's" || word == "x" || value == true {
					span := doc.Locate(path, source.Value).Span
					if read := parse("v: " + span.Text())[0].Fields()["v"]; read != value {
						t.Fatalf("%s\nvalue of %s is at %s: %q", text, path, span, span.Text())
					}
				}
			})
		}
	}
}

func TestLocate(t *testing.T) {
	const text = "base: &base\n  port: 80\nitems:\n  - <<: *base\n    é: \"a\tb\"  \n  -\nlast: 1\nlast: [2, 2]\n"
	for _, test := range []struct {
		path  source.Path
		part  source.Part
		want  string
		trust source.Trust
	}{
		{source.Path{"items", 0, "port"}, source.Value, "a.yaml:2:9", source.Exact},
		{source.Path{"items", 0, "é"}, source.Value, "a.yaml:5:8", source.Exact},
		{source.Path{"items", 1}, source.Value, "a.yaml:6:3", source.Exact},
		{source.Path{"items"}, source.Value, "a.yaml:3:1", source.Exact},
		{source.Path{"last", 1}, source.Value, "a.yaml:8:11", source.Exact},
		{source.Path{"base", "absent"}, source.Value, "a.yaml:1:1", source.Enclosing},
	} {
		if got := parse(text)[0].Locate(test.path, test.part); got.Span.String() != test.want || got.Trust != test.trust {
			t.Errorf("%s: got %s with trust %d, want %s with %d", test.path, got.Span, got.Trust, test.want, test.trust)
		}
	}
}

func TestEmbeddedTextMapsToItsHost(t *testing.T) {
	host := parse("block: |\n  a:\n    b: 1\nfolded: \"a:\\n  b: 1\"\n")[0]
	for key, want := range map[string]source.Location{
		"block":  {Span: host.File.Span(21, 22), Trust: source.Exact},
		"folded": {Span: host.Locate(source.Path{"folded"}, source.Value).Span, Trust: source.Enclosing},
	} {
		inner := source.Embed(source.Get[string](host.Data, key), host.Locate(source.Path{key}, source.Value).Span)
		if got := source.Parse(inner)[0].Locate(source.Path{"a", "b"}, source.Value); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %s with trust %d, want %s with %d", key, got.Span, got.Trust, want.Span, want.Trust)
		}
	}
}

func TestLimits(t *testing.T) {
	for name, text := range map[string]string{
		"nesting":      "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300),
		"parser depth": "a: " + strings.Repeat("[", 40_000),
		"JSON nesting": strings.Repeat(`{"a":`, 20_000),
		"many keys":    strings.Repeat("a: 1\n", limits.DocumentItems+1),
		"JSON items":   `{"a":[` + strings.Repeat("1,", limits.DocumentItems+1) + "1]}",
		"small file":   "a: &a " + strings.Repeat("x", 1000) + "\nb: [" + strings.Repeat("*a,", 1000) + "]",
		"long aliases": "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 90) + "]",
	} {
		if err := parse(text)[0].Err; err == nil || !err.OverLimit || !strings.Contains(err.Message, "limit") {
			t.Errorf("%s: got %v, want an error that names the limit", name, err)
		}
	}
}

func TestAliasesAddUpAcrossDocuments(t *testing.T) {
	aliased := "---\na: &a " + strings.Repeat("x", 1000) + "\nb: [" + strings.Repeat("*a,", 200) + "]\n"
	documents := parse(strings.Repeat(aliased, 5) + "---\na: &a 1\nb: *a\n")
	for i, overLimit := range []bool{false, false, true, true, true, false} {
		if err := documents[i].Err; (err != nil && err.OverLimit) != overLimit {
			t.Errorf("document %d: got %v, want over the limit to be %t", i, err, overLimit)
		}
	}
}

func TestLocateAfterEveryLineBreak(t *testing.T) {
	for text, want := range map[string]string{
		"# c\rv: v1\rdata:\r  n: 0\r  count: 1\r":            "a.yaml:5:10",
		"# c\u2028v: v1\u0085data:\u2029  count: 1\n":        "a.yaml:1:26",
		"v: 'é\u2028 1'\ndata:\n  count: 1\n":                "a.yaml:3:10",
		"{\"v\u2028\": \"1\",\n \"data\": {\"count\": 1}}\n": "a.yaml:2:20",
	} {
		if got := parse(text)[0].Locate(source.Path{"data", "count"}, source.Value); got.Span.String() != want || got.Trust != source.Exact {
			t.Errorf("%q: got %s with trust %d, want %s", text, got.Span, got.Trust, want)
		}
	}
}

func TestOverrunTellsOfAClampedSpan(t *testing.T) {
	file := source.NewFile("a.yaml", []byte("a: 1\n"))
	if file.Span(0, 5); file.Overrun() {
		t.Error("a span inside the file counts as an overrun")
	}
	if span := file.Span(3, 6); !file.Overrun() || span.Text() != "1\n" {
		t.Errorf("got %q with overrun %t", span.Text(), file.Overrun())
	}
}

func FuzzSpansStayInTheFile(f *testing.F) {
	for _, seed := range []string{"a: &x {b: 1}\nc:\n  <<: *x\n---\n- ? [a]\n", "{\"a\": 1}{\"b\": [2]} x", "\xff\xfea\x00:\x00", "a: 1\ra: 2\n--- x", "&x [*x]"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, saved []byte) {
		file := source.NewFile("a.yaml", saved)
		check := func(span source.Span) {
			if span.File != file || file.Overrun() {
				t.Fatalf("span %d-%d is outside %q", span.Start, span.End, file.Text)
			}
		}
		for _, doc := range source.Parse(file) {
			if doc.Err != nil {
				check(doc.Err.Span)
			}
			for _, repeat := range doc.RepeatedKeys() {
				check(repeat.First)
				check(repeat.Last)
			}
			source.Walk(doc.Data, nil, func(path source.Path, _ any) {
				check(doc.Locate(path, source.Key).Span)
				check(doc.Locate(path, source.Value).Span)
			})
		}
	})
}
