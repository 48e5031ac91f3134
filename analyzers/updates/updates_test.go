package updates_test

import (
	"maps"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/updates"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// states splits a fixture. A file is in both states, unless it is under @before/ or
// @after/. In one that is in both, "«old»«new»" is the text of each.
func states(f *fixture.Fixture) (before, after fstest.MapFS) {
	before, after = fstest.MapFS{}, fstest.MapFS{}
	for name, file := range f.Files {
		if former, isOld := strings.CutPrefix(name, "@before/"); isOld {
			before[former] = file
		} else if later, isNew := strings.CutPrefix(name, "@after/"); isNew {
			after[later] = file
		} else {
			before[name] = &fstest.MapFile{Data: edit.ReplaceAll(file.Data, []byte("$1"))}
			after[name] = &fstest.MapFile{Data: edit.ReplaceAll(file.Data, []byte("$2"))}
		}
	}
	for i := range f.Wants {
		f.Wants[i].File = strings.TrimPrefix(f.Wants[i].File, "@after/")
	}
	return before, after
}

var edit = regexp.MustCompile("«([^»]*)»«([^»]*)»")

func check(t *testing.T, before, after fstest.MapFS) *engine.Result {
	t.Helper()
	release, err := api.ParseRelease("1.34")
	if err != nil {
		t.Fatal(err)
	}
	result, err := engine.Run(t.Context(), engine.Options{FS: after, Base: before, Kubernetes: release, Analyzers: []*analysis.Analyzer{updates.Analyzer}})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestFixtures(t *testing.T) {
	for _, f := range fixture.Glob(t, "../../testdata/updates/*.txtar") {
		t.Run(f.Name, func(t *testing.T) {
			before, after := states(f)
			for _, mismatch := range f.Mismatches(check(t, before, after).Findings) {
				t.Error(mismatch)
			}
		})
	}
}

func TestOtherLineEndsReachNothing(t *testing.T) {
	for _, f := range fixture.Glob(t, "../../testdata/updates/*.txtar") {
		before, _ := states(f)
		after := maps.Clone(before)
		for name, file := range before {
			after[name] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(string(file.Data), "\n", "\r\n"))}
		}
		if compared := check(t, before, after).Change; len(compared.Before) > 0 {
			t.Errorf("%s: %s was built for the base", f.Name, compared.Before[0].ID)
		}
	}
}
