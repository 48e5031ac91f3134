//go:build oracle

package analyzers_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/rulesdocs"
)

func kubectl(input string, args ...string) (string, error) {
	command := exec.Command("kubectl", append(args, "--filename", "-")...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	return string(output), err
}

// TestOracleAPIServer sends each document to a real server, which must refuse
// exactly those for which the fixture wants an error.
func TestOracleAPIServer(t *testing.T) {
	for _, f := range fixture.Load(t, "manifests") {
		t.Run(f.Name, func(t *testing.T) {
			var documents []*source.Document
			for name, file := range f.Files {
				documents = append(documents, source.Parse(source.NewFile(name, file.Data))...)
			}
			for _, doc := range documents {
				if source.Get[string](doc.Data, "kind") == model.CRDKind && !wantsError(f, doc) {
					install(t, doc.Text())
				}
			}
			for _, doc := range documents {
				verb := "create"
				if source.Get[string](doc.Data, "kind") == model.CRDKind {
					verb = "apply" // it may have been installed above
				}
				output, err := kubectl(doc.Text(), verb, "--dry-run=server", "--validate=strict")
				if refused := err != nil; refused != wantsError(f, doc) {
					t.Errorf("%s: the fixture wants an error: %t, but kubectl says: %s", doc.File.Span(doc.Start, doc.Start), !refused, output)
				}
			}
		})
	}
}

func install(t *testing.T, crd string) {
	t.Helper()
	t.Cleanup(func() { _, _ = kubectl(crd, "delete") })
	for _, args := range [][]string{{"apply"}, {"wait", "--for", "condition=Established"}} {
		if output, err := kubectl(crd, args...); err != nil {
			t.Fatalf("installing a CRD: %v: %s", err, output)
		}
	}
}

func wantsError(f *fixture.Fixture, doc *source.Document) bool {
	return slices.ContainsFunc(f.Wants, func(want fixture.Want) bool {
		isError := slices.ContainsFunc(rulesdocs.All(), func(page rulesdocs.Page) bool { return page.ID == want.Rule && page.Level == "error" })
		return isError && want.File == doc.File.Path &&
			doc.File.LineAt(doc.Start) <= want.Line && want.Line <= doc.File.LineAt(doc.End-1)
	})
}
