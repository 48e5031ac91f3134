package analyzers_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

var update = flag.Bool("update", false, "rewrite the files in testdata/golden")

// A want comment holds only a line and a pattern. The golden files hold the rest:
// columns, notes, help and edits.
func TestFindingsInFull(t *testing.T) {
	eachFixture(t, "*", func(t *testing.T, f *fixture.Fixture) {
		got, name := findingsAsJSON(t, run(t, f.Files, engine.Options{})), filepath.Join("..", "testdata", "golden", f.Name+".jsonl")
		if *update {
			if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(name, []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(name)
		if err != nil {
			t.Fatalf("%v; `make golden` writes it", err)
		}
		if changes := diff.Diff("recorded", want, "found", []byte(got)); changes != nil {
			t.Errorf("the findings changed; if that is meant, run `make golden`:\n%s", changes)
		}
	})
}

// findingsAsJSON gives each finding of the JSON report a line of its own.
func findingsAsJSON(t *testing.T, findings []model.Finding) (lines string) {
	r := &report.Report{}
	for _, finding := range findings {
		r.Findings = append(r.Findings, report.Finding{Finding: finding, Level: min(finding.Rule.Level, finding.Ceiling())})
	}
	encode, err := report.FormatNamed("json")
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := encode(r)
	if err != nil {
		t.Fatal(err)
	}
	var document struct{ Findings []json.RawMessage }
	if err := json.Unmarshal(encoded, &document); err != nil {
		t.Fatal(err)
	}
	for _, finding := range document.Findings {
		line, err := json.Marshal(finding)
		if err != nil {
			t.Fatal(err)
		}
		lines += string(line) + "\n"
	}
	return lines
}
