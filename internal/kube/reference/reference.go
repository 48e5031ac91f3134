// Package reference says which other objects an object names or selects, and what
// those are in its cluster. It judges nothing: that a reference resolves to no
// target only means that the repository does not show one.
package reference

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Reference is a field that names another object.
type Reference struct {
	From model.Member
	// Path leads to the name.
	Path source.Path
	To   ID
	// Parts are what it asks of that object.
	Parts []Part
	// Optional is set when the object and its parts may be absent.
	Optional bool
	Use      Use
}

// An ID is what a reference and its target have in common.
type ID struct {
	Kind  Kind
	Place Place
	Name  string
}

// A Part is a key, port or listener, at a path of the object that has it or asks for it.
type Part struct {
	Sort Sort
	Name string
	Path source.Path
}

// A Sort is what a part is called in a message.
type Sort string

// The sorts of parts.
const (
	Key          Sort = "key"
	PortNumber   Sort = "port"
	PortName     Sort = "port named"
	Listener     Sort = "listener"
	ListenerPort Sort = "listener on port"
)

// A Use is what a target is wanted for, where more follows from that than from its kind.
type Use int

// The uses.
const (
	// Needs is the ordinary use.
	Needs Use = iota
	// Environment makes a variable of each key.
	Environment
	// Pull and TLS need a Secret of their own type.
	Pull
	TLS
	// Subject gives an account rights.
	Subject
	// Dependency waits until the target is ready.
	Dependency
	// Nominal names an object that often, and harmlessly, does not exist.
	Nominal
)

// Of returns the references that an object makes.
func Of(from model.Member) (refs []Reference) {
	read := func(rows []row, base source.Path) {
		for _, r := range rows {
			Each(from.Data, base, r.at, func(path source.Path, value any) {
				if ref, isSet := r.read(from, path, value); isSet {
					refs = append(refs, ref)
				}
			})
		}
	}
	read(rowsByKind[KindOf(from.Object)], nil)
	for _, spec := range from.PodSpecs() {
		read(podRows, spec)
		for _, container := range from.Containers(spec) {
			read(containerRows, container)
		}
	}
	return refs
}

// read takes the field that holds the name. The rest of the reference is beside it.
func (r row) read(from model.Member, path source.Path, value any) (Reference, bool) {
	name, _ := value.(string)
	beside := source.Get[map[string]any](from.Data, path.Parent()...)
	kind := r.kind(beside)
	if name == "" || kind == (Kind{}) {
		return Reference{}, false
	}
	namespace := from.Namespace()
	if r.anyNamespace {
		namespace = cmp.Or(source.Get[string](beside, "namespace"), namespace)
	}
	ref := Reference{From: from, Path: path, To: idIn(from.Unit, kind, namespace, name), Optional: beside["optional"] == true, Use: r.use}
	for _, field := range r.parts {
		ref.Parts = append(ref.Parts, field.read(from.Data, path.Parent())...)
	}
	return ref, true
}

// kind returns the zero Kind for a reference to something that the row is not for.
func (r row) kind(beside map[string]any) Kind {
	written := source.Get[string](beside, "kind")
	if len(r.kinds) == 0 {
		return r.to
	}
	group, _, isGrouped := strings.Cut(source.Get[string](beside, "apiVersion"), "/")
	if !isGrouped {
		group = cmp.Or(source.Get[string](beside, "group"), source.Get[string](beside, "apiGroup"))
	}
	for _, kind := range r.kinds {
		if kind.Name == cmp.Or(written, r.to.Name) && (group == "" || group == kind.Group) {
			return kind
		}
	}
	return Kind{}
}

// A partField says where parts of one sort are written.
type partField struct {
	sort Sort
	at   string
}

func (f partField) read(data map[string]any, base source.Path) (parts []Part) {
	Each(data, base, f.at, func(path source.Path, value any) {
		part := Part{Sort: f.sort, Path: path}
		switch value := value.(type) {
		case int64:
			part.Name = strconv.FormatInt(value, 10)
		case string:
			// Some fields take a port's number or its name.
			if _, err := strconv.Atoi(value); err != nil && f.sort == PortNumber && model.Placeholder(value) == "" {
				part.Sort = PortName
			}
			part.Name = value
		}
		if part.Name != "" {
			parts = append(parts, part)
		}
	})
	return parts
}

// Each visits the fields below base that match a pattern such as "rules[].host".
func Each(data map[string]any, base source.Path, pattern string, visit func(source.Path, any)) {
	if value, found := base.Lookup(data); found {
		each(value, base, pattern, visit)
	}
}

func each(value any, path source.Path, pattern string, visit func(source.Path, any)) {
	if pattern == "" {
		visit(path, value)
		return
	}
	step, rest, _ := strings.Cut(pattern, ".")
	key, isList := strings.CutSuffix(step, "[]")
	fields, _ := value.(map[string]any)
	if items, _ := fields[key].([]any); isList {
		for i, item := range items {
			each(item, path.Child(key, i), rest, visit)
		}
	} else if fields[key] != nil {
		each(fields[key], path.Child(key), rest, visit)
	}
}
