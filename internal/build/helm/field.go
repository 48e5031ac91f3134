package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/layering"
	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// A Field is the key or value of a field in a trial's output. Its methods say how
// far values other than the trial's switches could change it.
type Field struct {
	trial *Trial
	m     *manifest
	path  source.Path
	part  source.Part
}

// Locate returns the line to edit.
func (f Field) Locate() source.Location { return f.m.Locate(f.path, f.part) }

func (f Field) keyWriters() []templates.Segment {
	return visible(f.m.writers(f.m.Document.Locate(f.path, source.Key).Span))
}

func (f Field) value() any { return source.Get[any](f.m.Data, f.path...) }

// Switches returns those of the trial that lead to the field, or to its scalar.
func (f Field) Switches() (switches Switches) {
	writers := f.keyWriters()
	if !source.IsCollection(f.value()) {
		writers = append(writers, visible(f.m.writers(f.m.content(f.path)))...)
	}
	for _, writer := range writers {
		switches, _ = switches.Join(f.trial.switchesTo(f.m.chart, writer.Guard))
	}
	return switches
}

// IsTheInstallers reports whether the field's value is one that the chart leaves
// blank, or a default that another value would replace.
func (f Field) IsTheInstallers() bool {
	r, value := f.m.render, f.value()
	if !f.isOfRightKind() && f.m.blame(f.path, source.Value).onValue {
		return true
	} else if source.IsCollection(value) && !source.IsEmpty(value) {
		return false
	}
	return slices.ContainsFunc(f.m.writers(f.m.content(f.path)), func(writer templates.Segment) bool {
		if writer.IsBlock() {
			return source.IsEmpty(value) && f.isOpenBlock(writer)
		}
		return r.writesBlank(writer) || isAction(writer) && f.isOfRightKind() && len(writer.Action.AllReads()) > 0
	})
}

func (f Field) isOfRightKind() bool { return f.m.fits(f.path, f.value()) }

// ReadsMisspelling reports whether the field is empty because its action asks for a
// key that the values spell a little otherwise, and that no template reads.
func (f Field) ReadsMisspelling() bool {
	r := f.m.render
	writers := f.m.writers(f.m.content(f.path))
	if !source.IsEmpty(f.value()) || len(writers) == 0 || writers[0].IsBlock() || len(ownReads(writers[0])) != 1 {
		return false
	}
	path := ownReads(writers[0])[0].Path
	match, isNear := suggest.Nearest(path.Key(), r.keysAt(path.Parent()))
	if _, isSet := r.writer(path); isSet || !isNear || r.Chart.owner(path).Absent || r.isLeftBlank(path) {
		return false
	}
	inTemplates, _ := r.Chart.owner(path).content.Mentions(match.Name)
	return inTemplates == 0
}

// ContinuesALoop reports whether the field's list item is indented to go on from the
// last round of a loop, and is in this list only because the loop had no rounds.
func (f Field) ContinuesALoop() bool {
	item := f.path.Parent()
	if len(item) < 2 || item.Key() != "" {
		return false
	}
	own := f.Locate().Span
	return slices.ContainsFunc(f.m.writers(f.m.content(item.Parent())), func(writer templates.Segment) bool {
		loop := spanOf(writer)
		if !writer.IsBlock() || !f.isOpenBlock(writer) || loop.File != own.File || loop.Start > own.Start {
			return false
		}
		first := itemStart.FindString(own.File.Text[loop.Start:own.Start])
		return first != "" && len(first) < own.From().Column-1
	})
}

var itemStart = regexp.MustCompile(`(?m)^ *- `)

// MayGain reports whether other values could add to the field's content.
func (f Field) MayGain() bool {
	return slices.ContainsFunc(f.m.writers(f.m.content(f.path)), f.mayWriteMore)
}

// HasFixedSurroundings reports whether the switches alone decide the rest of the
// object, but for names and labels.
func (f Field) HasFixedSurroundings() bool {
	if len(f.path) == 0 {
		return !f.MayGain()
	}
	for key := range f.m.Fields() {
		if key == "metadata" && f.path[0] != key {
			continue
		}
		if slices.ContainsFunc(f.m.writers(f.m.content(source.Path{key})), func(writer templates.Segment) bool {
			return f.mayWriteMore(writer) || !writer.IsBlock() && writer.Inline == writer.Action && len(ownReads(writer)) > 0
		}) {
			return false
		}
	}
	return true
}

func (f Field) mayWriteMore(writer templates.Segment) bool {
	if writer.IsBlock() {
		return writer.Inline == writer.Action && f.isOpenBlock(writer)
	}
	isText := strings.Contains(writer.Printed, ":") && (writer.Site.Calls(serialisers...) || writer.Site.Calls("tpl", "indent", "nindent"))
	return isAction(writer) && len(writer.Action.AllReads()) > 0 && isText || f.m.render.writesBlank(writer) && writer.Inline == writer.Action
}

// isOpenBlock reports whether a block tests something other than the trial's switches.
func (f Field) isOpenBlock(block templates.Segment) bool {
	if slices.ContainsFunc(f.keyWriters(), func(key templates.Segment) bool { return isWithin(key, block.Action) }) {
		return false
	}
	return block.Action.AsksCluster() || slices.ContainsFunc(append(pathsOf(block.Action.AllReads()), block.Action.Conditions()...), func(path source.Path) bool {
		return !slices.ContainsFunc(f.trial.Switches, func(one templates.Switch) bool { return f.m.render.isSameValue(path, one.Path) })
	})
}

// writesBlank reports whether an action printed an empty value as it is.
func (r *Render) writesBlank(writer templates.Segment) bool {
	text := strings.Trim(strings.TrimSpace(writer.Printed), `"'{}[]`)
	isBlank := text == "" || text == "null" || text == "map" || hole.MatchString(text)
	return isAction(writer) && !writer.IsBlock() && isBlank && (r.readsEmpty(writer) || writer.Action.AsksCluster())
}

func (r *Render) readsEmpty(writer templates.Segment) bool {
	return slices.ContainsFunc(append(pathsOf(writer.Action.AllReads()), writer.Action.Conditions()...), func(path source.Path) bool {
		value := r.value(path)
		return source.IsEmpty(value) || layering.WithFloats(value) == 0.0
	})
}
