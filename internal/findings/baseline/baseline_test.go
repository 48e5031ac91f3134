package baseline_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/findings/baseline"
	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var levels = rules.Set{
	"field-type": {Level: model.Error}, "invalid-value": {Level: model.Error}, "missing-field": {Level: model.Error},
	"unknown-field": {Level: model.Error}, "unknown-kind": {Level: model.Error},
	"missing-schema": {Level: model.Note}, "lowered": {Level: model.Warning},
}

// A fault is a finding on the first place where testdata/app.yaml has some text.
type fault struct{ text, rule, message string }

// reworded holds the faults of testdata/released.json, which the first release
// wrote, with no message left as it was.
var reworded = []fault{
	{"replicas", "field-type", `"replicas" takes a number`},
	{"name: web\n          image", "missing-field", "a container needs an image"},
	{"imagePullPolicy", "invalid-value", `write "Always"`},
	{"limit:", "unknown-field", `resources has no "limit"`},
	{"request:", "unknown-field", `resources has no "request"`},
	{"DB_PASSWORD", "field-type", "quote this number"},
	{"bogus", "unknown-field", "a Secret has no such field"},
	{"user:", "invalid-value", "this is not base64"},
	{"kind: Widget", "missing-schema", "nothing defines Widget"},
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// app returns testdata/app.yaml, after a prefix.
func app(t *testing.T, prefix string) *source.File {
	t.Helper()
	return source.NewFile("app.yaml", append([]byte(prefix), read(t, "app.yaml")...))
}

func released(t *testing.T) baseline.Baseline {
	t.Helper()
	known, err := baseline.Parse(read(t, "released.json"))
	if err != nil {
		t.Fatal(err)
	}
	return known
}

func findingsIn(file *source.File, faults []fault) (findings []model.Finding) {
	for _, f := range faults {
		at := strings.Index(file.Text, f.text)
		findings = append(findings, model.Finding{Rule: &model.Rule{ID: f.rule}, Message: f.message, Span: file.Span(at, at+1)})
	}
	return findings
}

func messages(findings []model.Finding) (all []string) {
	for _, finding := range findings {
		all = append(all, finding.Message)
	}
	return all
}

func TestReleasedBaselineCoversRewordedFindings(t *testing.T) {
	for _, concealed := range []bool{false, true} {
		file := app(t, "# Every line moves.\n")
		findings := findingsIn(file, reworded)
		if concealed {
			for i := range findings {
				findings[i].Hidden = []source.Span{file.Span(0, len(file.Text))}
			}
		}
		fresh, unmatched := released(t).Subtract(findings, levels)
		if len(fresh) > 0 || len(unmatched) > 0 {
			t.Errorf("concealed %t: %q are new, and %v unmatched", concealed, messages(fresh), unmatched)
		}
	}
}

func TestFurtherFaultIsNew(t *testing.T) {
	file := app(t, "")
	for _, further := range []fault{
		{"resources", "unknown-field", `resources has no "claim"`},
		{"replicas", "invalid-value", "too many"},
		{"selector", "field-type", `"selector" takes a map`},
		{"name: login", "unknown-field", "a Secret has no such field, again"},
	} {
		// It comes first, so that order alone would give it the entry.
		fresh, _ := released(t).Subtract(findingsIn(file, append([]fault{further}, reworded...)), levels)
		if got := messages(fresh); !slices.Equal(got, []string{further.message}) {
			t.Errorf("with %q, %q are new", further.message, got)
		}
	}
}

// Here the baseline's other faults have been repaired, so every entry is free.
func TestWhatAFreeEntryCovers(t *testing.T) {
	file := app(t, "")
	for name, test := range map[string]struct {
		fault
		known bool
	}{
		"another suggestion":          {fault{"limit:", "unknown-field", `unknown field "limit" in resources; did you mean "claims"?`}, true},
		"another rule, same message":  {fault{"replicas", "invalid-value", `replicas must be an integer, but "3" is a string`}, true},
		"a lower rule":                {fault{"replicas", "lowered", "this would fail if it were applied"}, true},
		"a line no longer concealed":  {fault{"selector", "unknown-field", `unknown field "bogus" in Secret`}, true},
		"another missing field":       {fault{"name: web\n          image", "missing-field", `missing required field "name" in an item of containers`}, false},
		"another rule of its level":   {fault{"replicas", "invalid-value", "too many"}, false},
		"an error in place of a note": {fault{"kind: Widget", "unknown-kind", "there is no Widget"}, false},
		"another line":                {fault{"selector", "field-type", `replicas must be an integer, but "3" is a string`}, false},
		"another secret line":         {fault{"name: login", "invalid-value", "the name is too long"}, false},
		"a line that holds no secret": {fault{"selector", "field-type", "quote this number"}, false},
	} {
		if fresh, _ := released(t).Subtract(findingsIn(file, []fault{test.fault}), levels); (len(fresh) == 0) != test.known {
			t.Errorf("%s: known is %t", name, !test.known)
		}
	}
}

func TestRetiredRuleIsCoveredByItsSuccessor(t *testing.T) {
	file := app(t, "")
	known := baseline.Of(findingsIn(file, []fault{{"replicas", "retired", "old words"}}), baseline.Identify)
	if fresh, _ := known.Subtract(findingsIn(file, reworded[:2]), levels); !slices.Equal(messages(fresh), []string{reworded[1].message}) {
		t.Errorf("%q are new", messages(fresh))
	}
}

func TestSubtractEqualAllowsNoRewording(t *testing.T) {
	findings := findingsIn(app(t, ""), reworded)
	if fresh := released(t).SubtractEqual(findings); len(fresh) != len(findings) {
		t.Errorf("only %q are new", messages(fresh))
	}
	if fresh := baseline.Of(findings, baseline.Identify).SubtractEqual(findings); len(fresh) > 0 {
		t.Errorf("%q are new to their own baseline", messages(fresh))
	}
}

func TestReleasedFileIsWrittenBackUnchanged(t *testing.T) {
	if encoded, err := released(t).Encode(); err != nil || string(encoded) != string(read(t, "released.json")) {
		t.Errorf("got %s, %v", encoded, err)
	}
}

func TestConcealedLineGetsNoHash(t *testing.T) {
	finding := findingsIn(app(t, ""), []fault{{"user:", "invalid-value", "no"}})[0]
	if hash := baseline.Identify(finding).LineHash; hash != "" {
		t.Errorf("guesses could be tested against %s", hash)
	}
}
