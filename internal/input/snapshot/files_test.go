package snapshot_test

import (
	"errors"
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

func link(target string) *fstest.MapFile {
	return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
}

var tree = fstest.MapFS{
	".gitignore":           {Data: []byte("\ufeff# built\r\n*.gen.yaml\r\n/out/\r\n")},
	"app/.gitignore":       {Data: []byte("!keep.gen.yaml\n")},
	"app/drop.gen.yaml":    {},
	"app/keep.gen.yaml":    {},
	"app/loop":             link(".."),
	"app/same.yaml":        link("web.yaml"),
	"app/secret.yaml":      link("../../outside.yaml"),
	"app/testdata/a.yaml":  {},
	"app/web.yaml":         {},
	"app-two/web.yaml":     {},
	"out/deep/a.yaml":      {},
	"out/deep/b.gen.yaml":  {},
	"out/other/never.yaml": {},
}

func TestDiscover(t *testing.T) {
	files := snapshot.New(tree)
	files.Discover(nil)
	want := []string{"app/.gitignore", "app/keep.gen.yaml", "app/web.yaml"}
	if got := files.Below("app"); !slices.Equal(got, want) || len(files.Below("out")) > 0 {
		t.Errorf("got %q, want %q in app and nothing in out", files.Names(), want)
	}
	if err := files.Unreadable()["app/secret.yaml"]; !errors.Is(err, snapshot.ErrOutside) {
		t.Errorf("a link that leaves the repository gave %v", err)
	}
}

func TestNamedPathsAreFoundThoughIgnored(t *testing.T) {
	files := snapshot.New(tree)
	files.Discover([]string{"out/deep", "app/testdata/a.yaml"})
	want := []string{"out/deep/a.yaml", "out/deep/b.gen.yaml", "app/testdata/a.yaml"}
	if got := slices.Concat(files.Below("out"), files.Below("app/testdata")); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryNameOfAFileGivesTheRealOne(t *testing.T) {
	files := snapshot.New(tree)
	if file, err := files.File("app/loop/app/same.yaml"); err != nil || file.Path != "app/web.yaml" {
		t.Errorf("got %v, %v", file, err)
	}
	for _, name := range []string{"../x", "/etc/hostname", "app/loop/../x", "app/secret.yaml"} {
		if _, err := files.File(name); !errors.Is(err, snapshot.ErrOutside) {
			t.Errorf("%s: got %v, want ErrOutside", name, err)
		}
	}
}
