package analyzers_test

import (
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/lint"
)

func TestDeploymentsAsWindowsSavesThem(t *testing.T) {
	save := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	for _, folder := range []string{"argocd", "flux", "terraform"} {
		eachFixture(t, folder, func(t *testing.T, f *fixture.Fixture) {
			checkWants(t, f.Wants, run(t, resaved(f.Files, save), lint.Options{}))
		})
	}
}
