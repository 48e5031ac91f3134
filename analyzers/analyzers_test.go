package analyzers_test

import (
	"cmp"
	"io/fs"
	"slices"
	"testing"
	"time"

	"github.com/kval-lint/kval-lint/analyzers"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// oracleRelease is the release of the server that `make oracle` asks.
var oracleRelease = &api.Release{Minor: 34}

func TestFixtures(t *testing.T) {
	eachFixture(t, "*", func(t *testing.T, f *fixture.Fixture) { checkWants(t, f.Wants, run(t, f.Files, engine.Options{})) })
}

func run(t testing.TB, files fs.FS, options engine.Options) []model.Finding {
	t.Helper()
	options.FS, options.Analyzers, options.Kubernetes = files, analyzers.All(), oracleRelease
	// No result may depend on how fast the machine is.
	options.BuildTime = cmp.Or(options.BuildTime, time.Hour)
	result, err := engine.Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Findings
}

func checkWants(t *testing.T, wants []fixture.Want, findings []model.Finding) {
	t.Helper()
	wants = slices.Clone(wants)
	for _, finding := range findings {
		at := slices.IndexFunc(wants, func(want fixture.Want) bool {
			return want.File == finding.Span.File.Path && want.Line == finding.Span.From().Line &&
				want.Rule == finding.Rule && want.Message.MatchString(finding.Message)
		})
		if at < 0 {
			t.Errorf("unwanted: %s: %s [%s]", finding.Span, finding.Message, finding.Rule)
			continue
		}
		wants = slices.Delete(wants, at, at+1)
	}
	for _, want := range wants {
		t.Errorf("missing: %s:%d: %s [%s]", want.File, want.Line, want.Message, want.Rule)
	}
}
