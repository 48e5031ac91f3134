package appset

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A filler puts one row into templates. Each string is a template of its own.
type filler struct {
	*expander
	row row
	// data is the row as Go templates get it, once one has been run.
	data map[string]any
	// failed is set once a template has, and guessed once one has left a placeholder.
	failed, guessed bool
	// quiet keeps what the row lacks out of Unfilled.
	quiet bool
}

func (e *expander) filler(r row) *filler { return &filler{expander: e, row: r} }

func hasActions(value any) (has bool) {
	source.Walk(value, nil, func(path source.Path, inner any) {
		text, _ := inner.(string)
		has = has || strings.Contains(text, "{{") || strings.Contains(path.Key(), "{{")
	})
	return has
}

// fill returns a field with the row filled in. path is where the field lies.
func (f *filler) fill(field deploy.Field, path source.Path) deploy.Field {
	if !hasActions(field.Value) {
		return field
	}
	if items := field.Items(); len(items) > 0 {
		for i, item := range items {
			items[i] = f.fill(item, path.Child(i))
		}
		return field.ListOf(items...)
	}
	if field.Map() == nil {
		return f.fillText(field, path)
	}
	entries := map[string]deploy.Field{}
	for _, key := range field.Keys() {
		entry := field.Get(key)
		written := deploy.Field{Value: key, Origin: source.OriginFunc(func(source.Path, source.Part) source.Location { return entry.KeyAt() })}
		entries[f.fill(written, path).Text()] = f.fill(entry, path.Child(key))
	}
	return field.MapOf(entries)
}

// fillText leads to the parameter where the text is just that, and else to the template.
func (f *filler) fillText(template deploy.Field, path source.Path) deploy.Field {
	run := f.replaceTags
	if f.GoTemplate {
		run = f.execute
	}
	text, used := run(template, path)
	f.Fills = f.Fills || len(used) > 0
	isWhole, label := len(used) == 1 && used[0].Text() == text && !isUnknown(text), f.row.label
	return deploy.Field{Value: text, Origin: source.OriginFunc(func(_ source.Path, part source.Part) source.Location {
		written := template.Origin.Locate(nil, part)
		switch {
		case part == source.Key || text == template.Text():
			return written
		case isWhole:
			given := used[0].At().AtMost(source.Derived)
			given.Via = slices.Concat([]source.Related{{Span: written.Span, Message: "uses it in the template"}}, given.Via)
			return given
		case len(used) > 0:
			written.Via = append(slices.Clip(written.Via), gives(label))
		}
		return written.AtMost(source.Derived)
	})}
}

var tag = regexp.MustCompile(`(?s)\{\{(.*?)\}\}`)

// replaceTags is the dialect without Go templates. A tag that names no parameter stays.
func (f *filler) replaceTags(template deploy.Field, path source.Path) (text string, used []deploy.Field) {
	return tag.ReplaceAllStringFunc(template.Text(), func(written string) string {
		name := strings.TrimSpace(written[2 : len(written)-2])
		value, found := lookUp(f.row.params, f.row.open, name)
		if !found {
			f.lacks(name, template, path)
			return written
		}
		used, f.guessed = append(used, value), f.guessed || isUnknown(value.Value)
		return value.Text()
	}), used
}

func (f *filler) lacks(name string, template deploy.Field, path source.Path) {
	if !f.quiet && !f.row.uncertain && !f.set.Unsure {
		at := source.OriginFunc(func(source.Path, source.Part) source.Location {
			return within(template, strings.Index(template.Text(), name))
		})
		f.Unfilled = append(f.Unfilled, Unfilled{Name: name, Parameters: flatten(f.row.params).Keys(), Path: path, At: at})
	}
}

// within locates the line of a text that holds an offset.
func within(text deploy.Field, offset int) source.Location {
	location := text.At()
	if offset >= 0 && strings.Contains(text.Text(), "\n") && !location.Span.IsZero() {
		file := source.Embed(text.Text(), location.Span)
		location.Span = file.LineSpan(file.LineAt(offset))
	}
	return location
}
