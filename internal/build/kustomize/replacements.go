package kustomize

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// maxHops stops the trace of replacements that feed one another.
const maxHops = 8

// replacement returns where a replacement got the value that it put at a path.
func (t *tracer) replacement(s *step, path source.Path, part source.Part) (source.Location, bool) {
	target, rest, found := t.replacedBy(s, path)
	if !found {
		return source.Location{}, false
	}
	entryAt := target.at().AtMost(source.Derived)
	if part == source.Key && len(rest) == 0 {
		return entryAt, true
	}
	location, traced := when(s.child("sourceValue").value != nil, s.child("sourceValue"), source.Value)
	if !traced {
		if location, traced = t.read(s, fieldPath(s.text("source", "fieldPath")), rest, part); !traced {
			entryAt.Secret = location.Secret
			return entryAt, true
		}
	}
	location = location.AtMost(source.Derived)
	location.Via = append(slices.Clip(location.Via), source.Related{Span: entryAt.Span, Message: "copies it to " + path.String()})
	return location, true
}

// read locates the field that a replacement or var reads, and rest below it.
func (t *tracer) read(s *step, field []string, rest source.Path, part source.Part) (source.Location, bool) {
	if len(s.targets) != 1 || t.hops >= maxHops {
		return source.Location{}, false
	}
	from := *s.targets[0]
	// A local-config object is read, but is not in the output.
	from.built = cmp.Or(from.built, from.source())
	var found source.Path
	source.Walk(from.built.Data, nil, func(path source.Path, _ any) {
		if found == nil && len(path) == len(field) && selects(field, from.built.Data, path) {
			found = path
		}
	})
	if found == nil {
		return source.Location{}, false
	}
	location := (&tracer{item: &from, build: t.build, hops: t.hops + 1}).Locate(found.Child(rest...), part)
	location.Secret = location.Secret || from.built.IsSecret(found)
	return location, location.Trust != source.Enclosing && !location.Span.IsZero() && !location.Span.File.External
}

// replacedBy returns the entry of fieldPaths that covers a path, and the part of
// the path that lies below it.
func (t *tracer) replacedBy(s *step, path source.Path) (field entry, rest source.Path, found bool) {
	for _, target := range s.child("targets").items() {
		fields := target.child("fieldPaths").items()
		if len(fields) == 0 {
			fields = []entry{{value: types.DefaultReplacementFieldPath, origin: target.origin}}
		}
		for _, field := range fields {
			parts := fieldPath(field.text())
			if len(parts) <= len(path) && selects(parts, t.built.Data, path) && replaces(decode[*types.TargetSelector](target.value))(t.item) {
				return field, path[len(parts):], true
			}
		}
	}
	return entry{}, nil, false
}

// selects reports whether a path starts as a replacement's field path says.
func selects(parts []string, data any, path source.Path) bool {
	for i, part := range parts {
		index, isItem := path[i].(int)
		inner := strings.TrimSuffix(strings.TrimPrefix(part, "["), "]")
		key, value, byValue := strings.Cut(inner, "=")
		switch {
		case !isItem && path[i] == any(inner):
		case isItem && (part == "*" || part == strconv.Itoa(index)):
		case isItem && byValue && strings.Contains(textAt(data, path[:i+1].Child(key)...), value):
		default:
			return false
		}
	}
	return true
}

// variable follows a value that is written as just $(NAME) to what the var reads.
func (t *tracer) variable(written claim) (blame, bool) {
	for _, s := range t.build.steps {
		if s.field != "vars" || s.dropped || written.text() != "$("+s.text("name")+")" {
			continue
		}
		field := strings.Split(cmp.Or(s.text("fieldref", "fieldPath"), types.DefaultReplacementFieldPath), ".")
		if location, traced := t.read(s, field, nil, source.Value); traced {
			location.Via = append(slices.Clip(location.Via), source.Related{Span: written.at().Span, Message: "uses it as " + written.text()})
			return blame{Location: location.AtMost(source.Derived), order: written.order}, true
		}
	}
	return blame{}, false
}
