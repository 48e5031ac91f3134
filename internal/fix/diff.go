package fix

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/kval-lint/kval-lint/internal/safetext"
	"github.com/kval-lint/kval-lint/internal/source"
)

// Diff returns the change as a unified diff that applies at the repository root.
// It leaves out the hunks that would show a line with a secret, and says if it did.
func (c *Change) Diff() (text string, withheld bool) {
	before, _ := encodingOf(c.Before).NewDecoder().Bytes(c.Before) // bad input is replaced, not refused
	after, _ := encodingOf(c.After).NewDecoder().Bytes(c.After)
	repaired := source.NewFile(c.Path, c.After)
	var shown strings.Builder
	// Every line of a hunk's body starts with a sign, so only its header starts with @.
	for _, hunk := range strings.Split(string(diff.Diff("", before, "", after)), "\n@@ ")[1:] {
		var old, now lineRun
		_, err := fmt.Sscanf(hunk, "-%d,%d +%d,%d", &old.first, &old.count, &now.first, &now.count)
		if err != nil || old.concealedIn(c.original) || now.concealedIn(repaired) {
			withheld = true
			continue
		}
		for line := range strings.SplitSeq("@@ "+strings.TrimSuffix(hunk, "\n"), "\n") {
			// A patch applies to a CRLF file only if it keeps the carriage returns.
			content := strings.TrimSuffix(line, "\r")
			shown.WriteString(safetext.Line(content) + line[len(content):] + "\n")
		}
	}
	if shown.Len() == 0 {
		return "", withheld
	}
	return fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n%s", safetext.Line(c.Path), shown.String()), withheld
}

type lineRun struct{ first, count int }

func (r lineRun) concealedIn(file *source.File) bool {
	for line := r.first; line < r.first+r.count; line++ {
		if file.Concealed(line) {
			return true
		}
	}
	return false
}
