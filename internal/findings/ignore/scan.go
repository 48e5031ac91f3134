package ignore

import (
	"path"
	"regexp"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A line is one line of a file, split into code and comment.
type line struct {
	text string
	// code is the text before any comment, without the white space around it.
	code string
	// comment is the offset where a comment opens, or -1.
	comment int
	indent  int
	// inString is set when the line starts inside a string.
	inString bool
}

var (
	blockHeader   = regexp.MustCompile(`(?:^|: +|- +)(?:[&!]\S* +)*[|>][-+0-9]{0,2}$`)
	heredocHeader = regexp.MustCompile(`<<-?([\w-]+)$`)
	// Go allows no other spacing before a template's comment.
	templateComment = regexp.MustCompile(`^\{\{(?:- )?/\*`)
)

// A scanner follows strings from line to line.
type scanner struct {
	terraform bool
	// quote is the character that closes the open string, or 0.
	quote byte
	// heredoc is the word that closes the open heredoc.
	heredoc string
	// blockIndent is the least indentation of the open block scalar's lines, or 0.
	// The scalar's first line settles it.
	blockIndent  int
	blockSettled bool
}

func scan(file *source.File) []line {
	s := scanner{terraform: path.Ext(file.Path) == ".tf" || path.Ext(file.Path) == ".tofu"}
	lines := make([]line, 0, file.LineCount())
	for text := range strings.SplitSeq(file.Text, "\n") {
		lines = append(lines, s.next(text))
	}
	return lines
}

func (s *scanner) next(text string) line {
	l := line{text: text, indent: len(text) - len(strings.TrimLeft(text, " \t"))}
	if strings.HasPrefix(text, "---") && !s.terraform {
		*s = scanner{}
	}
	inBlock := s.continuesBlock(l)
	l.inString = inBlock || s.quote != 0
	var open byte
	l.comment, open = s.findComment(text, s.quote)
	if l.code = strings.TrimSpace(text); l.comment >= 0 {
		l.code = strings.TrimSpace(text[:l.comment])
	}
	switch {
	case inBlock:
	case s.terraform:
		if header := heredocHeader.FindStringSubmatch(l.code); header != nil {
			s.heredoc = header[1]
		}
	case open == 0 && blockHeader.MatchString(l.code):
		s.quote, s.blockIndent, s.blockSettled = 0, parentIndent(l)+1, false
	default:
		s.quote = open
	}
	return l
}

// parentIndent returns the column of the key or dash that a block scalar hangs from.
func parentIndent(header line) int {
	if !strings.Contains(header.code, ": ") {
		return header.indent
	}
	return header.indent + len(header.code) - len(strings.TrimLeft(header.code, "- "))
}

func (s *scanner) continuesBlock(l line) bool {
	trimmed := strings.TrimSpace(l.text)
	switch {
	case s.heredoc != "":
		if trimmed == s.heredoc {
			s.heredoc = ""
		}
		return true
	case s.blockIndent == 0:
		return false
	case trimmed == "":
		return true
	case strings.HasPrefix(trimmed, "{{"):
		// An action's own indentation says nothing of what it writes.
		return !templateComment.MatchString(trimmed) || l.indent >= s.blockIndent
	case l.indent < s.blockIndent:
		s.blockIndent = 0
		return false
	case !s.blockSettled:
		s.blockIndent, s.blockSettled = l.indent, true
	}
	return true
}

// findComment returns where a line's comment opens, or -1, and the quote that is
// open at that point. It starts inside quote, unless that is 0.
func (s *scanner) findComment(text string, quote byte) (at int, open byte) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == '"' && c == '\\', quote == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case s.opensComment(text, i):
			return i, 0
		case c == '"' && s.terraform, (c == '"' || c == '\'') && !s.terraform && startsScalar(text[:i]):
			quote = c
		}
	}
	return -1, quote
}

func (s *scanner) opensComment(text string, i int) bool {
	if s.terraform {
		return text[i] == '#' || strings.HasPrefix(text[i:], "//") || strings.HasPrefix(text[i:], "/*")
	}
	return text[i] == '#' && (i == 0 || text[i-1] == ' ' || text[i-1] == '\t') || text[i] == '{' && templateComment.MatchString(text[i:])
}

// startsScalar reports whether a quote after some text opens a YAML string, as
// opposed to being part of a plain one such as it's.
func startsScalar(before string) bool {
	trimmed := strings.TrimRight(before, " \t")
	if trimmed == "" || strings.HasSuffix(trimmed, `":`) {
		return true
	}
	last := trimmed[len(trimmed)-1:]
	if len(trimmed) == len(before) {
		return strings.ContainsAny(last, "[{,")
	}
	word := trimmed[strings.LastIndexAny(trimmed, " \t")+1:]
	return strings.ContainsAny(last, ":[{,") || word == "-" || word[0] == '&' || word[0] == '!'
}
