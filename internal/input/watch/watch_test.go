package watch_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/kval-lint/kval-lint/internal/input/watch"
)

func TestChangesAreThoseOfWhatWasRead(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	write := func(names ...string) {
		// A time in the past spares the test from waiting out the clock's tick.
		then := time.Now().Add(-time.Hour)
		for _, name := range names {
			if err := errors.Join(os.MkdirAll(filepath.Dir(at(name)), 0o755), os.WriteFile(at(name), nil, 0o644), os.Chtimes(at(name), then, then)); err != nil {
				t.Fatal(err)
			}
		}
	}
	write("read", "kept", "unread", "listed/gone", "listed/stays", "seen/old")
	files := watch.New(os.DirFS(dir), dir)
	for _, name := range []string{"read", "kept", "seen", "later/on"} {
		_, _ = fs.Stat(files, name) // one is not there yet
	}
	if _, err := fs.ReadDir(files, "listed"); err != nil {
		t.Fatal(err)
	}
	write("read", "unread", "listed/new", "seen/new", "later/on")
	if err := os.Remove(at("listed/gone")); err != nil {
		t.Fatal(err)
	}
	if got, want := files.Changes(), []string{"later/on", "listed/gone", "listed/new", "read"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if again := files.Changes(); len(again) > 0 {
		t.Errorf("%q are reported twice", again)
	}
}
