package baseline

import (
	"regexp"
	"strings"

	"github.com/kval-lint/kval-lint/internal/findings/rules"
)

var (
	quotation = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"`)
	word      = regexp.MustCompile(`[\pL\pN]+`)
)

// A wording is an identity with its message taken apart. No release's own words
// are looked for: a message only tells apart the findings of one place.
type wording struct {
	Identity
	// sentence is the message without what it quotes, and subject the first thing quoted.
	sentence, subject string
	words             map[string]bool
}

func wordingOf(identity Identity) wording {
	w := wording{Identity: identity, sentence: quotation.ReplaceAllString(identity.Message, `""`), words: map[string]bool{}}
	if quoted := quotation.FindStringSubmatch(identity.Message); quoted != nil && word.MatchString(quoted[1]) {
		w.subject = quoted[1]
	}
	for _, each := range word.FindAllString(identity.Message, -1) {
		w.words[each] = true
	}
	return w
}

// mayBe reports whether an entry may be a finding as another release put it. The
// entry has the hash of the finding's line, or has none.
func (w wording) mayBe(found wording, line string, set rules.Set) bool {
	switch {
	case w.Message == found.Message:
		return true
	case w.Rule != found.Rule && !maySucceed(found.Rule, w.Rule, set):
		return false
	case w.sentence == found.sentence && w.subject != found.subject && found.subject != "":
		return false // nothing was reworded: it is said of something else
	case w.LineHash == "":
		// With no line to go by, the entry must at least be about the same thing.
		return found.LineHash == "" && (strings.Contains(found.Message, w.subject) || strings.Contains(line, w.subject))
	}
	return true
}

// maySucceed reports whether a rule may have taken over another's findings. A
// note that something was not checked must never excuse the error found there later.
func maySucceed(present, former string, set rules.Set) bool {
	rule, exists := set[former]
	return !exists || set[present] != nil && set[present].Level < rule.Level
}

// likeness ranks the pairs that mayBe allows: by message, line and rule, and then
// by the share of words in common.
func (w wording) likeness(found wording) float64 {
	shared := 0
	for each := range w.words {
		if found.words[each] {
			shared++
		}
	}
	likeness := float64(shared) / float64(len(w.words)+len(found.words)-shared+1)
	for weight, holds := range []bool{w.subject != "" && strings.Contains(found.Message, w.subject), w.Rule == found.Rule, w.LineHash != "", w.Message == found.Message} {
		if holds {
			likeness += float64(int(1) << weight)
		}
	}
	return likeness
}
