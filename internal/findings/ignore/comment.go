package ignore

import (
	"regexp"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// marker is in every ignore comment.
const marker = "kval-lint:"

var (
	// directive matches a comment from its opening: # for YAML, {{/* for
	// templates, and // or /* for Terraform.
	directive = regexp.MustCompile(`^(?:#+|\{\{-? ?/\*|//|/\*)[ \t]*(` + marker + ` ?ignore(-file)?)(?:[ \t]+(\w[\w-]*(?:,[ \t]*\w[\w-]*)*)|$|[^\w-])`)
	ruleName  = regexp.MustCompile(`[\w-]+`)
)

// A comment is one ignore comment.
type comment struct {
	span   source.Span
	names  []name
	covers lineRange
	// inString marks one in a block scalar, a heredoc or a string of several
	// lines. Findings can point into a patch or values held there, so it still
	// hides them; but it may as well be a script's text, so it is never unused.
	inString bool
}

// A name is one rule that a comment names.
type name struct {
	span source.Span
	used bool
}

// A lineRange is inclusive and 1-based.
type lineRange struct{ first, last int }

// parse finds a file's ignore comments. It works on lines and indentation, since
// templates and broken files have no syntax tree.
func parse(file *source.File) (comments []comment) {
	if !strings.Contains(file.Text, marker) {
		return nil
	}
	layout := newLayout(scan(file))
	for i, l := range layout.lines {
		if l.comment < 0 {
			continue
		}
		match := directive.FindStringSubmatchIndex(l.text[l.comment:])
		if match == nil {
			continue
		}
		offset := file.LineStart(i+1) + l.comment
		c := comment{span: file.Span(offset+match[2], offset+match[3]), inString: l.inString}
		c.covers = layout.coveredBy(i, match[4] >= 0)
		if match[6] >= 0 {
			list := offset + match[6]
			for _, at := range ruleName.FindAllStringIndex(file.Text[list:offset+match[7]], -1) {
				c.names = append(c.names, name{span: file.Span(list+at[0], list+at[1])})
			}
		}
		comments = append(comments, c)
	}
	return comments
}
