package engine_test

import (
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"

	"github.com/kval-lint/kval-lint/analyzers"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/results"
	"github.com/kval-lint/kval-lint/internal/session"
)

var (
	edits     = flag.Int("edits", 40, "the number of random edits to try the cache with")
	firstSeed = flag.Uint64("seed", 1, "the seed of those edits")
)

// A bench is a repository with a cache of its own.
type bench struct {
	*testing.T
	files   fstest.MapFS
	targets []model.Target
	cache   *engine.Cache
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newBench(t *testing.T) *bench {
	b := &bench{T: t, files: fstest.MapFS{}, cache: &engine.Cache{Folder: results.Folder(t.TempDir()), Rules: must(rules.NewSet())}}
	for _, file := range must(txtar.ParseFile("../../testdata/edits.txtar")).Files {
		b.write(file.Name, string(file.Data))
	}
	return b
}

func (b *bench) write(name, text string) { b.files[name] = &fstest.MapFile{Data: []byte(text)} }

func (b *bench) replace(name, old, replacement string) {
	b.Helper()
	if text := string(b.files[name].Data); strings.Contains(text, old) {
		b.write(name, strings.Replace(text, old, replacement, 1))
	} else {
		b.Fatalf("%s does not hold %q", name, old)
	}
}

// run returns the report in every format, and the number of jobs that were checked.
func (b *bench) run(files fs.FS, cache *engine.Cache) (reports string, jobs int) {
	var done atomic.Int64
	result := must(engine.Run(b.Context(), engine.Options{
		FS: files, Targets: b.targets, Analyzers: analyzers.All(), Cache: cache, Progress: func(int, int) { done.Add(1) },
	}))
	settings := session.Settings{Policy: rules.Policy{Rules: b.cache.Rules}}
	r := &report.Report{Rules: b.cache.Rules, Findings: settings.Shown(result), Deployed: result.Deployed, Display: path.Clean, Verbose: true}
	r.Summary.Counts = result.Counts
	for _, file := range result.Files {
		r.Files = append(r.Files, file.Path)
	}
	for _, format := range []string{"text", "json", "junit"} {
		reports += string(must(must(report.FormatNamed(format))(r)))
	}
	return fmt.Sprint(reports, r.SummaryLines(), result.InPart, result.Deployed), int(done.Load())
}

// compare fails unless a run with the cache says what one without does.
func (b *bench) compare(when string) (warmJobs, coldJobs int) {
	b.Helper()
	warm, warmJobs := b.run(b.files, b.cache)
	cold, coldJobs := b.run(b.files, nil)
	if warm != cold {
		b.Fatalf("%s, with the cache:\n%s\nand without:\n%s", when, warm, cold)
	}
	return warmJobs, coldJobs
}

func (b *bench) records() []string {
	return must(filepath.Glob(filepath.Join(string(b.cache.Folder), "[0-9a-f]*")))
}

var otherValues = []string{"3", "70000", "true", "Never", "string", "web", "./apps/base", "./apps/west", "Not Valid", "${PORT}", "[", "settings"}

// edit changes, adds, deletes or puts back a file, and says which.
func (b *bench) edit(random *rand.Rand, original fstest.MapFS) string {
	names := slices.Sorted(maps.Keys(b.files))
	name := names[random.IntN(len(names))]
	lines := strings.Split(string(b.files[name].Data), "\n")
	at := random.IntN(len(lines))
	switch key, _, _ := strings.Cut(lines[at], ": "); random.IntN(12) {
	case 0:
		delete(b.files, name)
		return "deleting " + name
	case 1:
		name = path.Join(path.Dir(names[random.IntN(len(names))]), "copy-"+path.Base(name))
	case 2:
		b.files = maps.Clone(original)
		return "undoing all"
	case 3:
		lines = slices.Delete(lines, at, at+1)
	case 4, 5:
		lines = slices.Insert(lines, at, "# a remark")
	case 6:
		lines = slices.Insert(lines, at, lines[at])
	case 7:
		lines[at] = strings.Replace(lines[at], ":", "s:", 1)
	default:
		lines[at] = key + ": " + otherValues[random.IntN(len(otherValues))]
	}
	b.write(name, strings.Join(lines, "\n"))
	return fmt.Sprintf("writing %s:\n%s\n", name, b.files[name].Data)
}

func TestCacheFollowsRandomEdits(t *testing.T) {
	for seed, targets := range [][]model.Target{nil, {{Path: "apps/base/web.yaml"}, {Path: "crds/widget.yaml"}, {Path: "clusters/east/apps.yaml"}}} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			b, random := newBench(t), rand.New(rand.NewPCG(*firstSeed, uint64(seed)))
			original, spared := maps.Clone(b.files), 0
			b.targets = targets
			b.compare("at first")
			for step := range *edits {
				if warm, cold := b.compare(fmt.Sprintf("at step %d, after %s", step, b.edit(random, original))); warm < cold {
					spared++
				}
			}
			if t.Logf("the cache spared work after %d of %d edits", spared, *edits); spared < *edits/5 {
				t.Error("that is too few to show that it is right")
			}
		})
	}
}

func TestCacheRepeatsOnlyWhatAnEditReaches(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	delete(b.files, "vault/careless.yaml")
	b.compare("at first")
	if jobs, _ := b.compare("with no edit"); jobs != 0 {
		t.Errorf("with no edit, %d jobs were checked again", jobs)
	}
	b.replace("loose/widget.yaml", "size: 4", "size: 6")
	if jobs, _ := b.compare("after editing a file that stands alone"); jobs != 1 {
		t.Errorf("%d jobs were checked again for a file that stands alone", jobs)
	}
	for _, edit := range [][3]string{
		{"clusters/east/settings.yaml", "Always", "Seldom"},
		{"apps/west/widget.yaml", "size: 9", "size: 2"},
		{"charts/shop/templates/_helpers.tpl", "shop", "Shop"},
		{"crds/widget.yaml", "maximum: 5", "maximum: 1"},
	} {
		b.replace(edit[0], edit[1], edit[2])
		if warm, cold := b.compare("after editing " + edit[0]); warm == 0 || warm >= cold {
			t.Errorf("%d of %d jobs were checked again after editing %s", warm, cold, edit[0])
		}
	}
}

func TestCacheFollowsAPatchOfAnotherClustersCRD(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.compare("at first")
	b.replace("clusters/east/apps.yaml", "  path: ./crds\n", `  path: ./crds
  patches:
    - target: {name: widgets.example.com}
      patch: '[{"op": "replace", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/size/maximum", "value": 1}]'
`)
	b.compare("after adding the patch")
	b.replace("clusters/east/apps.yaml", `"value": 1`, `"value": 20`)
	b.compare("after changing it")
}

func TestCacheFollowsASourceThatManyClustersDefine(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.compare("at first")
	for _, edit := range [][3]string{
		{"stray/release.yaml", "chart: stray", "chart: other"},
		{"clusters/south/sync.yaml", "charts.example.com", "south.example.com"},
		{"stray/release.yaml", "chart: other", "chart: third"},
		{"clusters/south/sync.yaml", "south.example.com", "charts.example.com"},
	} {
		b.replace(edit[0], edit[1], edit[2])
		if warm, cold := b.compare("after writing " + edit[2]); warm >= cold {
			t.Errorf("everything was checked again after writing %s", edit[2])
		}
	}
}

func TestCacheSeesAnIgnoredFileTurnUp(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write(".gitignore", "*.env\n")
	b.replace("apps/base/kustomization.yaml", "web.env", "local/web.env")
	b.compare("at first")
	b.write("apps/base/local/other.env", "A=b\n")
	b.compare("once its folder is there")
	b.write("apps/base/local/web.env", "A=b\n")
	b.compare("once it is there")
}

func TestCacheTakesDamageForAMiss(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.compare("at first")
	record := b.records()[0]
	saved := must(os.ReadFile(record))
	for how, damaged := range map[string][]byte{
		"emptied": nil, "cut short": saved[:len(saved)/2], "altered": bytes.ReplaceAll(saved, []byte("restartPolcy"), []byte("restartPolzy")),
	} {
		if err := os.WriteFile(record, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if warm, cold := b.compare("with the record " + how); warm != cold {
			t.Errorf("a record that was %s was used", how)
		}
	}
}

func TestRunsShareACache(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	var runs sync.WaitGroup
	for size := range 3 {
		b.write("loose/widget.yaml", fmt.Sprintf("apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec: {size: %d}\n", size+5))
		files := maps.Clone(b.files)
		runs.Go(func() {
			cold, _ := b.run(files, nil)
			for range 2 {
				if warm, _ := b.run(files, b.cache); warm != cold {
					t.Errorf("with the cache:\n%s\nand without:\n%s", warm, cold)
				}
			}
		})
	}
	runs.Wait()
}

// savedOnRead is a repository in which an editor saves a file just after it is first opened.
type savedOnRead struct {
	fs.FS
	name   string
	after  fs.FS
	opened atomic.Bool
}

func (s *savedOnRead) Open(name string) (fs.File, error) {
	if name == s.name && s.opened.Swap(true) {
		return s.after.Open(name)
	}
	return s.FS.Open(name)
}

func TestCacheSeesAnEditDuringTheRun(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	before := maps.Clone(b.files)
	b.replace("loose/widget.yaml", "size: 4", "size: 6")
	b.run(&savedOnRead{FS: before, name: "loose/widget.yaml", after: b.files}, b.cache)
	b.compare("in the next run")
}
