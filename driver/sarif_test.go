package driver_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

type sarifRun struct {
	Tool struct {
		Driver struct {
			Rules []struct {
				ID   string
				Help struct{ Markdown string }
			}
		}
	}
	AutomationDetails any
	ColumnKind        string
	Results           []sarifResult
}

type sarifResult struct {
	RuleID, Level               string
	RuleIndex                   int
	Message                     struct{ Text string }
	Locations, RelatedLocations []sarifLocation
	PartialFingerprints         map[string]string
	Fixes                       []struct {
		ArtifactChanges []struct {
			ArtifactLocation struct{ URI string }
			Replacements     []struct {
				DeletedRegion   sarifRegion
				InsertedContent struct{ Text string }
			}
		}
	}
}

type sarifLocation struct {
	ID               int
	PhysicalLocation struct {
		ArtifactLocation struct{ URI string }
		Region           sarifRegion
	}
}

type sarifRegion struct{ StartLine, StartColumn, EndLine, EndColumn int }

func (l sarifLocation) String() string {
	return fmt.Sprint(l.PhysicalLocation.ArtifactLocation.URI, " ", l.PhysicalLocation.Region)
}

func sarifOf(t *testing.T, dir string) sarifRun {
	t.Helper()
	var log struct{ Runs []sarifRun }
	remotetest.Must(t, json.Unmarshal([]byte(kvalLint(t, dir, "--format", "sarif").stdout), &log))
	return log.Runs[0]
}

// chartFiles has a fault in a values file, after letters of several bytes.
var chartFiles = map[string]string{
	".git/HEAD":            "",
	"my chart/Chart.yaml":  "apiVersion: v2\nname: web\nversion: 1.0.0\n",
	"my chart/values.yaml": "image: {name: é😀, policy: always}\n",
	"my chart/templates/pod.yaml": `apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: web
      image: {{ .Values.image.name }}
      imagePullPolicy: {{ .Values.image.policy }}
`,
}

func TestSARIFResult(t *testing.T) {
	t.Parallel()
	run := sarifOf(t, filepath.Join(repositoryOf(t, chartFiles), "my chart"))
	if run.AutomationDetails != nil || run.ColumnKind != "unicodeCodePoints" || len(run.Results) != 1 {
		t.Fatalf("want one result, columns in code points and no category, got %+v", run)
	}
	result := run.Results[0]
	if rule := run.Tool.Driver.Rules[result.RuleIndex]; rule.ID != result.RuleID || !strings.Contains(rule.Help.Markdown, "## Bad") {
		t.Errorf("the rule of %s is %+v", result.RuleID, rule)
	}
	wantText(t, fmt.Sprint(result.Locations), "[my%20chart/values.yaml {1 27 1 33}]")
	wantText(t, fmt.Sprint(result.Fixes), "[{[{{my%20chart/values.yaml} [{{1 27 1 33} {Always}}]}]}]")
	wantText(t, fmt.Sprint(result.RelatedLocations), "[my%20chart/templates/pod.yaml {8 ")
	// GitHub shows a related location only if the message links to it.
	wantText(t, result.Message.Text, fmt.Sprintf("\n[my chart/templates/pod.yaml:8](%d) ", result.RelatedLocations[0].ID))
}

func TestFingerprintsSurviveMovedLines(t *testing.T) {
	t.Parallel()
	const object = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  name: b\n  lables: {}\n"
	fingerprints := func(text string) []string {
		found := map[string]bool{}
		for _, result := range sarifOf(t, repositoryOf(t, map[string]string{"a.yaml": text})).Results {
			found[fmt.Sprint(result.PartialFingerprints)] = true
		}
		return slices.Sorted(maps.Keys(found))
	}
	twice := object + "---\n" + object + "---\nkind: Pod\napiVersion: v1\nspec: [\n"
	before := fingerprints(twice)
	if len(before) != 5 {
		t.Fatalf("want five distinct fingerprints, got %v", before)
	}
	moved := strings.NewReplacer("\n  ", "\r\n\r\n    ", "\n", "\r\n").Replace("# A comment.\n\n" + twice)
	if after := fingerprints(moved); !slices.Equal(before, after) {
		t.Errorf("the fingerprints went from %v to %v", before, after)
	}
}

func TestSARIFLeavesSuppressedFindingsOut(t *testing.T) {
	t.Parallel()
	const object = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nbogus: 1"
	dir := repositoryOf(t, map[string]string{"known.yaml": object})
	kvalLint(t, dir, "--write-baseline", "known.json")
	remotetest.WriteFiles(t, dir, map[string]string{
		"ignored.yaml": object + " # kval-lint:ignore unknown-field", "disabled.yaml": object, "excluded.yaml": object, "lowered.yaml": object,
		".kval-lint.yaml": `version: 1
baseline: known.json
exclude: [excluded.yaml]
overrides:
  - {paths: [disabled.yaml], disable: [unknown-field]}
  - {paths: [lowered.yaml], severity: {unknown-field: note}}
`,
	})
	if got := sarifOf(t, dir).Results; len(got) != 1 || got[0].Level != "note" || got[0].Locations[0].String() != "lowered.yaml {4 1 4 6}" {
		t.Errorf("got %+v", got)
	}
}
