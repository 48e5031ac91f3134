package api

import (
	"cmp"
	_ "embed"
	"strconv"
	"strings"
	"sync"
)

var (
	//go:embed kinds.tsv
	kindRows string
	//go:embed fields.tsv
	fieldRows string
)

type kindName struct{ apiVersion, name string }

type tables struct {
	kinds    []*Kind
	byName   map[kindName]*Kind
	versions map[string][]*Kind
	groups   map[string]bool
	types    map[string]*Type
	// extended holds the types of Kubernetes, in the tables of an Extension.
	extended map[string]*Type
}

var scalarShapes = map[string]Shape{
	"string": String, "bool": Bool, "int32": Int32, "int64": Int64, "number": Number, "any": Any,
	"bytes": Bytes, "int-or-string": IntOrString, "quantity": Quantity, "time": Time, "micro-time": MicroTime,
	"schema-or-list": SchemaOrList, "schema-or-bool": SchemaOrBool, "schema-or-strings": SchemaOrStrings,
}

var load = sync.OnceValue(func() *tables {
	t := &tables{byName: map[kindName]*Kind{}, versions: map[string][]*Kind{}, groups: map[string]bool{}, types: map[string]*Type{}}
	eachRow(fieldRows, func(row []string) {
		parent := t.typeNamed(row[0])
		if parent.fields == nil {
			parent.fields = map[string][]Field{}
		}
		field := Field{Type: t.typeNamed(row[2]), Present: Minors{number(row[3]), number(row[4])}}
		parent.fields[row[1]] = append(parent.fields[row[1]], field)
	})
	eachRow(kindRows, func(row []string) {
		kind := &Kind{
			APIVersion: row[0], Name: row[1], Resource: row[2], Namespaced: row[3] == "namespaced", Type: t.types[row[4]],
			Served: Minors{number(row[5]), number(row[6])}, Deprecated: number(row[7]), Removed: number(row[8]),
		}
		t.kinds = append(t.kinds, kind)
		t.byName[kindName{kind.APIVersion, kind.Name}] = kind
		t.versions[kind.Name] = append(t.versions[kind.Name], kind)
		t.groups[kind.Group()] = true
	})
	return t
})

func (t *tables) typeNamed(name string) *Type {
	if known := cmp.Or(t.types[name], t.extended[name]); known != nil {
		return known
	}
	created := &Type{}
	t.types[name] = created
	if elem, isList := strings.CutPrefix(name, "[]"); isList {
		created.Shape, created.Elem = List, t.typeNamed(elem)
	} else if elem, isMap := strings.CutPrefix(name, "{}"); isMap {
		created.Shape, created.Elem = Map, t.typeNamed(elem)
	} else if created.Shape = scalarShapes[name]; created.Shape == Object {
		created.Name = name
	} else if created.Shape >= SchemaOrList {
		created.Elem = t.typeNamed("apiextensions.v1.JSONSchemaProps")
	}
	return created
}

func eachRow(table string, visit func(cells []string)) {
	for line := range strings.Lines(table) {
		if !strings.HasPrefix(line, "#") {
			visit(strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
		}
	}
}

// number reads a cell that the generator wrote, so it cannot be malformed.
func number(cell string) int {
	n, _ := strconv.Atoi(cell)
	return n
}
