//go:build oracle

package analyzers_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// TestOracleAPIServer sends each document to a real server, which must refuse
// exactly those for which the fixture wants an error. What a deployer.yaml deploys
// is applied server-side.
func TestOracleAPIServer(t *testing.T) {
	fixture.NeedOracle(t)
	for _, f := range fixture.Load(t, "manifests") {
		t.Run(f.Name, func(t *testing.T) {
			var documents []*source.Document
			for name, file := range f.Files {
				if name != "deployer.yaml" {
					documents = append(documents, source.Parse(source.NewFile(name, file.Data))...)
				}
			}
			installed := map[*source.Document]string{}
			for _, doc := range documents {
				if source.Get[string](doc.Data, "kind") == model.CRDKind && !wantsError(f, doc) {
					installed[doc] = install(t, doc.Text())
				}
			}
			for _, doc := range documents {
				verb := []string{"create"}
				if source.Get[string](doc.Data, "kind") == model.CRDKind {
					verb = []string{"apply"} // it may have been installed above
				} else if f.Files["deployer.yaml"] != nil {
					verb = []string{"apply", "--server-side"}
				}
				output, err := fixture.Kubectl(doc.Text(), append(verb, "--dry-run=server", "--validate=strict")...)
				if f.Name == "manifests/warnings" {
					if strings.Contains(installed[doc]+output, "Warning:") != wants(f, doc, func(fixture.Want) bool { return true }) {
						t.Errorf("%s: the fixture and kubectl differ on a warning: %s", doc.File.Span(doc.Start, doc.Start), installed[doc]+output)
					}
				}
				if refused := err != nil; refused != wantsError(f, doc) {
					t.Errorf("%s: the fixture wants an error: %t, but kubectl says: %s", doc.File.Span(doc.Start, doc.Start), !refused, output)
				}
			}
		})
	}
}

func install(t *testing.T, crd string) (said string) {
	t.Helper()
	t.Cleanup(func() { _, _ = fixture.Kubectl(crd, "delete") })
	for _, args := range [][]string{{"apply"}, {"wait", "--for", "condition=Established"}} {
		output, err := fixture.Kubectl(crd, args...)
		if err != nil {
			t.Fatalf("installing a CRD: %v: %s", err, output)
		}
		said += output
	}
	return said
}

// wantsError also counts what only a feature gate would allow, as the server has its defaults.
func wantsError(f *fixture.Fixture, doc *source.Document) bool {
	return wants(f, doc, func(want fixture.Want) bool {
		return model.Documented(want.Rule).Level == model.Error || strings.Contains(want.Message.String(), "unless the cluster switches on")
	})
}

func wants(f *fixture.Fixture, doc *source.Document, matches func(fixture.Want) bool) bool {
	return slices.ContainsFunc(f.Wants, func(want fixture.Want) bool {
		return matches(want) && want.File == doc.File.Path &&
			doc.File.LineAt(doc.Start) <= want.Line && want.Line <= doc.File.LineAt(doc.End-1)
	})
}
