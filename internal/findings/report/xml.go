package report

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
)

type checkstyleReport struct {
	XMLName xml.Name         `xml:"checkstyle"`
	Version string           `xml:"version,attr"`
	Files   []checkstyleFile `xml:"file"`
}

type checkstyleFile struct {
	Name   string            `xml:"name,attr"`
	Errors []checkstyleError `xml:"error"`
}

type checkstyleError struct {
	Line     int    `xml:"line,attr"`
	Column   int    `xml:"column,attr"`
	Severity string `xml:"severity,attr"`
	Message  string `xml:"message,attr"`
	Source   string `xml:"source,attr"`
}

var checkstyleSeverities = []string{model.Note: "info", model.Warning: "warning", model.Error: "error"}

func checkstyle(r *Report) ([]byte, error) {
	doc, byFile := checkstyleReport{Version: "5.0"}, r.byFile()
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		file := checkstyleFile{Name: safetext.Line(path)}
		for _, f := range byFile[path] {
			from := f.Span.From()
			file.Errors = append(file.Errors, checkstyleError{from.Line, from.Column, checkstyleSeverities[f.Level], safetext.Line(f.Message), f.Rule.ID})
		}
		doc.Files = append(doc.Files, file)
	}
	return encodeXML(doc)
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuite struct {
	junitTotals
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	ClassName string        `xml:"classname,attr"`
	Failure   *junitOutcome `xml:"failure"`
	Skipped   *junitOutcome `xml:"skipped"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// junit writes a suite for each file and a case for each finding. Only those
// that fail the run are failures, so that the report agrees with the exit status.
func junit(r *Report) ([]byte, error) {
	doc, byFile := junitReport{junitTotals: junitTotals{Name: toolName}}, r.byFile()
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		suite := r.junitSuite(safetext.Line(path), byFile[path])
		doc.Suites = append(doc.Suites, suite)
		doc.Tests, doc.Failures, doc.Skipped = doc.Tests+suite.Tests, doc.Failures+suite.Failures, doc.Skipped+suite.Skipped
	}
	return encodeXML(doc)
}

func (r *Report) junitSuite(name string, findings []Finding) junitSuite {
	suite := junitSuite{junitTotals: junitTotals{Name: name, Tests: max(len(findings), 1)}}
	if len(findings) == 0 {
		suite.Cases = []junitCase{{Name: "no findings in " + name, ClassName: name}}
	}
	seen := map[string]int{}
	for _, f := range findings {
		from, message := f.Span.From(), safetext.Line(f.Message)
		// GitLab shows only the first of the cases that share a name, in whichever class.
		test := junitCase{Name: fmt.Sprintf("%s at %s:%d:%d", f.Rule.ID, name, from.Line, from.Column), ClassName: name}
		if seen[test.Name]++; seen[test.Name] > 1 {
			test.Name += fmt.Sprintf(" (%d)", seen[test.Name])
		}
		lines := append([]string{fmt.Sprintf("%s: %s: %s", place(f.Span, fromRoot), f.Level, message)}, f.details(fromRoot)...)
		if r.fails(f) {
			test.Failure = &junitOutcome{Message: message, Type: f.Level.String(), Text: strings.Join(lines, "\n")}
			suite.Failures++
		} else {
			test.Skipped = &junitOutcome{Message: f.Level.String() + ": " + message}
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, test)
	}
	return suite
}

// byFile groups the findings by path. Files without any are there too.
func (r *Report) byFile() map[string][]Finding {
	groups := map[string][]Finding{}
	for _, path := range r.Files {
		groups[path] = nil
	}
	for _, f := range r.Findings {
		groups[f.path()] = append(groups[f.path()], f)
	}
	return groups
}

func encodeXML(doc any) ([]byte, error) {
	body, err := xml.MarshalIndent(doc, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, body), err
}
