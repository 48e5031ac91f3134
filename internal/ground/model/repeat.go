package model

import (
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// RepeatedKeys reports the keys of a document that overwrite earlier ones. Each
// finding's first note is at the earlier key.
func RepeatedKeys(doc *source.Document) []Finding {
	var findings []Finding
	repeats := doc.RepeatedKeys()
	atTop := func(key string) bool {
		return slices.ContainsFunc(repeats, func(r source.Repeat) bool { return slices.Equal(r.Path, source.Path{key}) })
	}
	// Two objects that have run together repeat every key, which is one fault.
	joined := atTop("apiVersion") && atTop("metadata")
	for _, repeat := range repeats {
		finding := Finding{
			Rule:    RuleDuplicateKey,
			Span:    repeat.Last,
			Message: fmt.Sprintf("duplicate key %q overwrites the earlier one", repeat.Path.Key()),
			Notes:   []source.Related{{Span: repeat.First, Message: "has the value that is lost"}},
		}
		if joined && len(repeat.Path) == 1 {
			if repeat.Path.Key() != "apiVersion" {
				continue
			}
			finding.Message = `duplicate key "apiVersion" starts a second object, so the one above is never applied`
			finding.Help = `put "---" between the two`
		}
		findings = append(findings, finding)
	}
	return findings
}
