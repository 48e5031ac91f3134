package prove

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// intents says which differences a batch of repairs means to make.
type intents struct {
	*bench
	repairs []*repair
	// owners holds the kinds whose objects pass settings on to units of their own,
	// where the effect is judged.
	owners map[string]bool
}

// digest matches what is computed from other objects, and so follows any change to
// them: a checksum that restarts pods, and the suffix that kustomize gives a name.
var digest = regexp.MustCompile(`^[0-9a-f]{32,}$|-[245-9bcdfghkmt]{10}$`)

func (in intents) intend(d difference) bool {
	was, wasText := d.was.(string)
	is, isText := d.is.(string)
	if wasText && isText && digest.MatchString(was) && digest.MatchString(is) && digest.ReplaceAllString(was, "") == digest.ReplaceAllString(is, "") {
		return true
	}
	meant := false
	for _, r := range in.repairs {
		if !in.means(r, d) {
			continue
		}
		meant = true
		if len(d.path) == 1 && (d.path.Key() == "kind" || d.path.Key() == "apiVersion") {
			r.retitles = true
		}
	}
	if meant || !wasText || !isText {
		return meant
	}
	inside := embedded(was, is)
	return in.holdsEditedText(d, was) || len(inside) > 0 && !slices.ContainsFunc(inside, func(d difference) bool { return !in.intend(d) })
}

func (in intents) means(r *repair, d difference) bool {
	from, to := r.intent.From, r.intent.To
	if r.intent.Effect == model.Rewrites {
		return in.spells(r, d)
	}
	if d.before == nil || d.after == nil {
		return false
	}
	passedOn := in.owners[d.after.Kind()]
	switch r.intent.Effect {
	case model.Revives:
		return d.renamesKey(from, to+unreadSuffix)
	case model.Retypes:
		return retypes(d, from) && (passedOn || r.isFor(d.path)) || restoresNumber(d, from)
	default:
		return d.renamesKey(from, to) && (passedOn || r.isFor(d.path.Parent().Child(from))) ||
			d.was == from && d.is == to && (passedOn || r.isFor(d.path))
	}
}

// isFor reports whether a field is one that the repair is for. Another that shares
// the text may need it as it is, and no schema may be at hand to say so. The last two
// keys stand for a field, since an object with a graver fault may not have been asked.
func (r *repair) isFor(path source.Path) bool {
	tail := func(path source.Path) source.Path {
		keys := slices.DeleteFunc(slices.Clone(path), func(step any) bool { _, isIndex := step.(int); return isIndex })
		return keys[max(len(keys)-2, 0):]
	}
	return len(r.fields) == 0 || slices.ContainsFunc(r.fields, func(field source.Path) bool { return slices.Equal(tail(field), tail(path)) })
}

// retypes reports whether a scalar went between a string and what its text is without quotes.
func retypes(d difference, text string) bool {
	if d.is != text && d.was != text {
		return false
	}
	bare := fmt.Sprint(unquoted(text))
	_, wasText := d.was.(string)
	_, isText := d.is.(string)
	return !wasText && fmt.Sprint(d.was) == bare || !isText && fmt.Sprint(d.is) == bare
}

// restoresNumber reports whether a string now holds a number as it is written, where
// it held it as it was read: the image web:1.1 has become web:1.10.
func restoresNumber(d difference, text string) bool {
	is, isText := d.is.(string)
	if !isText || !strings.Contains(is, text) {
		return false
	}
	readAs := func(number any) bool { return d.was == strings.ReplaceAll(is, text, fmt.Sprint(number)) }
	switch number := unquoted(text).(type) {
	case int64:
		return readAs(number) || readAs(float64(number)) // Helm reads every number as a float
	case float64:
		return readAs(number)
	}
	return false
}

func unquoted(text string) any {
	if documents := source.ParseYAML(source.NewFile("", []byte(text))); len(documents) > 0 {
		return documents[0].Data
	}
	return nil
}

// spells reports whether the edited text itself is what differs, and not something
// that is computed from it or switched by it.
func (in intents) spells(r *repair, d difference) bool {
	if d.went() {
		// What is gone cannot be traced, so it must have been in the text that is gone.
		var removed strings.Builder
		for _, edit := range r.Repair {
			removed.WriteString(edit.Span.Text())
		}
		if d.path.Key() != "" {
			return strings.Contains(removed.String(), d.path.Key())
		}
		all := true
		source.Walk(d.was, nil, func(_ source.Path, value any) {
			all = all && (source.IsCollection(value) || strings.Contains(removed.String(), fmt.Sprint(value)))
		})
		return all
	}
	touches := func(part source.Part) bool {
		at := d.after.Origin.Locate(d.path, part)
		if at.Trust != source.Exact || at.Span.IsZero() || at.Span.File.Path != r.path() {
			return false
		}
		return in.formerOffset(r.path(), at.Span.Start) <= r.End() && in.formerOffset(r.path(), at.Span.End) >= r.Start()
	}
	if d.came() {
		return touches(source.Key)
	}
	if source.IsEmpty(d.is) || !source.IsCollection(d.is) {
		return touches(source.Value)
	}
	// A map or list is located at its key, so its first entry stands for it.
	var first any = 0
	if fields, isMap := d.is.(map[string]any); isMap {
		first = slices.Min(slices.Collect(maps.Keys(fields)))
	}
	d.path = d.path.Child(first)
	return touches(source.Key)
}

// holdsEditedText reports whether a string is YAML that an edit lies in: inline
// values, a patch, or a file that a generator reads.
func (in intents) holdsEditedText(d difference, was string) bool {
	if !strings.Contains(was, ":") {
		return false
	}
	at := d.after.Origin.Locate(d.path, source.Value)
	return slices.ContainsFunc(in.repairs, func(r *repair) bool {
		if was == r.File().Text {
			return true
		}
		if at.Span.IsZero() || at.Span.File.Path != r.path() {
			return false
		}
		line := strings.TrimSpace(r.File().Line(r.File().LineAt(r.Start())))
		return in.owners[d.after.Kind()] || at.Trust == source.Exact && strings.Contains(was, line)
	})
}
