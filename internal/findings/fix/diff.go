package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A diffLine is one line of a hunk's body, with its sign.
type diffLine struct {
	text string
	// before and after are the numbers that the line has, or would have, in each file.
	before, after int
	// unterminated is set for a last line without a newline.
	unterminated bool
}

func (l diffLine) inBefore() bool { return l.text[0] != '+' }
func (l diffLine) inAfter() bool  { return l.text[0] != '-' }
func (l diffLine) changed() bool  { return l.text[0] != ' ' }

// inert keeps a final carriage return, without which no patch applies to a CRLF file.
func (l diffLine) inert() string {
	content := strings.TrimSuffix(l.text, "\r")
	return safetext.Line(content) + l.text[len(content):]
}

// hiddenLines are the lines that findings say hold a secret. They go by their text,
// since repairs move and indent them.
type hiddenLines map[fileLine]bool

type fileLine struct{ path, text string }

func (h hiddenLines) add(findings []model.Finding) {
	for _, finding := range findings {
		for _, span := range finding.Hidden {
			for line := span.File.LineAt(span.Start); line <= span.File.LineAt(span.End); line++ {
				if text := strings.TrimSpace(span.File.Line(line)); text != "" {
					h[fileLine{span.File.Path, text}] = true
				}
			}
		}
	}
}

// Diff returns the change as a unified diff that applies at the repository root.
// Lines that may hold a secret are left out; withheld says if one of them changed.
func (c *Change) Diff() (text string, withheld bool) {
	before, _ := encodingOf(c.Before).NewDecoder().Bytes(c.Before) // bad input is replaced, not refused
	after, _ := encodingOf(c.After).NewDecoder().Bytes(c.After)
	original, repaired := source.NewFile(c.Path, c.Before), source.NewFile(c.Path, c.After)
	concealed := func(l diffLine) bool {
		return l.inBefore() && secret.InLine(original, l.before) || l.inAfter() && secret.InLine(repaired, l.after) ||
			c.hidden[fileLine{c.Path, strings.TrimSpace(l.text[1:])}]
	}
	var shown strings.Builder
	// Every line of a hunk's body starts with a sign, so only its header starts with @.
	for _, hunk := range strings.Split(string(diff.Diff("", before, "", after)), "\n@@ ")[1:] {
		var run []diffLine
		for _, step := range steps(hunk) {
			// Context that had to be spelt out would keep the patch from applying.
			if !slices.ContainsFunc(step, concealed) && (step[0].changed() || step[0].inert() == step[0].text) {
				run = append(run, step...)
				continue
			}
			writeHunk(&shown, run)
			run, withheld = nil, withheld || step[0].changed()
		}
		writeHunk(&shown, run)
	}
	if shown.Len() == 0 {
		return "", withheld
	}
	return fmt.Sprintf("--- %s\n+++ %s\n%s", headerName("a/"+c.Path), headerName("b/"+c.Path), shown.String()), withheld
}

// headerName writes a path as git does: patch ends a bare one at its first space.
func headerName(path string) string {
	if path == safetext.Line(path) && !strings.ContainsAny(path, " \t\"\\") {
		return path
	}
	var quoted strings.Builder
	for _, b := range []byte(path) {
		if b < ' ' || b > '~' || strings.ContainsRune(`"\#`, rune(b)) {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return `"` + quoted.String() + `"`
}

// steps splits a hunk into the parts that are shown or left out whole: a line of
// context, or neighbouring changed lines.
func steps(hunk string) (all [][]diffLine) {
	header, body, _ := strings.Cut(strings.TrimSuffix(hunk, "\n"), "\n")
	var next diffLine
	_, _ = fmt.Sscanf(header, "-%d,%d +%d", &next.before, new(int), &next.after) // package diff wrote it
	for next.text = range strings.SplitSeq(body, "\n") {
		last := len(all) - 1
		switch {
		case next.text[0] == '\\':
			all[last][len(all[last])-1].unterminated = true
			continue
		case last >= 0 && next.changed() && all[last][0].changed():
			all[last] = append(all[last], next)
		default:
			all = append(all, []diffLine{next})
		}
		if next.inBefore() {
			next.before++
		}
		if next.inAfter() {
			next.after++
		}
	}
	return all
}

func writeHunk(out *strings.Builder, lines []diffLine) {
	if !slices.ContainsFunc(lines, diffLine.changed) {
		return
	}
	count := func(in func(diffLine) bool) int { return len(lines) - len(slices.DeleteFunc(slices.Clone(lines), in)) }
	fmt.Fprintf(out, "@@ -%d,%d +%d,%d @@\n", lines[0].before, count(diffLine.inBefore), lines[0].after, count(diffLine.inAfter))
	for _, line := range lines {
		out.WriteString(line.inert() + "\n")
		if line.unterminated {
			out.WriteString("\\ No newline at end of file\n")
		}
	}
}
