// Package ignore applies kval-lint:ignore comments to findings, and reports the
// comments that hide nothing.
package ignore

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var ruleUnused = model.Documented("unused-ignore")

// neverUnused holds, besides this package's own rule, those that come and go with
// the cache and the paths: a comment that is idle here may be needed on the next run.
var neverUnused = []string{ruleUnused.ID, model.RuleMissingInput.ID, model.RuleMissingSchema.ID}

// Apply returns the findings that no comment covers, in no particular order,
// and the number of the others. It adds a finding for each comment in a checked
// file that names no rule, or an enabled one that it does not hide. In the files
// that were checked only in part, a comment may hide what a whole check would find.
func Apply(findings []model.Finding, checked []*source.File, inPart map[string]bool, policy rules.Policy) (kept []model.Finding, ignored int) {
	byPath := map[string][]model.Finding{}
	for _, finding := range findings {
		byPath[finding.Span.File.Path] = append(byPath[finding.Span.File.Path], finding)
	}
	apply := func(file *source.File, reportUnused bool) {
		comments := parse(file)
		left, hidden := filter(byPath[file.Path], comments)
		kept, ignored = append(kept, left...), ignored+hidden
		if _, enabled := policy.Level(ruleUnused, file.Path); reportUnused && enabled {
			left, hidden = filter(unused(comments, inPart[file.Path], policy), comments)
			kept, ignored = append(kept, left...), ignored+hidden
		}
		delete(byPath, file.Path)
	}
	for _, file := range checked {
		if strings.Contains(file.Text, marker) {
			apply(file, true)
		}
	}
	for _, finding := range findings {
		if file := finding.Span.File; byPath[file.Path] != nil {
			apply(file, false)
		}
	}
	return kept, ignored
}

// filter drops the findings of one file that a comment covers, and marks the
// names that did so. Each name costs a search, however much it covers.
func filter(findings []model.Finding, comments []comment) (kept []model.Finding, hidden int) {
	if len(comments) == 0 {
		return findings, 0
	}
	line := func(f model.Finding) int { return f.Span.File.LineAt(f.Span.Start) }
	slices.SortStableFunc(findings, func(a, b model.Finding) int {
		return cmp.Or(strings.Compare(a.Rule.ID, b.Rule.ID), cmp.Compare(a.Span.Start, b.Span.Start))
	})
	firstFrom := func(rule string, from int) int {
		return sort.Search(len(findings), func(i int) bool {
			return findings[i].Rule.ID > rule || findings[i].Rule.ID == rule && line(findings[i]) >= from
		})
	}
	// The running sum of changes is the number of names that cover a finding.
	changes := make([]int, len(findings)+1)
	for _, c := range comments {
		for i, name := range c.names {
			if first, end := firstFrom(name.span.Text(), c.covers.first), firstFrom(name.span.Text(), c.covers.last+1); first < end {
				c.names[i].used = true
				changes[first]++
				changes[end]--
			}
		}
	}
	covering := 0
	for i, finding := range findings {
		if covering += changes[i]; covering == 0 {
			kept = append(kept, finding)
		}
	}
	return kept, len(findings) - len(kept)
}

func unused(comments []comment, inPart bool, policy rules.Policy) (findings []model.Finding) {
	report := func(span source.Span, message, help string) {
		finding := model.Finding{Rule: ruleUnused, Span: span, Message: message, Help: help}
		// No unit's gate sees this finding, and only one could tell if a value before the comment is secret.
		if line := span.File.LineSpan(span.File.LineAt(span.Start)); !directive.MatchString(line.Text()) {
			finding.Hidden = []source.Span{line}
		}
		findings = append(findings, finding)
	}
	for _, c := range comments {
		if c.inString {
			continue
		}
		if len(c.names) == 0 {
			report(c.span, "this ignore comment names no rule, so it hides nothing", "write it as kval-lint:ignore RULE[,RULE] reason")
		}
		for _, name := range c.names {
			id := name.span.Text()
			if name.used || slices.Contains(neverUnused, id) {
				continue
			}
			if err := policy.Rules.Check(id); err != nil {
				report(name.span, "this ignore comment names an "+err.Error(), "")
			} else if _, enabled := policy.Level(policy.Rules[id], c.span.File.Path); enabled && !inPart && !policy.Rules[id].IsOfChange() {
				report(name.span, fmt.Sprintf("this ignore comment hides no finding of rule %q", id), "remove it, or move it to the line of the finding")
			}
		}
	}
	return findings
}
