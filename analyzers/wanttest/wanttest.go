// Package wanttest tests analyzers on small repositories, as package analysistest
// does on Go packages. Each repository is a txtar archive whose comments say what
// must be found in it:
//
//	-- web.yaml --
//	image: nginx # want pinned-image "has no tag"
//
// Each pair of a rule and a pattern wants one finding on that line, and any other
// finding fails the test. Charts and kustomizations are built as in a real run, so
// the comment goes on the line that a person would edit.
package wanttest

import (
	"testing"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
)

// Run checks each archive that matches a glob, such as "testdata/*.txtar", in a
// subtest of its own.
func Run(t *testing.T, glob string, analyzers ...*analysis.Analyzer) {
	t.Helper()
	for _, f := range fixture.Glob(t, glob) {
		t.Run(f.Name, func(t *testing.T) {
			// No result may depend on how fast the machine is.
			result, err := engine.Run(t.Context(), engine.Options{FS: f.Files, Analyzers: analyzers, BuildTime: time.Hour})
			if err != nil {
				t.Fatal(err)
			}
			for _, mismatch := range f.Mismatches(result.Findings) {
				t.Error(mismatch)
			}
		})
	}
}
