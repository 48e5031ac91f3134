package kustomize

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// kyaml keeps one OpenAPI schema for the whole process, reads it without a lock,
// and replaces it for a kustomization with an openapi field. So runs of kustomize
// take turns with it, and all other code reads the copy that builtin returns.
var schemaTurns = semaphore.NewWeighted(everyTurn)

const everyTurn = math.MaxInt32

// replacers lets one run at a time ask for every turn. No wait for a turn is then
// longer than two runs, however many workers there are, unless a run never ends.
var replacers = semaphore.NewWeighted(1)

var errNoTurn = errors.New("another build did not give up kustomize's schema")

// takeSchema waits until a run may use kyaml's schema. Runs that leave it as it
// is share it, and one that replaces it has it alone.
func takeSchema(ctx context.Context, replaces bool, longest time.Duration) (release func(), err error) {
	builtin()
	turns := int64(1)
	if replaces {
		turns = everyTurn
	}
	if !schemaTurns.TryAcquire(turns) {
		waiting, stop := context.WithTimeoutCause(ctx, longest, errNoTurn)
		defer stop()
		if schemaTurns.Acquire(waiting, turns) != nil {
			return nil, context.Cause(waiting)
		}
	}
	if !replaces {
		return func() { schemaTurns.Release(turns) }, nil
	}
	// A reset makes new maps, which leaves those of the copy as they are.
	openapi.ResetOpenAPI()
	return func() {
		defer schemaTurns.Release(turns)
		openapi.ResetOpenAPI()
		openapi.Schema()
	}, nil
}

// A builtinSchema is what kustomize knows of Kubernetes' own kinds. It never changes.
type builtinSchema struct {
	root  spec.Schema
	kinds map[resid.Gvk]builtinKind
}

type builtinKind struct {
	// gvk differs from the kind's key in knowing whether it has a namespace.
	gvk    resid.Gvk
	schema *spec.Schema
}

var builtin = sync.OnceValue(func() *builtinSchema {
	b := &builtinSchema{root: *openapi.Schema(), kinds: map[resid.Gvk]builtinKind{}}
	for _, definition := range b.root.Definitions {
		for _, name := range source.Get[[]any](definition.Extensions["x-kubernetes-group-version-kind"]) {
			key := resid.Gvk{Group: textAt(name, "group"), Version: textAt(name, "version"), Kind: textAt(name, "kind")}
			b.kinds[key] = builtinKind{gvk: resid.NewGvk(key.Group, key.Version, key.Kind), schema: &definition}
		}
	}
	return b
})

// kindOf returns a kind, which has no schema unless it is built in.
func kindOf(apiVersion, kind string) builtinKind {
	group, version := resid.ParseGroupVersion(apiVersion)
	key := resid.Gvk{Group: group, Version: version, Kind: kind}
	if known, isBuiltin := builtin().kinds[key]; isBuiltin {
		return known
	}
	return builtinKind{gvk: key}
}

func schemaOf(object map[string]any) *spec.Schema {
	return kindOf(textAt(object, "apiVersion"), textAt(object, "kind")).schema
}

// mergeKeys returns the keys by which kustomize merges the list at a path of an
// object. merges is false for a list that a patch replaces.
func mergeKeys(object map[string]any, list source.Path) (keys []string, merges bool) {
	schema := schemaOf(object)
	for i := 0; i < len(list) && schema != nil; i++ {
		schema = builtin().below(schema, list[i])
	}
	if schema == nil {
		return nil, false
	}
	strategy, keys := (&openapi.ResourceSchema{Schema: schema}).PatchStrategyAndKeyList()
	return keys, strings.Contains(strategy, "merge")
}

// below returns the schema of a field or list item, or nil. kyaml's own Lookup
// would follow references in the process-wide schema.
func (b *builtinSchema) below(parent *spec.Schema, part any) *spec.Schema {
	var child *spec.Schema
	key, isKey := part.(string)
	switch property, isProperty := parent.Properties[key]; {
	case isProperty:
		child = &property
	case isKey && parent.AdditionalProperties != nil:
		child = parent.AdditionalProperties.Schema
	case !isKey && parent.Items != nil:
		child = parent.Items.Schema
	}
	for child != nil && child.Ref.String() != "" {
		child, _ = openapi.Resolve(&child.Ref, &b.root) // nil where it leads nowhere
	}
	return child
}
