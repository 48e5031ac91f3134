// Package baseline remembers the findings that a repository already has, so
// that a run can report only the new ones.
package baseline

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

const version = 1

// A Baseline counts known findings by identity.
type Baseline map[Identity]int

type document struct {
	Version  int     `json:"version"`
	Findings []entry `json:"findings"`
}

type entry struct {
	Identity
	Count int `json:"count"`
}

// Of returns the baseline that holds the findings.
func Of(findings []model.Finding, identify func(model.Finding) Identity) Baseline {
	known := Baseline{}
	for _, finding := range findings {
		known[identify(finding)]++
	}
	return known
}

// Parse reads a baseline file.
func Parse(saved []byte) (Baseline, error) {
	var doc document
	file := source.NewFile("", saved)
	err := json.Unmarshal([]byte(file.Text), &doc)
	broken, isBroken := errors.AsType[*json.SyntaxError](err)
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isBroken && strings.Contains(file.Text, `"findings"`):
		return nil, fmt.Errorf("line %d is not valid JSON; mend it, or renew the file with --write-baseline", file.LineAt(int(broken.Offset)-1))
	case doc.Version != 0 && doc.Version != version:
		return nil, fmt.Errorf("it has version %d, and this kval-lint reads version %d", doc.Version, version)
	case isMistyped && mistyped.Field != "":
		return nil, fmt.Errorf("%s on line %d has the wrong type; mend it, or renew the file with --write-baseline", mistyped.Field, file.LineAt(int(mistyped.Offset)-1))
	case err != nil || doc.Version == 0 || slices.ContainsFunc(doc.Findings, func(e entry) bool { return e.Count < 1 }):
		// A JSON report has a version and findings too, but no counts.
		return nil, errors.New("it is not a kval-lint baseline; make one with --write-baseline")
	}
	known := Baseline{}
	for _, e := range doc.Findings {
		known[e.Identity] += e.Count
	}
	return known, nil
}

// Encode returns the baseline file. It is sorted and has no line numbers, so
// its diff shows only the findings that came and went.
func (b Baseline) Encode() ([]byte, error) {
	doc := document{Version: version, Findings: []entry{}}
	for identity, count := range b {
		doc.Findings = append(doc.Findings, entry{identity, count})
	}
	slices.SortFunc(doc.Findings, func(a, b entry) int { return a.compare(b.Identity) })
	return safetext.JSON(doc)
}
