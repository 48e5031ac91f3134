package trace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// maxHops stops the trace of replacements that feed one another.
const maxHops = 8

// replacement returns where a replacement got the value that it put at a path.
func (t *tracer) replacement(s *ledger.Outcome, path source.Path, part source.Part) (source.Location, bool) {
	target, rest, found := t.replacedBy(s, path)
	if !found {
		return source.Location{}, false
	}
	entryAt := target.At().AtMost(source.Derived)
	if part == source.Key && len(rest) == 0 {
		return entryAt, true
	}
	location, traced := when(s.Child("sourceValue").Value != nil, s.Child("sourceValue"), source.Value)
	if !traced {
		if location, traced = t.read(s, steps.FieldPath(s.Text("source", "fieldPath")), rest, part); !traced {
			entryAt.Secret = location.Secret
			return entryAt, true
		}
	}
	location = location.AtMost(source.Derived)
	location.Via = append(slices.Clip(location.Via), source.Related{Span: entryAt.Span, Message: "copies it to " + path.String()})
	return location, true
}

// read locates the field that a replacement or var reads, and rest below it.
func (t *tracer) read(s *ledger.Outcome, field []string, rest source.Path, part source.Part) (source.Location, bool) {
	if len(s.Targets) != 1 || t.hops >= maxHops {
		return source.Location{}, false
	}
	from := *s.Targets[0]
	// A local-config object is read, but is not in the output.
	from.Built = cmp.Or(from.Built, from.Source())
	var found source.Path
	source.Walk(from.Built.Data, nil, func(path source.Path, _ any) {
		if found == nil && len(path) == len(field) && selects(field, from.Built.Data, path) {
			found = path
		}
	})
	if found == nil {
		return source.Location{}, false
	}
	location := (&tracer{Item: &from, record: t.record, hops: t.hops + 1}).Locate(found.Child(rest...), part)
	location.Secret = location.Secret || from.Built.IsSecret(found)
	return location, location.Trust != source.Enclosing && !location.Span.IsZero() && !location.Span.File.External
}

// replacedBy returns the entry of fieldPaths that covers a path, and the part of
// the path that lies below it.
func (t *tracer) replacedBy(s *ledger.Outcome, path source.Path) (field steps.Entry, rest source.Path, found bool) {
	for _, target := range s.Child("targets").Items() {
		fields := target.Child("fieldPaths").Items()
		if len(fields) == 0 {
			fields = []steps.Entry{{Value: types.DefaultReplacementFieldPath, Origin: target.Origin}}
		}
		for _, field := range fields {
			parts := steps.FieldPath(field.Text())
			if len(parts) <= len(path) && selects(parts, t.Built.Data, path) && ledger.Replaces(steps.Decode[*types.TargetSelector](target.Value))(t.Item) {
				return field, path[len(parts):], true
			}
		}
	}
	return steps.Entry{}, nil, false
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
		case isItem && byValue && strings.Contains(steps.TextAt(data, path[:i+1].Child(key)...), value):
		default:
			return false
		}
	}
	return true
}

// variable follows a value that is written as just $(NAME) to what the var reads.
func (t *tracer) variable(written claim) (blame, bool) {
	for _, s := range t.record.Outcomes {
		if s.Field != "vars" || s.Dropped || written.Text() != "$("+s.Text("name")+")" {
			continue
		}
		field := strings.Split(cmp.Or(s.Text("fieldref", "fieldPath"), types.DefaultReplacementFieldPath), ".")
		if location, traced := t.read(s, field, nil, source.Value); traced {
			location.Via = append(slices.Clip(location.Via), source.Related{Span: written.At().Span, Message: "uses it as " + written.Text()})
			return blame{Location: location.AtMost(source.Derived), order: written.order}, true
		}
	}
	return blame{}, false
}
