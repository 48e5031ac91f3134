package source

// An Origin knows who wrote each field of some decoded data. Locate is called
// only when there is a finding, so it may be slow; it must be safe for
// concurrent use and give the same answer every time.
type Origin interface {
	// Locate returns the text to edit for a field. For a field that is not
	// there, it falls back to the nearest enclosing one.
	Locate(path Path, part Part) Location
}

// Part says which half of a field is at fault.
type Part int

const (
	// Value is the field's scalar. A map or list has no short text of its own,
	// so its key stands for it.
	Value Part = iota
	// Key is the field's name. A list item has none, so its start stands for it.
	Key
)

// Trust says how closely a Location's text matches the field.
type Trust int

const (
	// Exact text is the field as the pipeline reads it. Only this may be fixed.
	Exact Trust = iota
	// Derived text is the right place, but the field is computed from it: a
	// template action, a name prefix, a variable, a --set expression.
	Derived
	// Enclosing text is a fallback to the parent field, the object or the file.
	// The finding says so.
	Enclosing
	// Unknown means that the field hangs on something that cannot be known
	// offline, so a fault in it is at most a note.
	Unknown
)

// A Location is where to edit a field.
type Location struct {
	Span  Span
	Trust Trust
	// Via lists the other places that the field passed through.
	Via []Related
	// Cause, if set, is a clause that says how the field came to be at fault.
	Cause string
	// Secret is set when the value comes from a secret, or goes into one.
	Secret bool
	// Explained is set when a fault in the field only follows from one that has a
	// finding of its own, such as a value that the chart's schema refuses.
	Explained bool
}

// Related is a remark on a finding. Its Span may be zero. With a span, the
// message reads on from "path:line:col", as in "writes it to spec.replicas".
type Related struct {
	Span    Span
	Message string
}

// AtMost lowers the location's trust to the given one.
func (l Location) AtMost(trust Trust) Location {
	l.Trust = max(l.Trust, trust)
	return l
}

// Locate makes a Location the origin of data that one place wrote whole.
func (l Location) Locate(Path, Part) Location { return l }

// OriginFunc adapts a function to Origin.
type OriginFunc func(Path, Part) Location

// Locate calls f.
func (f OriginFunc) Locate(path Path, part Part) Location { return f(path, part) }

// Below returns the origin of the data found at prefix in origin's data.
func Below(origin Origin, prefix ...any) Origin {
	return OriginFunc(func(path Path, part Part) Location {
		return origin.Locate(Path(prefix).Child(path...), part)
	})
}

// A History is the Origin of data that later steps, such as patches, changed.
// A step can break a field without writing it, as by deleting the volume that a
// mount names. Only a judge can tell, by trying the data without each change.
type History interface {
	Origin
	// Step returns the number of the step that Locate blames. The first is 0.
	Step(path Path, part Part) int
	// Changes returns the latest step's first, and a field before its parent.
	Changes() []Change
}

// A Change is one field that a step added, altered or removed.
type Change struct {
	Location
	Step int
	// Undone is the whole of the data, with that field as it first was.
	Undone map[string]any
}
