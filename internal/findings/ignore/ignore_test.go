package ignore

import (
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

const testRule = "unknown-field"

var testPolicy = rules.Policy{Rules: known}

// In each text, IGNORE stands for the directive, and the lines that it must
// cover are those with a "hit". Those with a "miss" must be left alone.
var coverage = map[string]string{
	"line.yaml":        "a: miss\nb: hit # IGNORE why\n  c: miss\n",
	"spaced.yaml":      "a: hit # kval-lint: ignore " + testRule + "\nb: miss\n",
	"block.yaml":       "a: miss\n# IGNORE\n\n# more\nb: hit\n  c: hit\n\n  d: hit\ne: miss\n",
	"list.yaml":        "a: miss\n# IGNORE\nhit:\n- hit\n- b: hit\n  c: hit\nd: miss\n",
	"item.yaml":        "a:\n- miss\n# IGNORE\n- b: hit\n  c: hit\n- miss\n",
	"document.yaml":    "a: miss\n---\n# IGNORE\napiVersion: hit\nkind: hit\n---\nkind: miss\n",
	"separator.yaml":   "a: miss\n# IGNORE\n---\nb: hit\nc: hit\n---\nd: miss\n",
	"file.yaml":        "# IGNORE\n\na: hit\n---\nb: hit\n",
	"says-file.yaml":   "a: hit\n# kval-lint:ignore-file " + testRule + "\n---\nb: hit\n",
	"quoted.yaml":      "a: 'miss # IGNORE'\nb: it's hit # IGNORE\n",
	"block-text.yaml":  "a: miss\n# IGNORE\nb: |\n  hit\n\n  hit\nc: miss\n",
	"inline-text.yaml": "patch: |\n  a: hit # IGNORE\n  b: miss\n",
	"crlf.yaml":        "\ufeffa: miss\r\n# IGNORE\r\nb:\r\n  c: hit\r\nd: miss\r\n",
	"template.yaml":    "a: miss\n{{- /* IGNORE */}}\n{{- if .Values.b }}\nb:\n{{ toYaml .Values.hit | indent 2 }}\n{{- end }}\nc: miss\n",
	"main.tf":          "a = \"miss # IGNORE\"\n// IGNORE\nset {\n  name = hit\n}\nb = miss\n",
}

func expand(text string) string { return strings.ReplaceAll(text, "IGNORE", marker+"ignore "+testRule) }

// onEveryLine applies a file's comments to one finding on each line.
func onEveryLine(file *source.File) (kept []model.Finding, ignored int) {
	var findings []model.Finding
	for line := range file.LineCount() {
		findings = append(findings, model.Finding{Rule: model.Documented(testRule), Span: file.LineSpan(line + 1)})
	}
	return Apply(findings, []*source.File{file}, nil, testPolicy)
}

func TestCoverage(t *testing.T) {
	for name, text := range coverage {
		kept, _ := onEveryLine(source.NewFile(name, []byte(expand(text))))
		left := ""
		for _, finding := range kept {
			left += finding.Span.Text() + "\n"
		}
		if strings.Contains(left, "hit") || strings.Count(left, "miss") != strings.Count(text, "miss") {
			t.Errorf("%s: these lines are not covered:\n%s", name, left)
		}
	}
}

func FuzzComments(f *testing.F) {
	for name, text := range coverage {
		f.Add(expand(text), strings.HasSuffix(name, ".tf"))
	}
	f.Fuzz(func(t *testing.T, text string, terraform bool) {
		name := "a.yaml"
		if terraform {
			name = "a.tf"
		}
		file := source.NewFile(name, []byte(text))
		covered := map[int]bool{}
		for _, c := range parse(file) {
			own := c.span.From().Line
			if !strings.HasPrefix(c.span.Text(), marker) || c.covers.first < 1 || c.covers.first > own || c.covers.last < own || c.covers.last > file.LineCount() {
				t.Fatalf("the comment %q on line %d covers %v of %d lines", c.span.Text(), own, c.covers, file.LineCount())
			}
			for _, name := range c.names {
				for line := c.covers.first; name.span.Text() == testRule && line <= c.covers.last; line++ {
					covered[line] = true
				}
			}
		}
		kept, _ := onEveryLine(file)
		left := 0
		for _, finding := range kept {
			if finding.Rule.ID == testRule {
				if left++; covered[finding.Span.From().Line] {
					t.Fatalf("the finding at %s is covered, but was kept", finding.Span)
				}
			}
		}
		if left != file.LineCount()-len(covered) {
			t.Fatalf("%d of %d lines are covered, but %d findings were kept", len(covered), file.LineCount(), left)
		}
	})
}

var known, _ = rules.NewSet() // the pages alone cannot clash
