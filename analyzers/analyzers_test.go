package analyzers_test

import (
	"cmp"
	"io/fs"
	"testing"
	"time"

	"github.com/kval-lint/kval-lint/analyzers"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/projects"
)

// oracleRelease is the release of the server that `make oracle` asks.
var oracleRelease = &api.Release{Minor: 34}

func TestFixtures(t *testing.T) {
	eachFixture(t, "*", func(t *testing.T, f *fixture.Fixture) { checkWants(t, f.Wants, run(t, f.Files, engine.Options{})) })
}

// withoutDeployerTables lets a fixture on what Argo CD or Flux deploys write only the
// fields that decide it. TestDeployersObjectsMeetTheirTables has the tables on.
var withoutDeployerTables = map[string]string{
	"argo-cd": projects.Off, "flux-helm": projects.Off, "flux-kustomize": projects.Off, "flux-notification": projects.Off, "flux-source": projects.Off,
}

func TestFixturesOnTheDefaultVersion(t *testing.T) {
	eachFixture(t, "*", func(t *testing.T, f *fixture.Fixture) {
		checkWants(t, f.DefaultWants, run(t, f.Files, engine.Options{Kubernetes: api.Newest()}))
	})
}

func run(t testing.TB, files fs.FS, options engine.Options) []model.Finding {
	t.Helper()
	options.FS, options.Analyzers, options.Kubernetes = files, analyzers.All(), cmp.Or(options.Kubernetes, oracleRelease)
	if options.Projects == nil {
		options.Projects = withoutDeployerTables
	}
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
	for _, mismatch := range (&fixture.Fixture{Wants: wants}).Mismatches(findings) {
		t.Error(mismatch)
	}
}
