package api

// An Extension holds the types of another project, which may hold those of Kubernetes.
type Extension struct{ tables }

// NewExtension returns an Extension with no types of its own.
func NewExtension() *Extension {
	return &Extension{tables{types: map[string]*Type{}, extended: load().types}}
}

// Type returns a type by the name that a table gives it, as in "[]core.v1.Container".
// A new name is an Object with no fields yet.
func (e *Extension) Type(name string) *Type { return e.typeNamed(name) }

// AddField gives an Object a field, in every release of Kubernetes.
func (e *Extension) AddField(parent *Type, name, typeName string) {
	if parent.fields == nil {
		parent.fields = map[string][]Field{}
	}
	parent.fields[name] = []Field{{e.typeNamed(typeName), Minors{OldestMinor, NewestMinor}}}
}
