package report

import (
	"encoding/xml"
	"testing"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func TestJUnitCaseNamesAreDistinct(t *testing.T) {
	r := &Report{Files: []string{"clean.yaml", "other.yaml"}}
	for _, name := range []string{"a.yaml", "a.yaml", "b.yaml"} {
		at := source.NewFile(name, []byte("a: 1\n")).Span(0, 1)
		r.Findings = append(r.Findings, Finding{Finding: model.Finding{Rule: model.RuleSyntax, Span: at}})
	}
	written, err := junit(r)
	var doc junitReport
	if err != nil || xml.Unmarshal(written, &doc) != nil {
		t.Fatalf("got %s, %v", written, err)
	}
	names := map[string]bool{}
	for _, suite := range doc.Suites {
		for _, test := range suite.Cases {
			names[test.Name] = true
		}
	}
	if len(names) != 5 {
		t.Errorf("five cases have the names %v", names)
	}
}
