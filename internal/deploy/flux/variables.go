package flux

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

var variableName = regexp.MustCompile(`^[_A-Za-z][_A-Za-z0-9]*$`)

// variables are a Kustomization's post-build variables.
type variables struct {
	defined map[string]variable
	// open is set when a source that is not at hand may define any other name.
	open bool
	// faults are those of the definitions themselves.
	faults []model.Finding
}

type variable struct {
	deploy.Field
	// unknown is also set for a Secret's values, which so never reach a message.
	unknown bool
}

func (v variable) text() string { return strings.ReplaceAll(v.Text(), "\n", "") }

func (k kustomization) variableRefs() []deploy.Ref {
	var refs []deploy.Ref
	for _, entry := range k.Spec().Get("postBuild", "substituteFrom").Items() {
		refs = append(refs, refTo(k.Consumer, entry))
	}
	return refs
}

// variables reads substituteFrom in order, and then substitute.
func (k kustomization) variables(ctx context.Context) *variables {
	vars := &variables{defined: map[string]variable{}, open: k.Unsure}
	for _, ref := range k.variableRefs() {
		object := k.Find(ctx, ref, deploy.SameCluster)
		if object == nil || object.Partial {
			vars.open = true
		}
		if object == nil {
			// It may override any of those before it.
			for name, earlier := range vars.defined {
				vars.defined[name] = variable{Field: earlier.Field, unknown: true}
			}
			continue
		}
		vars.define(deploy.FieldOf(object).Get("data"), ref.Kind == "Secret")
		vars.define(deploy.FieldOf(object).Get("stringData"), true)
	}
	vars.define(k.Spec().Get("postBuild", "substitute"), false)
	return vars
}

func (v *variables) define(definitions deploy.Field, secret bool) {
	for _, name := range definitions.Keys() {
		field := definitions.Get(name)
		_, known := field.Known()
		v.defined[name] = variable{Field: field, unknown: secret || !known}
		if !variableName.MatchString(name) && model.Placeholder(name) == "" {
			message := fmt.Sprintf("%q is not a valid variable name: Flux takes only letters, digits and underscores", name)
			v.faults = append(v.faults, model.At(field.KeyAt(), ruleBadSubstitution, message))
		}
	}
}

// isUnknown reports whether a variable's value cannot be told offline.
func (v *variables) isUnknown(name string) bool {
	if variable, isDefined := v.defined[name]; isDefined {
		return variable.unknown
	}
	return v.open
}

// isUndefined reports whether a use surely has neither a value nor a default.
func (v *variables) isUndefined(u use) bool {
	_, isDefined := v.defined[u.name]
	return !isDefined && !v.open && !u.hasDefault
}
