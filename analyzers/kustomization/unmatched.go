package kustomization

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/explain"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var ruleNoMatch = model.ForAuthors("kustomize-no-match")

// unmatched reports the patch targets, images and replacement targets that select nothing.
func unmatched(b *kustomize.Build) []model.Finding {
	var found []model.Finding
	for _, s := range b.Outcomes {
		for _, finding := range idleParts(b, s) {
			if !s.Scope.IsComponent || neverMatches(b, s.Scope, finding.Span) {
				found = append(found, finding)
			}
		}
	}
	return found
}

func idleParts(b *kustomize.Build, s *ledger.Outcome) []model.Finding {
	switch {
	case s.Dropped: // its failure is reported
	case s.Blind: // a missing input might have supplied a match
	case len(s.Candidates) == 0: // its resources are commented out, and it waits to be filled in
	case b.IsSubstituted() && meetsPlaceholder(s): // it may match once variables are replaced
	case s.Patch != nil && s.Patch.Target != nil:
		return unmatchedTarget(s)
	case s.Field == "replacements":
		return unmatchedReplacement(s)
	case len(s.Effects) == 1 && s.Effects[0].Field == "images":
		return unmatchedImage(b, s)
	}
	return nil
}

// neverMatches reports whether a Component's entry is idle in every root that
// uses it. One that is offered to many builds need not apply to each.
func neverMatches(b *kustomize.Build, component *steps.Scope, at source.Span) bool {
	if component.Via == nil || component.Via.Requested {
		return false
	}
	for matched := range kustomize.InEachUser(b, component, matchedIn) {
		if matched[at] {
			return false
		}
	}
	return true
}

// matches holds the Components' entries that select something in a root, or may.
type matches map[source.Span]bool

func matchedIn(b *kustomize.Build) matches {
	matched := matches{}
	for _, s := range b.Outcomes {
		if !s.Scope.IsComponent {
			continue
		}
		idle := idleParts(b, s)
		for _, selector := range selectors(s) {
			at := selector.At().Span
			matched[at] = matched[at] || !slices.ContainsFunc(idle, func(f model.Finding) bool { return f.Span == at })
		}
	}
	return matched
}

// selectors returns the parts of a step at which idleParts reports.
func selectors(s *ledger.Outcome) []steps.Entry {
	switch {
	case s.Patch != nil:
		return []steps.Entry{s.Child("target")}
	case len(s.Effects) == 1:
		return []steps.Entry{s.Effects[0].Child("name")}
	}
	var all []steps.Entry
	for _, target := range s.Child("targets").Items() {
		all = append(all, target.Child("select"))
	}
	return all
}

func meetsPlaceholder(s *ledger.Outcome) bool {
	return strings.Contains(steps.Encode(s.Value), "${") ||
		slices.ContainsFunc(s.Candidates, func(it *ledger.Item) bool { return strings.Contains(it.ID().Name+it.ID().Namespace, "${") })
}

func unmatchedTarget(s *ledger.Outcome) []model.Finding {
	target := s.Patch.Target
	selects := slices.ContainsFunc(s.Targets, func(it *ledger.Item) bool {
		return it.Renamed || ledger.HasMetadata(target, it.Source().Data) ||
			mayBeRelabelledBefore(it, s) && (it.Built == nil || ledger.HasMetadata(target, it.Built.Data))
	})
	// A patch for a whole kind is a policy where it is shared between builds.
	if selects || isAnyName(target.Name) && (s.Requested || s.Scope.IsComponent) {
		return nil
	}
	finding := s.Child("target").Finding(ruleNoMatch, "the patch has no effect: its target, %s, matches nothing", describeSelector(target))
	return []model.Finding{explain.Unselected(finding, s, "the target", target)}
}

// isAnyName reports a target's name that says no more than leaving it out.
func isAnyName(pattern string) bool {
	return slices.Contains([]string{"", ".*", ".+"}, strings.Trim(pattern, "^$()"))
}

// mayBeRelabelledBefore reports whether an earlier step than s can have changed
// the item's labels or annotations.
func mayBeRelabelledBefore(it *ledger.Item, s *ledger.Outcome) bool {
	return slices.ContainsFunc(it.TouchesBefore(s), func(t ledger.Touch) bool {
		return t.Outcome != it.Touches[0].Outcome && !slices.Contains([]string{"namespace", "namePrefix", "nameSuffix", "images", "replicas"}, t.Field)
	})
}

func unmatchedReplacement(s *ledger.Outcome) []model.Finding {
	var findings []model.Finding
	for _, target := range s.Child("targets").Items() {
		selector := steps.Decode[*types.Selector](target.Child("select").Value)
		if selector == nil || isAnyName(selector.Name) {
			continue
		}
		selected := ledger.Replaces(&types.TargetSelector{Select: selector})
		if !slices.ContainsFunc(s.Candidates, func(it *ledger.Item) bool { return it.Renamed || selected(it) }) {
			finding := target.Child("select").Finding(ruleNoMatch, "the replacement's target, %s, matches nothing", describeSelector(selector))
			findings = append(findings, explain.Unselected(finding, s, "the target", selector))
		}
	}
	return findings
}

func describeSelector(selector *types.Selector) string {
	text := ledger.Describe(selector.ResId)
	if selector.LabelSelector != "" {
		text += fmt.Sprintf(" with labels %q", selector.LabelSelector)
	}
	if selector.AnnotationSelector != "" {
		text += fmt.Sprintf(" with annotations %q", selector.AnnotationSelector)
	}
	return text
}
