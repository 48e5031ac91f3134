package main

import (
	"errors"
	"fmt"
	"go/ast"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
)

// A reader works out the JSON form of one release's types.
type reader struct {
	project  *project
	versions map[string]string
	packages map[string]*goPackage
	named    map[*declaration]valueType
	errs     map[string]error
}

var basicTypes = map[string]string{
	"string": "string", "bool": "bool", "float32": "number", "float64": "number", "any": "any", "int32": "int32",
	"int": "int64", "int8": "int64", "int16": "int64", "int64": "int64",
	"uint": "int64", "uint8": "int64", "byte": "int64", "uint16": "int64", "uint32": "int64", "uint64": "int64",
}

// ownForms are the types whose JSON is not what their declaration says.
var ownForms = map[string]string{
	"k8s.io/apimachinery/pkg/apis/meta/v1.Duration":   "duration",
	"k8s.io/apimachinery/pkg/apis/meta/v1.Time":       "time",
	"k8s.io/apimachinery/pkg/api/resource.Quantity":   "quantity",
	"k8s.io/apimachinery/pkg/util/intstr.IntOrString": "int-or-string",
	"time.Duration": "int64", "time.Time": "time", "encoding/json.RawMessage": "any", "encoding/json.Number": "any",
	"net.IP": "string", "net/netip.Prefix": "string", "net/netip.Addr": "string",
}

// readRelease returns the kinds of a release, which is a module at a version.
func readRelease(p *project, release string) (map[kind]root, error) {
	versions, err := versionsFor(release, p.instead)
	if err != nil {
		return nil, err
	}
	r := &reader{p, versions, map[string]*goPackage{}, map[*declaration]valueType{}, map[string]error{}}
	modulePath, _, _ := strings.Cut(release, "@")
	kinds := map[kind]root{}
	for group, pattern := range p.groups {
		for _, importPath := range r.versionsOf(modulePath, pattern) {
			pkg := r.load(importPath)
			for _, name := range slices.Sorted(maps.Keys(pkg.types)) {
				if decl := pkg.types[name]; r.isKind(decl) && (p.kinds == nil || slices.Contains(p.kinds, name)) {
					kinds[kind{group + "/" + path.Base(importPath), name}] = r.rootOf(decl)
				}
			}
		}
	}
	return kinds, errors.Join(slices.Collect(maps.Values(r.errs))...)
}

func (r *reader) load(importPath string) *goPackage {
	if r.packages[importPath] == nil {
		folder, err := folderOf(importPath, r.versions)
		if err == nil {
			r.packages[importPath], err = parsePackage(importPath, folder)
		}
		if err != nil {
			r.errs[importPath], r.packages[importPath] = err, &goPackage{}
		}
	}
	return r.packages[importPath]
}

// nameOf returns the package and the name of a named type, as used in a declaration.
func nameOf(expr ast.Expr, in *declaration) (importPath, name string) {
	switch expr := withoutPointer(expr).(type) {
	case *ast.Ident:
		return in.pkg.path, expr.Name
	case *ast.SelectorExpr:
		return imported(in.file, expr.X.(*ast.Ident).Name), expr.Sel.Name
	}
	return "", ""
}

// structOf follows "type A B" to a struct, and returns the declaration that holds it.
func (r *reader) structOf(decl *declaration) (*ast.StructType, *declaration) {
	for decl != nil {
		if body, is := decl.Type.(*ast.StructType); is {
			return body, decl
		}
		decl = r.declared(decl.Type, decl)
	}
	return nil, nil
}

// declared returns the declaration of a named type, or nil.
func (r *reader) declared(expr ast.Expr, in *declaration) *declaration {
	importPath, name := nameOf(expr, in)
	if importPath == "" || r.formOf(importPath, name) != "" {
		return nil
	}
	return r.load(importPath).types[name]
}

// formOf returns the JSON form of a type that is not to be read from its source, or "".
func (r *reader) formOf(importPath, name string) string {
	for _, forms := range []map[string]string{r.project.forms, ownForms, protobufForms(importPath)} {
		for _, key := range []string{importPath + "." + name, importPath, name} {
			if forms[key] != "" {
				return forms[key]
			}
		}
	}
	return ""
}

func (r *reader) isKind(decl *declaration) bool {
	if _, isStruct := decl.Type.(*ast.StructType); !isStruct && !decl.markers.has("object:root", "genclient") {
		return false
	}
	body, _ := r.structOf(decl)
	embeds := func(want string) bool {
		return slices.ContainsFunc(body.Fields.List, func(f *ast.Field) bool {
			selector, is := f.Type.(*ast.SelectorExpr)
			return is && selector.Sel.Name == want
		})
	}
	return body != nil && decl.Name.IsExported() && embeds("TypeMeta") && embeds("ObjectMeta")
}

// rootOf leaves out what every kind has, and the status, which the server drops.
func (r *reader) rootOf(decl *declaration) root {
	own := &recordType{name: tableName(decl), fields: map[string]*field{}}
	body, holder := r.structOf(decl)
	r.addFields(own, body, holder, "apiVersion", "kind", "metadata", "status")
	return root{own, !decl.markers.has("genclient:nonNamespaced")}
}

func tableName(decl *declaration) string { return path.Base(decl.pkg.path) + "." + decl.Name.Name }

func (r *reader) typeOf(expr ast.Expr, in *declaration) valueType {
	switch expr := withoutPointer(expr).(type) {
	case *ast.ArrayType:
		if item, is := expr.Elt.(*ast.Ident); is && item.Name == "byte" {
			return valueType{name: "bytes"}
		}
		return valueType{name: list, elem: new(r.typeOf(expr.Elt, in))}
	case *ast.MapType:
		return valueType{name: dictionary, elem: new(r.typeOf(expr.Value, in))}
	case *ast.StructType:
		inner := &recordType{name: tableName(in), fields: map[string]*field{}}
		r.addFields(inner, expr, in)
		return valueType{name: record, record: inner}
	case *ast.Ident, *ast.SelectorExpr:
		importPath, name := nameOf(expr, in)
		if form := r.formOf(importPath, name); form != "" {
			return valueType{name: form}
		}
		if decl := r.declared(expr, in); decl != nil {
			return r.namedType(decl)
		}
		if basicTypes[name] == "" {
			r.errs[name] = fmt.Errorf("%s uses %s.%s, which was not found", in, importPath, name)
		}
		return valueType{name: basicTypes[name]}
	}
	return anything
}

func (r *reader) namedType(decl *declaration) valueType {
	if known, found := r.named[decl]; found {
		return known
	}
	name, methods := decl.Name.Name, decl.pkg.methods
	body, isStruct := decl.Type.(*ast.StructType)
	var t valueType
	switch {
	case kubernetesName(decl) != "":
		t = valueType{name: kubernetesName(decl)}
	case decl.pkg.words[name] != nil:
		t = valueType{name: "string", words: decl.pkg.words[name]}
	case (methods[name+".UnmarshalJSON"] || methods[name+".UnmarshalText"]) && !methods[name+".ProtoReflect"] && !slices.Contains(r.project.plain, name):
		t = anything
	case isStruct:
		t = valueType{name: record, record: &recordType{name: tableName(decl), fields: map[string]*field{}}}
		r.named[decl] = decl.markers.apply(t) // it may hold itself
		r.addFields(t.record, body, decl)
	default:
		r.named[decl] = anything
		t = r.typeOf(decl.Type, decl)
	}
	r.named[decl] = decl.markers.apply(t)
	return r.named[decl]
}

func (r *reader) addFields(into *recordType, body *ast.StructType, in *declaration, except ...string) {
	for _, goField := range body.Fields.List {
		var tag reflect.StructTag
		if goField.Tag != nil {
			tag = reflect.StructTag(unquote(goField.Tag.Value))
		}
		marks := markers{}.read(goField.Doc)
		name, options, _ := strings.Cut(tag.Get("json"), ",")
		switch {
		case in.pkg.methods[in.Name.Name+".ProtoReflect"]:
			r.addProtobufField(into, goField, tag, in)
		case name == "-", slices.Contains(except, name):
		case name == "" && (goField.Names == nil || options == "inline"):
			if inner, holder := r.structOf(r.declared(goField.Type, in)); inner != nil {
				r.addFields(into, inner, holder, except...)
			} else {
				r.errs[in.String()] = fmt.Errorf("%s embeds a type that is no struct; give its form", in)
			}
		case name != "":
			t := anything
			if form := r.project.forms[in.Name.Name+"."+name]; form != "" {
				t.name = form
			} else {
				t = marks.apply(r.typeOf(goField.Type, in))
			}
			if t.words != nil {
				t.words = slices.Concat(t.words, r.project.moreWords[in.Name.Name+"."+name])
			}
			into.fields[name] = &field{t, r.isRequired(in, name, options, marks)}
		}
	}
}

// isRequired follows controller-gen, but a field that gets a default may be left out.
func (r *reader) isRequired(in *declaration, name, tagOptions string, marks markers) bool {
	switch {
	case slices.Contains(r.project.optional, in.Name.Name+"."+name), marks.has("default", "Optional", "optional", "k8s:optional"):
		return false
	case marks.has("Required", "required"):
		return true
	}
	return !strings.Contains(tagOptions, "omit") && !in.pkg.markers.has("Optional")
}
