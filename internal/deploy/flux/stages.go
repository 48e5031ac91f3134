package flux

import (
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Reconcile is the stage in which a Kustomization applies its objects.
type Reconcile struct {
	// Owner is the Kustomization.
	Owner deploy.Field
	// Unsure is set when the Kustomization may get further settings.
	Unsure bool
	// Repacked is set when its source is made from the repository, so that the
	// files may have been changed on the way.
	Repacked bool
	// Substituted is set when variables may be filled into the Kustomization itself.
	Substituted bool
}

// StageName implements model.Stage.
func (Reconcile) StageName() string { return "reconcile" }

// Says reports whether an object gives the controller an instruction, such as
// "prune: disabled", in a label or an annotation.
func Says(object *model.Object, key, value string) bool {
	return slices.ContainsFunc(instructions(object, key), func(written string) bool { return strings.EqualFold(written, value) })
}

func instructions(object *model.Object, key string) []string {
	key = kustomizeGroup + "/" + key
	return []string{source.Get[string](object.Data, "metadata", "labels", key), object.Annotation(key)}
}

// Substitute is the stage in which the post-build variables are filled in.
type Substitute struct {
	// Defined holds the names of the variables that are known to have a value.
	Defined []string
	// Open is set when a source that is not at hand may define any other name.
	Open bool
	// Strict is set when the repository shows a controller that fails on an
	// undefined variable.
	Strict bool

	objects []substitution
}

// StageName implements model.Stage.
func (Substitute) StageName() string { return "substitute" }

// A Use is one ${name} expression in an object as it was built.
type Use struct {
	Name       string
	HasDefault bool
	Object     *model.Object
	Path       source.Path
	// At locates the expression, which may be slow.
	At func() source.Location
}

// Uses lists the expressions that the stage met.
func (s Substitute) Uses() (uses []Use) {
	for _, object := range s.objects {
		for _, site := range object.sites {
			for _, use := range usesIn(site.text) {
				uses = append(uses, Use{Name: use.name, HasDefault: use.hasDefault, Object: object.object, Path: site.path, At: func() source.Location {
					return object.within(site, strings.Index(site.text, "${"+use.name))
				}})
			}
		}
	}
	return uses
}
