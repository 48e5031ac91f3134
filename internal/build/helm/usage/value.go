package usage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A value is everything that an expression may be. Each of its members is a
// *ref, a *box or a string, which may have gaps.
type value []any

// gap stands for the part of a string that is not known.
const gap = "\x00"

// opaque is a value that holds nothing of the chart's values, or only parts
// that already count as read.
var opaque = value{gap}

// maxStrings bounds the strings that one value lists before it is just opaque.
const maxStrings = 32

// A ref is the value at one path. There is one ref for each path.
type ref struct {
	path  source.Path
	below map[any]*ref
}

func (r *ref) at(path ...any) *ref {
	for _, step := range path {
		if r.below[step] == nil {
			if r.below == nil {
				r.below = map[any]*ref{}
			}
			r.below[step] = &ref{path: r.path.Child(step)}
		}
		r = r.below[step]
	}
	return r
}

// A box is a map or list that a template makes, or the "." that Helm starts it with.
type box struct {
	fields map[string]value
	// rest is what lies under the keys or indexes that are not known.
	rest value
	// merged are the maps or lists whose contents it also has.
	merged value
	// born orders boxes and variables by age. It is 0 for the boxes that all
	// templates share.
	born int
}

func union(values ...value) value {
	var all value
	texts := 0
	for _, v := range values {
		for _, member := range v {
			if _, isText := member.(string); isText {
				if texts++; texts > maxStrings {
					member = gap
				}
			}
			if !slices.Contains(all, member) {
				all = append(all, member)
			}
		}
	}
	return all
}

// flat returns the members of a value and of all that is merged into them.
func (v value) flat() value {
	all := slices.Clone(v)
	for i := 0; i < len(all); i++ {
		if b, isBox := all[i].(*box); isBox && len(b.merged) > 0 {
			all = union(all, b.merged)
		}
	}
	return all
}

// contents returns what a box holds itself, in a stable order.
func (b *box) contents() value {
	parts := []value{b.rest}
	for _, key := range slices.Sorted(maps.Keys(b.fields)) {
		parts = append(parts, b.fields[key])
	}
	return union(parts...)
}

// strings returns the texts that a value may be.
func (v value) strings() []string {
	var texts []string
	for _, member := range v {
		text, isText := member.(string)
		if !isText {
			text = gap
		}
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	if len(texts) == 0 {
		return []string{gap}
	}
	return texts
}

// only returns the ref that a value surely is, or nil.
func (v value) only() *ref {
	if len(v) != 1 {
		return nil
	}
	r, _ := v[0].(*ref)
	return r
}

// fingerprint is equal for two values that a template cannot tell apart.
func (v value) fingerprint() string {
	var text strings.Builder
	v.describe(&text, map[*box]int{})
	return text.String()
}

func (v value) describe(text *strings.Builder, seen map[*box]int) {
	for _, member := range v {
		b, isBox := member.(*box)
		switch constant, isText := member.(string); {
		case isText:
			fmt.Fprintf(text, "%q", constant)
		case !isBox || b.born == 0:
			fmt.Fprintf(text, "%p,", member)
		case seen[b] > 0:
			fmt.Fprintf(text, "#%d,", seen[b])
		default:
			seen[b] = len(seen) + 1
			for _, key := range slices.Sorted(maps.Keys(b.fields)) {
				fmt.Fprintf(text, "%q:", key)
				b.fields[key].describe(text, seen)
			}
			b.rest.describe(text, seen)
			b.merged.describe(text, seen)
		}
	}
	text.WriteByte(';')
}
