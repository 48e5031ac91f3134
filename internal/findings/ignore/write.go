package ignore

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Writer words ignore comments for one file. Each is read back before it is
// offered, and leaves what the file means as it was.
type Writer struct {
	file   *source.File
	syntax syntax
	lines  []line
}

// A syntax is a way to write comments.
type syntax int

const (
	// noComments is for JSON, and for files that are data as they stand.
	noComments syntax = iota
	// wholeLines is for files in which # starts a comment only at the start of a line.
	wholeLines
	yamlSyntax
	terraformSyntax
	templateSyntax
)

// NewWriter returns a writer for a file, which may be a Go template.
func NewWriter(file *source.File, isTemplate bool) Writer {
	w := Writer{file: file, lines: scan(file)}
	switch ext := strings.ToLower(path.Ext(file.Path)); {
	case isTemplate:
		w.syntax = templateSyntax
	case ext == ".tf" || ext == ".tofu":
		w.syntax = terraformSyntax
	case ext == ".env" || ext == ".tfvars":
		w.syntax = wholeLines
	case ext == ".yaml" || ext == ".yml" || path.Base(file.Path) == "Kustomization":
		w.syntax = yamlSyntax
	}
	return w
}

// ForLine returns the comment that hides a rule on a line, and on as few others as can be.
func (w Writer) ForLine(rule *model.Rule, number int) (model.Edit, bool) {
	text, head := marker+"ignore "+rule.ID, number
	// A comment inside a string or an action would be part of it.
	for head > 1 && (w.isInAction(w.file.LineStart(head)) || w.syntax != templateSyntax && w.lines[head-1].inString) {
		head--
	}
	return w.firstThatHides(rule, number, append(w.atEnd(text, number), w.above(text, head)))
}

// ForFile returns the comment that hides a rule in the whole file.
func (w Writer) ForFile(rule *model.Rule) (model.Edit, bool) {
	return w.firstThatHides(rule, w.file.LineCount(), []model.Edit{w.above(marker+"ignore-file "+rule.ID, 1)})
}

// atEnd returns the comment for the end of a line, if one can stand there.
func (w Writer) atEnd(text string, number int) []model.Edit {
	l, span := w.lines[number-1], w.file.LineSpan(number)
	end := w.file.Span(span.End, span.End)
	opensHeredoc := number < len(w.lines) && w.lines[number].inString
	switch {
	case l.comment >= 0 || l.code == "":
	case w.syntax == templateSyntax && !w.isInAction(span.End):
		// It trims the space before it, and what the line's last action did.
		return []model.Edit{{Span: end, Text: " " + templateCommentOf(text, true, strings.HasSuffix(l.code, "-}}"))}}
	case l.inString:
	case w.syntax == terraformSyntax && !opensHeredoc, w.syntax == yamlSyntax && !strings.Contains(l.code, "-}}"):
		return []model.Edit{{Span: end, Text: " # " + text}}
	}
	return nil
}

// above returns the comment for a line of its own.
func (w Writer) above(text string, number int) model.Edit {
	l, start := w.lines[number-1], w.file.LineStart(number)
	comment := "# " + text
	if w.syntax == templateSyntax {
		// It takes the place of the line's start, and trims all up to where that now is.
		comment = templateCommentOf(text, strings.HasPrefix(l.code, "{{- "), l.text != "")
	}
	return model.Edit{Span: w.file.Span(start, start), Text: l.text[:l.indent] + comment + "\n"}
}

func templateCommentOf(text string, trimsBefore, trimsAfter bool) string {
	opening, closing := "{{/* ", " */}}"
	if trimsBefore {
		opening = "{{- /* "
	}
	if trimsAfter {
		closing = " */ -}}"
	}
	return opening + text + closing
}

func (w Writer) isInAction(offset int) bool {
	before := w.file.Text[:offset]
	return w.syntax == templateSyntax && strings.LastIndex(before, "{{") > strings.LastIndex(before, "}}")
}

// firstThatHides tries insertions, none of which comes after the line.
func (w Writer) firstThatHides(rule *model.Rule, number int, edits []model.Edit) (model.Edit, bool) {
	for _, edit := range edits {
		edited := source.NewFile(w.file.Path, []byte(w.file.Text[:edit.Span.Start]+edit.Text+w.file.Text[edit.Span.Start:]))
		moved := edited.LineSpan(number + strings.Count(edit.Text, "\n"))
		if _, hidden := filter([]model.Finding{{Rule: rule, Span: moved}}, parse(edited)); hidden > 0 && w.meansTheSame(edited) {
			return edit, true
		}
	}
	return model.Edit{}, false
}

func (w Writer) meansTheSame(edited *source.File) bool {
	if w.syntax != yamlSyntax {
		return w.syntax != noComments
	}
	return slices.EqualFunc(source.Parse(w.file), source.Parse(edited), func(before, after *source.Document) bool {
		return reflect.DeepEqual(before.Data, after.Data)
	})
}
