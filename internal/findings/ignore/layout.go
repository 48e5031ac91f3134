package ignore

import (
	"regexp"
	"strings"
)

var (
	// controlAction matches a template line that writes nothing itself.
	controlAction = regexp.MustCompile(`^\{\{-?\s*(?:if|else|with|range|end|\$\w+\s*:?=)[^}]*\}\}$`)
	objectStart   = regexp.MustCompile(`^(?:apiVersion|kind):`)
)

// A layout says which lines a comment covers. Its indexes are 0-based.
type layout struct {
	lines []line
	// heads holds, for each line, the first line from there on that starts a
	// block, or len(lines).
	heads []int
	// ends remembers where each block ends, as many comments may be above one.
	ends map[int]int
	// top is the first line that is not blank or a comment, and topBreak the last
	// blank line before it, or -1.
	top, topBreak int
}

func newLayout(lines []line) *layout {
	l := &layout{lines: lines, heads: make([]int, len(lines)+1), ends: map[int]int{}, topBreak: -1}
	l.heads[len(lines)] = len(lines)
	for i := len(lines) - 1; i >= 0; i-- {
		if l.heads[i] = i; lines[i].code == "" || controlAction.MatchString(lines[i].code) {
			l.heads[i] = l.heads[i+1]
		}
	}
	for ; l.top < len(lines) && lines[l.top].code == ""; l.top++ {
		if lines[l.top].comment < 0 {
			l.topBreak = l.top
		}
	}
	return l
}

// coveredBy returns the lines that the comment on a line covers.
func (l *layout) coveredBy(at int, saysFile bool) lineRange {
	headsFile := at < l.topBreak || at < l.top && l.top < len(l.lines) && l.separates(l.top)
	switch head := l.heads[at]; {
	case saysFile && !l.lines[at].inString, headsFile:
		return lineRange{1, len(l.lines)}
	case l.lines[at].code != "" || head == len(l.lines):
		return lineRange{at + 1, at + 1}
	default:
		if _, known := l.ends[head]; !known {
			l.ends[head] = l.blockEnd(head)
		}
		return lineRange{at + 1, l.ends[head] + 1}
	}
}

func (l *layout) separates(at int) bool { return strings.HasPrefix(l.lines[at].text, "---") }

// blockEnd returns the last line of the block that a line starts.
func (l *layout) blockEnd(head int) int {
	first, end := l.lines[head], head
	wholeDocument := l.separates(head) || first.indent == 0 && objectStart.MatchString(first.code) && l.startsDocument(head)
	// A key's list may stand at the key's own indentation.
	takesItems := strings.HasSuffix(first.code, ":") && !isItem(first.code)
	for i := head + 1; i < len(l.lines) && !l.separates(i); i++ {
		switch next := l.lines[i]; {
		case wholeDocument, next.inString && !first.inString:
		case next.code == "", controlAction.MatchString(next.code):
			continue
		case next.indent > first.indent, takesItems && next.indent == first.indent && isItem(next.code):
		case takesItems && strings.HasPrefix(next.code, "{{") && strings.Contains(next.code, "indent "):
			// The action indents what it writes, wherever it stands itself.
		default:
			return end
		}
		end = i
	}
	return end
}

func (l *layout) startsDocument(at int) bool {
	for at > 0 && l.heads[at-1] != at-1 {
		at--
	}
	return at == 0 || l.separates(at-1)
}

func isItem(code string) bool { return code == "-" || strings.HasPrefix(code, "- ") }
