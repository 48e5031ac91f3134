package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Path names a field of decoded data. Each step is a string (a map key) or
// an int (a list index). The empty Path is the data itself.
type Path []any

// Child returns a new path that goes on with the given steps.
func (p Path) Child(steps ...any) Path { return append(slices.Clip(p), steps...) }

// Parent drops the last step. The empty path is its own parent.
func (p Path) Parent() Path { return slices.Clip(p[:max(len(p)-1, 0)]) }

// HasPrefix reports whether p is prefix or lies below it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Compare orders paths step by step, with list indexes before map keys.
func (p Path) Compare(other Path) int {
	return slices.CompareFunc(p, other, func(a, b any) int {
		keyA, _ := a.(string)
		keyB, _ := b.(string)
		indexA, _ := a.(int)
		indexB, _ := b.(int)
		return cmp.Or(cmp.Compare(keyA, keyB), cmp.Compare(indexA, indexB))
	})
}

// Key returns the last step if it is a map key, else "".
func (p Path) Key() string {
	if len(p) == 0 {
		return ""
	}
	key, _ := p[len(p)-1].(string)
	return key
}

// String spells the path as in spec.ports[0].name or labels["example.com/a"].
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		key, isKey := step.(string)
		switch {
		case !isKey:
			fmt.Fprintf(&text, "[%d]", step)
		case key == "" || strings.ContainsAny(key, ".[]\" \t\n"):
			fmt.Fprintf(&text, "[%q]", key)
		case i > 0:
			text.WriteString("." + key)
		default:
			text.WriteString(key)
		}
	}
	return text.String()
}

// Lookup returns the value at the path, and whether the field is there.
func (p Path) Lookup(data any) (any, bool) {
	value, depth := p.descend(data)
	if depth < len(p) {
		return nil, false
	}
	return value, true
}

// Existing returns the longest prefix of the path that data has.
func (p Path) Existing(data any) Path {
	_, depth := p.descend(data)
	return slices.Clip(p[:depth])
}

func (p Path) descend(data any) (value any, depth int) {
	for depth, step := range p {
		var found bool
		var next any
		switch step := step.(type) {
		case string:
			fields, _ := data.(map[string]any)
			next, found = fields[step]
		case int:
			if items, _ := data.([]any); step >= 0 && step < len(items) {
				next, found = items[step], true
			}
		}
		if !found {
			return data, depth
		}
		data = next
	}
	return data, len(p)
}

// Get returns the value at a path if it is there and has type T, else T's zero.
func Get[T any](data any, path ...any) T {
	value, _ := Path(path).Lookup(data)
	typed, _ := value.(T)
	return typed
}
