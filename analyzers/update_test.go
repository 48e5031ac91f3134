package analyzers_test

import (
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/kval-lint/kval-lint/analyzers"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
)

// edited returns the files after one random edit, and the name of the file that it
// changed. A file that was deleted or changed may also come back as it first was.
func edited(random *rand.Rand, first, files fstest.MapFS) (fstest.MapFS, string) {
	names := slices.Sorted(maps.Keys(first))
	name, after := names[random.IntN(len(names))], maps.Clone(files)
	if files[name] != first[name] {
		after[name] = first[name]
		return after, name
	}
	lines := strings.Split(string(files[name].Data), "\n")
	switch at := random.IntN(len(lines)); random.IntN(5) {
	case 0:
		delete(after, name)
		return after, name
	case 1:
		lines = slices.Delete(lines, at, at+1)
	case 2:
		lines = slices.Insert(lines, 0, "")
	case 3:
		lines[at] = strings.Replace(lines[at], ":", "x:", 1)
	default:
		lines[at] += "x"
	}
	after[name] = &fstest.MapFile{Data: []byte(strings.Join(lines, "\n"))}
	return after, name
}

func randomFor(f *fixture.Fixture) *rand.Rand {
	seed := fnv.New64()
	_, _ = seed.Write([]byte(f.Name)) // a hash takes every write
	return rand.New(rand.NewPCG(seed.Sum64(), 0))
}

func TestAnUpdatedEngineAgreesWithAFreshOne(t *testing.T) {
	eachFixture(t, "*", func(t *testing.T, f *fixture.Fixture) {
		kept, err := engine.New(t.Context(), engine.Options{FS: f.Files, Analyzers: analyzers.All(), Kubernetes: oracleRelease, Projects: withoutDeployerTables, BuildTime: time.Hour})
		if err != nil {
			t.Fatal(err)
		}
		random, files, name := randomFor(f), f.Files, ""
		for step := 0; step < 6 && !t.Failed(); step++ {
			result, err := kept.Check(t.Context(), nil)
			if err != nil {
				t.Fatal(err)
			}
			expectSame(t, fmt.Sprintf("after edit %d, of %q", step, name), describe(result.Findings), describe(run(t, files, engine.Options{})))
			files, name = edited(random, f.Files, files)
			kept.Update(files, []string{name})
		}
	})
}
