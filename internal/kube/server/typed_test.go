package server

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/kval-lint/kval-lint/internal/kube/api"
)

var samples = map[api.Shape][]any{
	api.String:      {"", "a"},
	api.Bool:        {true, false},
	api.Int32:       {int64(0), int64(-7)},
	api.Int64:       {int64(0), int64(1) << 40},
	api.Any:         {map[string]any{"a": []any{int64(1), "<b>"}}},
	api.Bytes:       {"", "YWJj"},
	api.IntOrString: {int64(80), "http"},
	api.Quantity:    {"100m", int64(2), 0.5},
	api.Time:        {"2020-01-02T03:04:05Z"},
	api.MicroTime:   {"2020-01-02T03:04:05.000006Z"},
}

// A sampler makes data of a type, with some fields absent or null.
type sampler struct {
	*rand.Rand
	// mistyped is how many values in a thousand are of any type at all.
	mistyped int
	depth    int
}

func (s sampler) value(of *api.Type) any {
	switch {
	case s.IntN(1000) < s.mistyped:
		others := []any{"text", int64(1), 1.0, 1.5, true, []any{"a"}, []any{int64(1)}, map[string]any{"a": "b"}}
		return others[s.IntN(len(others))]
	case s.IntN(20) == 0 || s.depth > 7: // some types hold themselves
		return nil
	case of.Shape == api.Object:
		return s.fields(of)
	case of.Shape == api.List:
		return []any{s.value(of.Elem), s.value(of.Elem)}[:s.IntN(3)]
	case of.Shape == api.Map:
		return map[string]any{"a": s.value(of.Elem), "b": s.value(of.Elem)}
	case len(samples[of.Shape]) == 0:
		return nil
	}
	return samples[of.Shape][s.IntN(len(samples[of.Shape]))]
}

func (s sampler) fields(of *api.Type) map[string]any {
	s.depth++
	fields := map[string]any{"notAField": "a"}
	for _, name := range api.Newest().FieldNames(of) {
		if s.IntN(3) > 0 {
			fields[name] = s.value(api.Newest().Field(of, name))
		}
	}
	return fields
}

func TestDecodingAgreesWithKubernetes(t *testing.T) {
	random, kinds := rand.New(rand.NewPCG(1, 0)), 0
	for _, kind := range api.Newest().Kinds() {
		gvk := schema.FromAPIVersionAndKind(kind.APIVersion, kind.Name)
		if !legacyscheme.Scheme.Recognizes(gvk) {
			continue
		}
		kinds++
		for round := range 20 {
			mistyped := round % 2 * 10
			data := sampler{Rand: random, mistyped: mistyped}.fields(kind.Type)
			got, _ := legacyscheme.Scheme.New(gvk)
			want, quick := got.DeepCopyObject(), got.DeepCopyObject()
			gotErr, wantErr := toTyped(data, got), runtime.DefaultUnstructuredConverter.FromUnstructured(data, want)
			if (gotErr == nil) != (wantErr == nil) || wantErr == nil && !reflect.DeepEqual(got, want) {
				t.Fatalf("%s of %v:\ngot  %v, %v\nwant %v, %v", gvk, data, got, gotErr, want, wantErr)
			}
			if mistyped == 0 && !fill(reflect.ValueOf(quick).Elem(), data) {
				t.Fatalf("%s: fill declines %v", gvk, data)
			}
		}
	}
	if kinds < 50 {
		t.Errorf("only %d kinds were tried", kinds)
	}
}
