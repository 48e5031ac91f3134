package kustomize

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func mustTakeSchema(t *testing.T, replaces bool) (release func()) {
	t.Helper()
	release, err := takeSchema(t.Context(), replaces, time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	return release
}

func TestOneBuildsSchemaReachesNoOtherBuild(t *testing.T) {
	defer mustTakeSchema(t, true)()
	const clusterScopedWidgets = `{"paths": {"/apis/example.com/v1/widgets": {"get": {
		"x-kubernetes-group-version-kind": {"group": "example.com", "version": "v1", "kind": "Widget"}}}}}`
	if err := openapi.SetSchema(nil, []byte(clusterScopedWidgets), true); err != nil {
		t.Fatal(err)
	}
	if !resid.NewGvk("example.com", "v1", "Widget").IsClusterScoped() {
		t.Fatal("kyaml did not take the schema")
	}
	if idOf(map[string]any{"apiVersion": "example.com/v1", "kind": "Widget"}).IsClusterScoped() {
		t.Error("a Widget has the scope that another build gave it")
	}
	keys, merges := mergeKeys(map[string]any{"apiVersion": "v1", "kind": "Pod"}, source.Path{"spec", "containers", 0, "env"})
	if !merges || !slices.Equal(keys, []string{"name"}) {
		t.Errorf("env merges: %v, by %q", merges, keys)
	}
}

func TestTheCopyAgreesWithKyaml(t *testing.T) {
	defer mustTakeSchema(t, false)()
	merged := 0
	var compare func(object map[string]any, path source.Path, want *openapi.ResourceSchema)
	compare = func(object map[string]any, path source.Path, want *openapi.ResourceSchema) {
		// The schema of a CRD holds itself.
		if want == nil || len(path) > 6 || slices.Contains(path, "openAPIV3Schema") {
			return
		}
		if want.Schema.Type.Contains("array") {
			_, wantKeys := want.PatchStrategyAndKeyList()
			if keys, _ := mergeKeys(object, path); !slices.Equal(keys, wantKeys) {
				t.Errorf("%v %v merges by %q, want %q", object, path, keys, wantKeys)
			}
			merged += len(wantKeys)
			compare(object, path.Child(0), want.Elements())
		}
		for name := range want.Schema.Properties {
			compare(object, path.Child(name), want.Field(name))
		}
	}
	for key, kind := range builtin().kinds {
		if want := resid.NewGvk(key.Group, key.Version, key.Kind); kindOf(key.ApiVersion(), key.Kind).gvk != want {
			t.Errorf("got %#v, want %#v", kind.gvk, want)
		}
		compare(map[string]any{"apiVersion": key.ApiVersion(), "kind": key.Kind}, nil, openapi.SchemaForResourceType(key.AsTypeMeta()))
	}
	if merged == 0 || !kindOf("v1", "Namespace").gvk.IsClusterScoped() {
		t.Error("the copy is empty")
	}
}

var emptyLayout = layout{own: map[string]string{"k0": "resources: []\nnamespace: a\n"}}

func TestWaitingForAnotherBuildIsNotTheBuildsOwnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.AfterFunc(2*time.Minute, mustTakeSchema(t, true))
		clock := &clock{allowed: time.Minute}
		if _, err := emptyLayout.run(t.Context(), clock); err != nil || clock.waited != 2*time.Minute {
			t.Errorf("waited %s: %v", clock.waited, err)
		}
		synctest.Wait()
	})
}

func TestARunThatNeverEndsHoldsUpOnlyThoseThatReplaceTheSchema(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		defer mustTakeSchema(t, false)()
		replacing := emptyLayout
		replacing.customSchema = true
		if _, err := replacing.run(t.Context(), &clock{allowed: time.Minute}); !errors.Is(err, errNoTurn) {
			t.Errorf("got %v", err)
		}
		if _, err := emptyLayout.run(t.Context(), &clock{allowed: time.Minute}); err != nil {
			t.Error(err)
		}
		synctest.Wait()
	})
}

func TestTheQueueOfRunsThatReplaceTheSchemaHasNoLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if !replacers.TryAcquire(1) {
			t.Fatal("an earlier run is still in the queue")
		}
		time.AfterFunc(time.Hour, func() { replacers.Release(1) })
		replacing, clock := emptyLayout, &clock{allowed: time.Minute}
		replacing.customSchema = true
		if _, err := replacing.run(t.Context(), clock); err != nil || clock.waited != time.Hour {
			t.Errorf("waited %s: %v", clock.waited, err)
		}
		synctest.Wait()
	})
}
