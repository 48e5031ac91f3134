package objects

import (
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// An Object is a Kubernetes object as the API server would receive it. It need
// not be valid. In its methods, each step of a path is a string (a map key) or
// an int (a list index).
type Object struct {
	member model.Member
	scope  *scope.Scope
}

// APIVersion returns the object's apiVersion, or "".
func (o *Object) APIVersion() string { return o.member.APIVersion() }

// Kind returns the object's kind, or "".
func (o *Object) Kind() string { return o.member.Kind() }

// Name returns metadata.name, or "".
func (o *Object) Name() string { return o.member.Name() }

// Namespace returns metadata.namespace, or else the one that its deployer gives it, or "".
func (o *Object) Namespace() string { return o.member.Namespace() }

// String names the object for a message, as in Deployment "web".
func (o *Object) String() string { return o.member.String() }

// Partial reports whether something that is not at hand, such as a remote base,
// may complete the object. A field that it lacks is then no fault.
func (o *Object) Partial() bool { return o.member.Partial }

// A Unit is what is applied together.
type Unit struct {
	// ID is the same from run to run. Name is for messages, and is empty for a plain file.
	ID, Name string
	// Deployer is "Argo CD", "Flux" and so on, or "" if nothing in the repository deploys it.
	Deployer string
	// Cluster is shared by the units that one root deploys to one place.
	Cluster string
}

// Unit returns the unit that applies the object.
func (o *Object) Unit() Unit {
	unit := o.member.Unit
	return Unit{ID: unit.ID, Name: unit.Name, Deployer: string(unit.Deployer), Cluster: unit.Cluster}
}

// Field returns the value at a path, and whether the field is there. A value is
// a map[string]any, []any, string, int64, float64, bool or nil. It is shared
// with other analyzers and must not be changed.
func (o *Object) Field(path ...any) (any, bool) { return source.Path(path).Lookup(o.member.Data) }

// PodSpecs returns the path of each pod spec in a workload of any kind, custom
// ones included. A path can be appended to.
func (o *Object) PodSpecs() (paths [][]any) {
	for _, path := range o.member.PodSpecs() {
		paths = append(paths, path)
	}
	return paths
}

// Containers returns the path of each container and init container.
func (o *Object) Containers() (paths [][]any) {
	for _, spec := range o.member.PodSpecs() {
		for _, path := range o.member.Containers(spec) {
			paths = append(paths, path)
		}
	}
	return paths
}

// KeyRange returns where a field's name was written, or that of the nearest
// enclosing field if it is not there.
func (o *Object) KeyRange(path ...any) analysis.Range { return o.locate(path, source.Key) }

// ValueRange is like KeyRange, but for a scalar it returns the value's text. A
// suggested fix may replace it; one for text that the field is only computed
// from, such as a template's action, is dropped.
func (o *Object) ValueRange(path ...any) analysis.Range { return o.locate(path, source.Value) }

func (o *Object) locate(path source.Path, part source.Part) analysis.Range {
	return o.scope.Range(o.member.Origin.Locate(path, part))
}
