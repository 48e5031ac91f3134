package fix

import (
	"bytes"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

const name = "a.yaml"

func newFixer(saved string) *Fixer { return New(fstest.MapFS{name: {Data: []byte(saved)}}) }

func current(t *testing.T, f *Fixer) []byte {
	saved, err := fs.ReadFile(f.FS(), name)
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

// replacing returns a finding for the first place of each old text, given with its new one.
func replacing(file *source.File, pairs ...string) (findings []model.Finding) {
	for ; len(pairs) > 0; pairs = pairs[2:] {
		if at := strings.Index(file.Text, pairs[0]); at >= 0 {
			findings = append(findings, model.Finding{Edits: []model.Edit{{Span: file.Span(at, at+len(pairs[0])), Text: pairs[1]}}})
		}
	}
	return findings
}

func TestRepairsSettle(t *testing.T) {
	for title, test := range map[string]struct {
		saved, want string
		pairs       []string
	}{
		"one uncovers the next": {"one: 1\n", "three: 1\n", []string{"one", "two", "two", "three"}},
		"two undo each other":   {"one: 1\n", "one: 1\n", []string{"one", "two", "two", "one"}},
		"two overlap":           {"abc: 1\n", "xc: 1\n", []string{"ab", "x", "bc", "y"}},
		"one adds a line":       {"a: 1\r\n", "a: 2\r\nb: 3\r\n", []string{"1", "2\nb: 3"}},
		"not UTF-8":             {"# \xe9\na: 1\n", "# \xe9\na: 2\n", []string{"1", "2"}},
	} {
		f := newFixer(test.saved)
		for pass := 0; f.Apply(replacing(source.NewFile(name, current(t, f)), test.pairs...)); pass++ {
			if pass > 3 {
				t.Fatalf("%s: the repairs do not settle", title)
			}
		}
		if got := string(current(t, f)); got != test.want {
			t.Errorf("%s: got %q, want %q", title, got, test.want)
		}
	}
}

func TestAFileThatChangedIsLeftAlone(t *testing.T) {
	if newFixer("b: 1\n").Apply(replacing(source.NewFile(name, []byte("a: 1\n")), "1", "2")) {
		t.Error("an edit of other text was applied")
	}
}

func FuzzRepair(f *testing.F) {
	f.Add("a: 1\nb: 2\n", "1", `"1"`)
	f.Add("\ufeffé: 1\r\nb: 2\nc: 3", "2", "x\nd: 4")
	f.Add("\xff\xfea\x00:\x00 \x001\x00\r\x00\n\x00", "1", "😀")
	f.Add("a: 1\n---\nkind: Secret\nstringData: {pin: 1234}\n", "1234", `"1234"`)
	f.Add("# \xe9\na: 1\n", "a", "b")
	f.Fuzz(func(t *testing.T, saved, old, replacement string) {
		if !utf8.ValidString(old) {
			t.Skip("spans lie between characters")
		}
		fixer, file := newFixer(saved), source.NewFile(name, []byte(saved))
		changed := fixer.Apply(replacing(file, old, replacement))
		after := current(t, fixer)
		if changed == (string(after) == saved) {
			t.Fatalf("Apply returned %v, and the file went to %q", changed, after)
		}
		if !changed {
			return
		}
		repaired := source.NewFile(name, after)
		if want := strings.Replace(file.Text, old, replacement, 1); repaired.Text != want {
			t.Fatalf("the file reads as %q, want %q", repaired.Text, want)
		}
		if !strings.ContainsAny(old+replacement, "\r\n") && utf8.ValidString(saved) && !strings.Contains(old, "\ufeff") && old != "" {
			if want := strings.Replace(saved, old, replacement, 1); !bytes.Equal(after, []byte(want)) {
				t.Fatalf("the file is saved as %q, want %q", after, want)
			}
		}
		if text, withheld := fixer.Changes()[0].Diff(); text == "" && !withheld || strings.Contains(text, "\x1b") {
			t.Fatalf("the diff is %q", text)
		}
	})
}
