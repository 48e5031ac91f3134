package snapshot_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A bench is a snapshot with a few results, which logs those that it computes.
type bench struct {
	*snapshot.Files
	base     fstest.MapFS
	computed []string
}

func newBench() *bench {
	b := &bench{base: fstest.MapFS{"a/x": {Data: []byte("one")}, "b/y": {Data: []byte("two")}}}
	b.Files = snapshot.New(b.base)
	b.Discover(nil)
	b.askAll()
	return b
}

func (b *bench) memo(files *snapshot.Files, key string, compute func(*snapshot.Files) any) any {
	return snapshot.Memo(files, key, func(files *snapshot.Files) any {
		b.computed = append(b.computed, key)
		return compute(files)
	})
}

func textOf(files *snapshot.Files, name string) string {
	if file, err := files.File(name); err == nil {
		return file.Text
	}
	return ""
}

func (b *bench) askAll() []string {
	b.computed = nil
	readsX := func(files *snapshot.Files) any {
		return b.memo(files, "reads x", func(files *snapshot.Files) any { return textOf(files, "a/x") })
	}
	b.memo(b.Files, "uses that", readsX)
	b.memo(b.Files, "lists b", func(files *snapshot.Files) any { return files.Below("b") })
	b.memo(b.Files, "wants z", func(files *snapshot.Files) any { return textOf(files, "b/z") })
	b.memo(b.Files, "uses length", func(files *snapshot.Files) any {
		return snapshot.Fact(files, "length", func(files *snapshot.Files) int { return len(textOf(files, "b/y")) })
	})
	b.memo(b.Files, "assumes", func(files *snapshot.Files) any { files.Assume("weather"); return nil })
	return slices.Sorted(slices.Values(b.computed))
}

func (b *bench) write(name, text string) {
	b.base = maps.Clone(b.base)
	if b.base[name] = (&fstest.MapFile{Data: []byte(text)}); text == "" {
		delete(b.base, name)
	}
	b.Update(b.base, []string{name})
}

func TestAnUpdateDropsJustWhatReadIt(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a/x", "new", "reads x, uses that"},
		{"a/x", "", "reads x, uses that"},
		{"b/y", "six", ""},
		{"b/y", "seven", "uses length"},
		{"b/z", "added", "lists b, wants z"},
		{"c/w", "added", ""},
	} {
		b := newBench()
		b.write(c.name, c.text)
		if got := strings.Join(b.askAll(), ", "); got != c.want {
			t.Errorf("writing %q to %s computed [%s], want [%s]", c.text, c.name, got, c.want)
		}
	}
}

func TestRetractDropsWhatAssumed(t *testing.T) {
	b := newBench()
	b.Retract("weather")
	if got := b.askAll(); !slices.Equal(got, []string{"assumes"}) {
		t.Errorf("computed %q", got)
	}
}

func TestALateReadCountsAndSeesTheNewText(t *testing.T) {
	b := newBench()
	keepView := func() *snapshot.Files {
		return b.memo(b.Files, "lazy", func(files *snapshot.Files) any { return files }).(*snapshot.Files)
	}
	view := keepView()
	b.write("a/x", "new")
	if keepView() != view || textOf(view, "a/x") != "new" {
		t.Fatal("a result that had read nothing was dropped, or reads old text")
	}
	if b.write("a/x", "newer"); keepView() == view {
		t.Error("a result was kept although a file that it read later has changed")
	}
}

func TestResultsThatNothingAsksForAreLetGo(t *testing.T) {
	b := newBench()
	for range 20 {
		b.write("c/w", "other")
	}
	if got := b.askAll(); len(got) != 6 {
		t.Errorf("only %q had been let go", got)
	}
}
