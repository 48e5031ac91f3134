package report

import (
	"encoding/json"
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// reportOn returns a report with a finding of each level on the word "always".
func reportOn(path, line, message string, levels ...model.Level) *Report {
	file := source.NewFile(path, []byte("a: 1\n"+line+"\n"))
	start := strings.Index(file.Text, "always")
	at := file.Span(start, start+len("always"))
	r := &Report{
		Rules: rules.Set{model.RuleInvalidValue.ID: model.RuleInvalidValue}, Files: []string{path}, Display: fromRoot,
		Summary: Summary{FailOn: model.Error},
	}
	for _, level := range levels {
		r.Findings = append(r.Findings, Finding{Level: level, Finding: model.Finding{
			Rule: model.RuleInvalidValue, Span: at, Message: message, Help: "mind the case",
			Notes: []source.Related{{Span: file.Span(0, 1), Message: "sets it"}}, Edits: []model.Edit{{Span: at, Text: "Respelt"}},
		}})
	}
	return r
}

func encodedAs(t *testing.T, name string, r *Report) string {
	t.Helper()
	format, err := FormatNamed(name)
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := format(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func TestCaretsStandUnderTheFault(t *testing.T) {
	const want = `a.yaml:2:5: error: wrong [invalid-value]
    2 | 名前:    always
      |          ^^^^^^
  note: a.yaml:1:1 sets it
  help: mind the case

`
	if got := encodedAs(t, Text, reportOn("a.yaml", "名前:\talways", "wrong", model.Error)); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestOnlyTheFormatsThatSaySoShowEdits(t *testing.T) {
	for _, name := range FormatNames() {
		if shown := strings.Contains(encodedAs(t, name, reportOn("a.yaml", "b: always", "wrong", model.Error)), "Respelt"); shown != ShowsEdits(name) {
			t.Errorf("%s shows edits: %v", name, shown)
		}
	}
}

func TestUsersTextStaysTextInEveryFormat(t *testing.T) {
	const odd = "marked <b>&\"\x1b[2J\n::error::made up"
	for _, name := range FormatNames() {
		got := encodedAs(t, name, reportOn("a,b\n.yaml", "b: always # \x1b[2J", odd, model.Error))
		wellFormed := true
		switch name {
		case "json", "sarif", "gitlab":
			wellFormed = json.Valid([]byte(got))
		case "checkstyle", "junit":
			wellFormed = xml.Unmarshal([]byte(got), new(struct{})) == nil
		case "markdown":
			wellFormed = strings.Contains(got, "```text\nmarked <b>") // in a code block
		}
		if !wellFormed || !strings.Contains(got, "marked") || strings.Contains(got, "\x1b") || strings.Contains(got, "\n::error::") {
			t.Errorf("%s gives\n%s", name, got)
		}
	}
}

func TestEqualFindingsHaveDistinctFingerprints(t *testing.T) {
	fingerprints := reportOn("a.yaml", "b: always", "wrong", model.Error, model.Error).fingerprints()
	moved := reportOn("a.yaml", "\n\n  b: always", "wrong", model.Error, model.Error).fingerprints()
	if fingerprints[0] == fingerprints[1] || !slices.Equal(fingerprints, moved) {
		t.Errorf("got %v, and %v once the line has moved", fingerprints, moved)
	}
}

func TestTheVerdictAgreesWithTheThreshold(t *testing.T) {
	for want, test := range map[string]struct {
		failOn model.Level
		levels []model.Level
	}{
		"passed: no findings":                                {model.Error, nil},
		"passed: 1 warning, 2 notes":                         {model.Error, []model.Level{model.Note, model.Warning, model.Note}},
		"failed: 1 error; also 1 warning":                    {model.Error, []model.Level{model.Warning, model.Error}},
		"failed: 1 warning (--fail-on warning); also 1 note": {model.Warning, []model.Level{model.Note, model.Warning}},
	} {
		r := reportOn("a.yaml", "b: always", "wrong", test.levels...)
		r.Summary.FailOn = test.failOn
		failures := strings.Count(encodedAs(t, "junit", r), "<failure")
		if got := r.verdict(); got != want || r.Failed() != strings.HasPrefix(want, "failed") || r.Failed() != (failures > 0) {
			t.Errorf("got %q, Failed %v and %d JUnit failures, want %q", got, r.Failed(), failures, want)
		}
	}
}

func TestManyNotesAreCutShortUnlessVerbose(t *testing.T) {
	r := reportOn("a.yaml", "b: always", "wrong", slices.Repeat([]model.Level{model.Note}, briefFindings+2)...)
	if got := encodedAs(t, Text, r); strings.Count(got, "wrong") != 1 || !strings.Contains(got, "and 4 more like it") {
		t.Errorf("got\n%s", got)
	}
	r.Verbose = true
	if got := encodedAs(t, Text, r); strings.Count(got, "wrong") != len(r.Findings) {
		t.Errorf("with Verbose, got\n%s", got)
	}
}
