package ignore_test

import (
	"strings"
	"testing"
	"text/template"

	"github.com/kval-lint/kval-lint/internal/findings/ignore"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func inserted(text string, edit model.Edit) string {
	return text[:edit.Span.Start] + edit.Text + text[edit.Span.Start:]
}

func TestWrittenComments(t *testing.T) {
	for _, test := range []struct {
		name, text string
		line       int
		want       string
	}{
		{"a.yaml", "a:\n  b: 1\n", 1, "a: # @\n  b: 1\n"},
		{"a.yaml", "a:\n  b: 1 # why\n", 2, "a:\n  # @\n  b: 1 # why\n"},
		{"a.yaml", "a:\n  - b: |\n      c\n      d\n", 4, "a:\n  # @\n  - b: |\n      c\n      d\n"},
		{"a.yaml", "z: 1\na: \"b\n  c\"\n", 2, "z: 1\n# @\na: \"b\n  c\"\n"},
		{"a.yaml", "z: 1\na: b\n  c\n", 2, "z: 1\n# @\na: b\n  c\n"},
		{"a.tf", "a {\n  b = 1\n}\n", 2, "a {\n  b = 1 # @\n}\n"},
		{"a.tf", "a {\n  b = <<EOT\nc: 1\nEOT\n}\n", 3, "a {\n  # @\n  b = <<EOT\nc: 1\nEOT\n}\n"},
		{"a.tf", "a {\n  b = <<EOT\nc: 1\nEOT\n}\n", 2, "a {\n  # @\n  b = <<EOT\nc: 1\nEOT\n}\n"},
		{"a.env", "A=1\nB=2\n", 2, "A=1\n# @\nB=2\n"},
		{"a.json", "{\n\"a\": 1\n}\n", 2, ""},
		{"a.yaml", "{\"a\": 1}\n{\"b\": 1}\n{\"c\": 1}\n", 3, ""},
	} {
		got := ""
		if edit, can := ignore.NewWriter(source.NewFile(test.name, []byte(test.text)), false).ForLine(model.RuleSyntax, test.line); can {
			got = strings.ReplaceAll(inserted(test.text, edit), "kval-lint:ignore syntax", "@")
		}
		if got != test.want {
			t.Errorf("line %d of %q gives %q, want %q", test.line, test.text, got, test.want)
		}
	}
}

func TestCommentsLeaveATemplatesOutputAsItIs(t *testing.T) {
	const text = `{{- if true }}
a: 1
b: {{ "x" -}}
  y
c: 2 # why
  {{- "d" }} # why
{{- end }}
e: {{ print
  "f"
  "g" }}
h: |
  i
  j # k
`
	run := func(text string) string {
		var out strings.Builder
		if err := template.Must(template.New("").Parse(text)).Execute(&out, nil); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	writer := ignore.NewWriter(source.NewFile("templates/a.yaml", []byte(text)), true)
	for line := range strings.Count(text, "\n") + 1 {
		edit, can := writer.ForFile(model.RuleSyntax)
		if line > 0 {
			edit, can = writer.ForLine(model.RuleSyntax, line)
		}
		if !can || run(inserted(text, edit)) != run(text) {
			t.Errorf("line %d gives %t and\n%s", line, can, inserted(text, edit))
		}
	}
}
