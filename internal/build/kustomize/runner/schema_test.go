package runner

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func mustTakeSchema(t *testing.T, replaces bool) (release func()) {
	t.Helper()
	turn, err := takeSchema(t.Context(), replaces)
	if err != nil {
		t.Fatal(err)
	}
	return turn.release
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
	if KindOf("example.com/v1", "Widget").IsClusterScoped() {
		t.Error("a Widget has the scope that another build gave it")
	}
	keys, merges := MergeKeys(map[string]any{"apiVersion": "v1", "kind": "Pod"}, source.Path{"spec", "containers", 0, "env"})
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
			if keys, _ := MergeKeys(object, path); !slices.Equal(keys, wantKeys) {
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

func emptyLayout(customSchema bool) Layout {
	return Layout{Own: map[string]string{"k0": "resources: []\nnamespace: a\n"}, CustomSchema: customSchema}
}

func TestNoClockEndsTheWaitForAnotherBuild(t *testing.T) {
	for _, replaces := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			time.AfterFunc(time.Hour, mustTakeSchema(t, !replaces))
			if _, err := emptyLayout(replaces).Run(t.Context(), &Clock{Allowed: time.Minute}); err != nil || time.Since(start) != time.Hour {
				t.Errorf("waited %s: %v", time.Since(start), err)
			}
			synctest.Wait()
		})
	}
}

func TestARunThatNeverEndsHoldsUpOnlyThoseThatReplaceTheSchema(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		defer mustTakeSchema(t, false)()
		end := make(chan struct{})
		defer close(end)
		go turn(1).watch(job.Start(func() { <-end }), 0)
		if _, err := emptyLayout(true).Run(t.Context(), &Clock{Allowed: time.Minute}); !errors.Is(err, ErrNoTurn) {
			t.Errorf("got %v", err)
		}
		if _, err := emptyLayout(false).Run(t.Context(), &Clock{Allowed: time.Minute}); err != nil {
			t.Error(err)
		}
	})
}
