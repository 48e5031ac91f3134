// Package objects gives an analyzer the Kubernetes objects of one unit: a plain
// file, a kustomize build or a chart render. It is to kval-lint what package
// inspect is to Go analyzers.
//
// List [Analyzer] in Requires, read the objects with [Of], and report on the
// range of a field. The range is in the file that a person wrote, however many
// patches and templates lie between. Pass the analyzer to driver.Main; its Name
// is its rule id.
package objects

import (
	"go/token"
	"reflect"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Analyzer provides the objects, which are read with [Of].
var Analyzer = &analysis.Analyzer{
	Name:       "objects",
	Doc:        "provide the Kubernetes objects of a unit to later analyzers",
	Requires:   []*analysis.Analyzer{model.Root},
	ResultType: reflect.TypeFor[[]*Object](),
	Run: func(pass *analysis.Pass) (any, error) {
		scope := model.ScopeOf(pass)
		objects := make([]*Object, len(scope.Objects))
		for i, object := range scope.Objects {
			objects[i] = &Object{object: object, scope: scope}
		}
		return objects, nil
	},
}

// Of returns the objects for a pass whose analyzer requires [Analyzer].
func Of(pass *analysis.Pass) []*Object { return pass.ResultOf[Analyzer].([]*Object) }

// An Object is a Kubernetes object as the API server would receive it. It need
// not be valid. In its methods, each step of a path is a string (a map key) or
// an int (a list index).
type Object struct {
	object *model.Object
	scope  *model.Scope
}

// APIVersion returns the object's apiVersion, or "".
func (o *Object) APIVersion() string { return o.object.APIVersion() }

// Kind returns the object's kind, or "".
func (o *Object) Kind() string { return o.object.Kind() }

// Partial reports whether something that is not at hand, such as a remote base,
// may complete the object. A field that it lacks is then no fault.
func (o *Object) Partial() bool { return o.object.Partial }

// Field returns the value at a path, and whether the field is there. A value is
// a map[string]any, []any, string, int64, float64, bool or nil. It is shared
// with other analyzers and must not be changed.
func (o *Object) Field(path ...any) (any, bool) { return source.Path(path).Lookup(o.object.Data) }

// KeyRange returns where a field's name was written, or that of the nearest
// enclosing field if it is not there.
func (o *Object) KeyRange(path ...any) analysis.Range { return o.locate(path, source.Key) }

// ValueRange is like KeyRange, but for a scalar it returns the value's text.
func (o *Object) ValueRange(path ...any) analysis.Range { return o.locate(path, source.Value) }

func (o *Object) locate(path source.Path, part source.Part) analysis.Range {
	span := o.object.Origin.Locate(path, part).Span
	if o.object.IsSecret(path) {
		span.Conceal()
	}
	diagnostic := o.scope.Diagnostic(model.Finding{Span: span})
	return posRange{diagnostic.Pos, diagnostic.End}
}

type posRange struct{ pos, end token.Pos }

func (r posRange) Pos() token.Pos { return r.pos }
func (r posRange) End() token.Pos { return r.end }
