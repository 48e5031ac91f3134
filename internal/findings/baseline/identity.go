package baseline

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// An Identity tells a finding from others in a way that survives moved and
// re-indented lines.
type Identity struct {
	Path    string `json:"path"`
	Rule    string `json:"rule"`
	Message string `json:"message"`
	// LineHash stands for the line's text. It is empty for a line that may hold
	// a secret, since guesses could be tested against it.
	LineHash string `json:"lineHash,omitempty"`
}

// longLine is the length past which a line is taken for minified text, where an
// edit to any other field would change the finding's line.
const longLine = 1000

// Identify returns a finding's identity.
func Identify(finding model.Finding) Identity {
	file := finding.Span.File
	identity := Identity{Path: file.Path, Rule: finding.Rule.ID, Message: finding.Message}
	if !finding.HidesLine() {
		identity.LineHash = lineHash(finding.Span)
	}
	// JSON cannot hold other bytes, and the identity must survive being saved.
	identity.Path, identity.Message = strings.ToValidUTF8(identity.Path, "\uFFFD"), strings.ToValidUTF8(identity.Message, "\uFFFD")
	return identity
}

func lineText(at source.Span) string {
	text := at.File.Line(at.File.LineAt(at.Start))
	if len(text) > longLine {
		text, _, _ = strings.Cut(at.Text(), "\n")
	}
	return strings.TrimSpace(text)
}

func lineHash(at source.Span) string { return digest(lineText(at))[:16] }

// Fingerprint condenses the identity of the nth finding that has it.
func (i Identity) Fingerprint(nth int) string {
	return digest(fmt.Sprintf("%q %q %q %q %d", i.Path, i.Rule, i.Message, i.LineHash, nth))[:32]
}

func (i Identity) compare(other Identity) int {
	return cmp.Or(strings.Compare(i.Path, other.Path), strings.Compare(i.Rule, other.Rule),
		strings.Compare(i.Message, other.Message), strings.Compare(i.LineHash, other.LineHash))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
