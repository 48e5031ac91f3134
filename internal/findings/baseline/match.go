package baseline

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// mostTwins bounds the equal findings that a new one points to.
const mostTwins = 5

// Subtract returns the findings that the baseline does not hold, and the part of
// the baseline that no finding matched. Another release may have written the
// baseline, so an entry that no finding equals goes to the one most like it.
func (b Baseline) Subtract(findings []model.Finding, set rules.Set) (fresh []model.Finding, unmatched Baseline) {
	if len(b) == 0 {
		return findings, nil
	}
	m := b.matchEqual(findings)
	m.matchAlike(set)
	return m.fresh(), m.left
}

// SubtractEqual is Subtract for a baseline that this run has made, where other
// words mean another fault.
func (b Baseline) SubtractEqual(findings []model.Finding) []model.Finding {
	return b.matchEqual(findings).fresh()
}

// A matching gives each entry of a baseline to at most one finding.
type matching struct {
	findings   []model.Finding
	identities []Identity
	covered    []bool
	left       Baseline
}

func (b Baseline) matchEqual(findings []model.Finding) *matching {
	m := &matching{findings: findings, covered: make([]bool, len(findings)), left: maps.Clone(b)}
	for i, finding := range findings {
		m.identities = append(m.identities, Identify(finding))
		m.give(m.identities[i], i)
	}
	return m
}

func (m *matching) give(known Identity, finding int) {
	if m.covered[finding] || m.left[known] == 0 {
		return
	}
	m.covered[finding] = true
	if m.left[known]--; m.left[known] == 0 {
		delete(m.left, known)
	}
}

// A place is a line of a file, or with no hash all its lines that may hold a secret.
type place struct{ path, lineHash string }

// A pair is an entry that may stand for the findings that have one identity and line.
type pair struct {
	known    Identity
	findings []int
	likeness float64
}

// matchAlike takes the best pairs first, so that of two findings on a line the
// one that stays new is the one that no entry resembles.
func (m *matching) matchAlike(set rules.Set) {
	entries := map[place][]wording{}
	for known := range m.left {
		at := place{known.Path, known.LineHash}
		entries[at] = append(entries[at], wordingOf(known))
	}
	// A line that is concealed now may have had a hash then, so it is worked out
	// here for every line. It is only compared, and never leaves this function.
	type line struct {
		Identity
		hash string
	}
	equal := map[line][]int{}
	for i, identity := range m.identities {
		if !m.covered[i] {
			key := line{identity, lineHash(m.findings[i].Span)}
			equal[key] = append(equal[key], i)
		}
	}
	var pairs []pair
	for key, findings := range equal {
		candidates := slices.Concat(entries[place{key.Path, key.hash}], entries[place{key.Path, ""}])
		if len(candidates) == 0 {
			continue
		}
		found, text := wordingOf(key.Identity), lineText(m.findings[findings[0]].Span)
		for _, known := range candidates {
			if known.mayBe(found, text, set) {
				pairs = append(pairs, pair{known.Identity, findings, known.likeness(found)})
			}
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), cmp.Compare(a.findings[0], b.findings[0]), a.known.compare(b.known))
	})
	for _, pair := range pairs {
		for _, finding := range pair.findings {
			m.give(pair.known, finding)
		}
	}
}

func (m *matching) fresh() (fresh []model.Finding) {
	twins := map[Identity][]source.Related{}
	for i, finding := range m.findings {
		identity := m.identities[i]
		if !m.covered[i] {
			finding.Notes = append(slices.Clip(finding.Notes), twins[identity]...)
			fresh = append(fresh, finding)
		} else if len(twins[identity]) < mostTwins {
			twins[identity] = append(twins[identity], source.Related{Span: finding.Span, Message: "has the same fault and is taken for the known one, but may be the new one"})
		}
	}
	return fresh
}
