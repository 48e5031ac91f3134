package server

import (
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kubernetes/pkg/features"
	"sigs.k8s.io/structured-merge-diff/v6/schema"

	"github.com/kval-lint/kval-lint/internal/kube/api"
)

func TestATrialOpensGatesForItsOwnGoroutineOnly(t *testing.T) {
	if err := Emulate(&api.Release{Minor: 34}); err != nil {
		t.Fatal(err)
	}
	var inside, excepted, beside bool
	opened := gates.withAllOn(features.ImageVolume, func() {
		inside, excepted = feature.DefaultFeatureGate.Enabled(features.HPAScaleToZero), feature.DefaultFeatureGate.Enabled(features.ImageVolume)
		var other sync.WaitGroup
		other.Go(func() { beside = feature.DefaultFeatureGate.Enabled(features.HPAScaleToZero) })
		other.Wait()
	})
	if after := feature.DefaultFeatureGate.Enabled(features.HPAScaleToZero); !inside || excepted || beside || after || len(opened) != 1 {
		t.Errorf("on inside: %t, when excepted: %t, beside: %t, after: %t; opened %v", inside, excepted, beside, after, opened)
	}
}

func TestGatesThatCannotBeSet(t *testing.T) {
	for settings, want := range map[api.Gates]string{
		"HPAScaleToZer=true":                         `did you mean "HPAScaleToZero"?`,
		"GRPCContainerProbeTLS=true":                 "for Kubernetes 1.34",
		"RelaxedEnvironmentVariableValidation=false": "always true",
	} {
		if err := Emulate(&api.Release{Minor: 34, Gates: settings}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}

// mayRepeat knows the keys of lists by heart, so each one in the schemas is tried.
func TestNoMergedListEscapesTheQuickCheck(t *testing.T) {
	tried := 0
	for _, kind := range api.Newest().Kinds() {
		root, err := mergeSchemas().ObjectToTyped(&unstructured.Unstructured{Object: map[string]any{"apiVersion": kind.APIVersion, "kind": kind.Name}})
		if err != nil || StrategyOf(kind) == nil {
			continue
		}
		var visit func(name string, of schema.TypeRef)
		visit = func(name string, of schema.TypeRef) {
			atom, _ := root.Schema().Resolve(of)
			if atom.Scalar != nil || name == "status" {
				return
			}
			if atom.Map != nil {
				for _, field := range atom.Fields {
					visit(field.Name, field.Type)
				}
			} else if atom.List != nil {
				visit("", atom.List.ElementType)
			}
			if atom.List == nil || atom.List.ElementRelationship != schema.Associative {
				return
			}
			if tried++; !mayRepeat(name, []any{itemWithKeys(root.Schema(), atom.List, "a"), itemWithKeys(root.Schema(), atom.List, "b")}) {
				t.Errorf("%s of %s is merged by %v, which listKeys lacks", name, kind.Name, atom.Keys)
			}
		}
		visit("", root.TypeRef())
	}
	if tried < 100 {
		t.Errorf("only %d lists were tried", tried)
	}
}

// itemWithKeys returns an item that always has the same keys, and a text in every other field.
func itemWithKeys(schemas *schema.Schema, list *schema.List, text string) any {
	if len(list.Keys) == 0 {
		return "same"
	}
	item := map[string]any{}
	atom, _ := schemas.Resolve(list.ElementType)
	for _, field := range atom.Fields {
		item[field.Name] = text
	}
	for _, key := range list.Keys {
		item[key] = "same"
	}
	return item
}
