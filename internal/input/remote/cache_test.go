package remote

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

var web = Chart{Repository: "https://charts.example.com", Name: "web", Version: "1.x"}

// packed returns a text as the smallest thing that passes for an archive.
func packed(text string) []byte {
	var archive bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&archive, gzip.NoCompression)
	_, _ = zipped.Write([]byte(text))
	_ = zipped.Close()
	return archive.Bytes()
}

func put(t *testing.T, cache *Cache, ref Ref, download Download) {
	t.Helper()
	if err := cache.Put(ref, download); err != nil {
		t.Error(err)
	}
}

func TestMissesAreRecordedAndWriteNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cache")
	cache := NewCache(dir)
	base := Git{URL: "https://git.example.com/base", Revision: "main"}
	_, hasFile := cache.File("https://schemas.example.com/a.json")
	_, hasTree := cache.Git(base)
	_, hasChart := cache.Chart(web)
	if hasFile || hasTree || hasChart {
		t.Errorf("an empty cache has file %t, tree %t, chart %t", hasFile, hasTree, hasChart)
	}
	want := []Ref{web, base, File{URL: "https://schemas.example.com/a.json"}}
	if got := cache.Asked(); !slices.Equal(got, want) {
		t.Errorf("asked for %v, want %v", got, want)
	}
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("looking created the folder: %v", err)
	}
}

func TestPutReplacesWhatWasSeen(t *testing.T) {
	dir := t.TempDir()
	cache := NewCache(dir)
	withSlash := web
	withSlash.Repository += "/"
	for _, want := range []string{"1.0.0", "1.1.0"} {
		cache.Chart(withSlash)
		put(t, cache, web, Download{Content: packed(want)})
		for _, reader := range []*Cache{cache, NewCache(dir)} {
			if got, _ := reader.Chart(withSlash); !bytes.Equal(got, packed(want)) {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestAbsentFileAnswersOnlyACatalog(t *testing.T) {
	const url = "https://schemas.example.com/widget.json"
	cache := NewCache(t.TempDir())
	put(t, cache, File{URL: url, Optional: true}, Download{Absent: true})
	if content, cached := cache.Optional().File(url); content != nil || !cached {
		t.Errorf("the catalog got %q, %t", content, cached)
	}
	if _, cached := cache.File(url); cached {
		t.Error("a builder was given a file that does not exist")
	}
}

func TestDamageIsAMissThatPutRepairs(t *testing.T) {
	for _, folder := range []string{"refs", "blobs"} {
		dir := t.TempDir()
		put(t, NewCache(dir), web, Download{Content: packed("archive")})
		files, _ := filepath.Glob(filepath.Join(dir, "v1", folder, "*"))
		if err := os.Truncate(files[0], 3); err != nil {
			t.Fatal(err)
		}
		cache := NewCache(dir)
		if got, cached := cache.Chart(web); cached {
			t.Errorf("with damaged %s, got %q", folder, got)
		}
		put(t, cache, web, Download{Content: packed("archive")})
		if got, _ := cache.Chart(web); !bytes.Equal(got, packed("archive")) {
			t.Errorf("after repairing %s, got %q", folder, got)
		}
	}
}

func TestCorruptArchiveInTheCacheIsAMiss(t *testing.T) {
	whole := packed("replicas: 1")
	for name, test := range map[string]struct {
		archive []byte
		cached  bool
	}{
		"changed":              {bytes.Replace(whole, []byte(": 1"), []byte(": 7"), 1), false},
		"without its checksum": {whole[:len(whole)-4], false},
		"with a second stream": {slices.Concat(whole, whole), true},
		"with a damaged one":   {slices.Concat(whole, whole[:len(whole)-4]), false},
		"padded":               {slices.Concat(whole, make([]byte, 5)), true},
	} {
		cache := NewCache(t.TempDir())
		put(t, cache, web, Download{Content: test.archive, Pinned: true})
		if _, cached := cache.Chart(web); cached != test.cached {
			t.Errorf("%s: cached is %t", name, cached)
		}
	}
}

func TestOneChoiceDoesNotAnswerForAnother(t *testing.T) {
	cache, flux := NewCache(t.TempDir()), web
	flux.By = ByFluxRange
	put(t, cache, web, Download{Content: packed("Helm's"), Chosen: true})
	if got, cached := cache.Chart(flux); cached {
		t.Errorf("Flux's range was given %q", got)
	}
}

func TestRunsShareAFolder(t *testing.T) {
	const size = 1 << 18
	dir, file := t.TempDir(), File{URL: "https://example.com/a"}
	var runs sync.WaitGroup
	for run := range byte(4) {
		runs.Go(func() {
			for range 10 {
				put(t, NewCache(dir), file, Download{Content: bytes.Repeat([]byte{run}, size)})
				if got, _ := NewCache(dir).File(file.URL); len(got) != size || bytes.Count(got, got[:1]) != size {
					t.Errorf("read %d bytes that no run wrote", len(got))
				}
			}
		})
	}
	runs.Wait()
}

func TestTreeFollowsOnlyLinksWithinIt(t *testing.T) {
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, file := range (fstest.MapFS{
		"base/web.yaml": {Data: []byte("kind: Pod")}, "base/same.yaml": link("web.yaml"), "prod/base": link("../base"),
		"up": link("../secret"), "absolute": link("/secret"), "loop": link("loop"),
	}) {
		header := &zip.FileHeader{Name: name}
		header.SetMode(file.Mode)
		entry, _ := writer.CreateHeader(header)
		_, _ = entry.Write(file.Data)
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	cache, ref := NewCache(t.TempDir()), Git{URL: "https://git.example.com/base"}
	put(t, cache, ref, Download{Content: archive.Bytes()})
	tree, _ := cache.Git(ref)

	if got, err := fs.ReadFile(tree, "prod/base/same.yaml"); string(got) != "kind: Pod" {
		t.Errorf("through two links, got %q, %v", got, err)
	}
	if got, err := fs.ReadLink(tree, "prod/base/same.yaml"); got != "web.yaml" {
		t.Errorf("the link leads to %q, %v", got, err)
	}
	for _, name := range []string{"up", "absolute"} {
		if _, err := fs.ReadFile(tree, name); !errors.Is(err, snapshot.ErrOutside) {
			t.Errorf("reading %s: %v", name, err)
		}
	}
	if _, err := fs.ReadFile(tree, "loop"); err == nil || !strings.Contains(err.Error(), "too many links") {
		t.Errorf("reading a loop: %v", err)
	}
}
