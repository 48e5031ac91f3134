package objects_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/analyzers/wanttest"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func TestAnOutsideAnalyzer(t *testing.T) { wanttest.Run(t, "testdata/*.txtar", pods) }

const (
	chartFile = "apiVersion: v2\nname: web\nversion: 1.0.0\n"
	podHead   = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n    - name: web\n      image: "
)

func onlyFinding(t *testing.T, texts map[string]string) model.Finding {
	t.Helper()
	result, err := engine.Run(t.Context(), engine.Options{FS: fixture.FilesOf(texts), Analyzers: []*analysis.Analyzer{pods}})
	if err != nil || len(result.Findings) != 1 {
		t.Fatalf("got %v, %v", result, err)
	}
	return result.Findings[0]
}

func notesOn(finding model.Finding, file string) bool {
	return slices.ContainsFunc(finding.Notes, func(note source.Related) bool {
		return !note.Span.IsZero() && strings.HasSuffix(note.Span.File.Path, file)
	})
}

func TestAFindingKeepsItsTrace(t *testing.T) {
	finding := onlyFinding(t, map[string]string{"Chart.yaml": chartFile, "values.yaml": "image: web:latest\n", "templates/pod.yaml": podHead + "{{ .Values.image }}"})
	if finding.Span.File.Path != "values.yaml" || !notesOn(finding, "templates/pod.yaml") {
		t.Errorf("got %+v", finding)
	}
}

func TestOnlyExactTextIsFixed(t *testing.T) {
	exact := onlyFinding(t, map[string]string{"pod.yaml": podHead + "web:latest"})
	computed := onlyFinding(t, map[string]string{"Chart.yaml": chartFile, "values.yaml": "image: web\n", "templates/pod.yaml": podHead + `{{ printf "%s:latest" .Values.image }}`})
	if len(exact.Edits) != 1 || len(computed.Edits) != 0 {
		t.Errorf("the edits are %v and %v", exact.Edits, computed.Edits)
	}
}

func TestAFindingInAPackagedChartMovesToTheUsersLine(t *testing.T) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	var errs []error
	for name, text := range map[string]string{"web/Chart.yaml": chartFile, "web/templates/pod.yaml": podHead + "web:latest"} {
		err := archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(text)), Mode: 0o644})
		_, writeErr := archive.Write([]byte(text))
		errs = append(errs, err, writeErr)
	}
	if err := errors.Join(append(errs, archive.Close(), zipped.Close())...); err != nil {
		t.Fatal(err)
	}
	finding := onlyFinding(t, map[string]string{"Chart.yaml": strings.Replace(chartFile, "web", "site", 1), "charts/web-1.0.0.tgz": packed.String()})
	if finding.Span.File.Path != "Chart.yaml" || !notesOn(finding, "templates/pod.yaml") || len(finding.Edits) > 0 {
		t.Errorf("got %+v", finding)
	}
}

func TestAnAnalyzerWhoseRulesAreOffDoesNotRun(t *testing.T) {
	for _, on := range []*objects.Rule{nil, noAccount} {
		ran := false
		analyzer := objects.Declare(&analysis.Analyzer{Name: "costly", Doc: "note that it ran", Run: func(*analysis.Pass) (any, error) {
			ran = true
			return nil, nil
		}}, latestTag, noAccount)
		_, err := engine.Run(t.Context(), engine.Options{
			FS: fixture.FilesOf(map[string]string{"pod.yaml": podHead + "web"}), Analyzers: []*analysis.Analyzer{analyzer},
			Enabled: func(rule *model.Rule) bool { return rule == on },
		})
		if err != nil || ran != (on != nil) {
			t.Errorf("with %v on, it ran: %t, %v", on, ran, err)
		}
	}
}
