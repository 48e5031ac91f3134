package change

import (
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A hunk is a run of a file's lines that the change put in the place of others.
// Either may be empty.
type hunk struct {
	removed, added []string
	// oldLine and newLine are the numbers of the first of each.
	oldLine, newLine int
	file             *source.File
}

func hunksBetween(before, after string) (hunks []hunk) {
	olds, news := strings.Split(before, "\n"), strings.Split(after, "\n")
	// The matcher is slow on long files, of which most is the same.
	start := 0
	for len(olds) > 0 && len(news) > 0 && olds[0] == news[0] {
		olds, news, start = olds[1:], news[1:], start+1
	}
	for len(olds) > 0 && len(news) > 0 && olds[len(olds)-1] == news[len(news)-1] {
		olds, news = olds[:len(olds)-1], news[:len(news)-1]
	}
	for _, run := range difflib.NewMatcher(olds, news).GetOpCodes() {
		if run.Tag != 'e' {
			hunks = append(hunks, hunk{removed: olds[run.I1:run.I2], added: news[run.J1:run.J2], oldLine: start + run.I1 + 1, newLine: start + run.J1 + 1})
		}
	}
	return hunks
}

// Lines returns the lines in which two texts differ, each after "- " or "+ ".
func Lines(before, after string) (lines []string) {
	for _, h := range hunksBetween(before, after) {
		for _, line := range h.removed {
			lines = append(lines, "- "+line)
		}
		for _, line := range h.added {
			lines = append(lines, "+ "+line)
		}
	}
	return lines
}

// hunksIn returns none for a file that is gone, and one for a new file.
func (c *Comparison) hunksIn(name string) []hunk {
	return c.hunks.Get(name, func() []hunk {
		after, err := c.head.File(name)
		if err != nil || !c.differs(name) {
			return nil
		}
		hunks := []hunk{{added: strings.Split(after.Text, "\n"), oldLine: 1, newLine: 1}}
		if before, err := c.base.File(name); err == nil {
			hunks = hunksBetween(before.Text, after.Text)
		}
		for i := range hunks {
			hunks[i].file = after
		}
		return hunks
	})
}

// at returns the hunk's nth line, or its last. Where lines were only removed, that
// is the one before the gap.
func (h hunk) at(n int) source.Span {
	line := max(h.newLine+min(n, len(h.added)-1), 1)
	for line > 1 && strings.TrimSpace(h.file.Line(line)) == "" {
		line--
	}
	return h.file.LineSpan(line)
}

// isEdited reports whether a span of the head starts on a line that the base lacks.
func (c *Comparison) isEdited(span source.Span) bool {
	if span.IsZero() || span.File.External {
		return false
	}
	line := span.From().Line
	for _, h := range c.hunksIn(span.File.Path) {
		if h.newLine <= line && line < h.newLine+len(h.added) {
			return true
		}
	}
	return false
}

// successor returns what took the place of a span of the base, if its line is gone
// from a file that is still there.
func (c *Comparison) successor(span source.Span) (source.Span, bool) {
	if span.IsZero() || span.File.External {
		return source.Span{}, false
	}
	line := span.From().Line
	for _, h := range c.hunksIn(span.File.Path) {
		if h.oldLine <= line && line < h.oldLine+len(h.removed) {
			return h.at(line - h.oldLine), true
		}
	}
	return source.Span{}, false
}

// survivor returns where a line of the base that the change leaves alone is now.
func (c *Comparison) survivor(span source.Span) (source.Span, bool) {
	if span.IsZero() || span.File.External {
		return source.Span{}, false
	}
	file, err := c.head.File(span.File.Path)
	if err != nil {
		return source.Span{}, false
	}
	line := span.From().Line
	for _, h := range c.hunksIn(file.Path) {
		if h.oldLine <= span.From().Line {
			line += len(h.added) - len(h.removed)
		}
	}
	return file.LineSpan(line), true
}
