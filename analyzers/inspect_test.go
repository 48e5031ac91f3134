package analyzers_test

import (
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/kval-lint/kval-lint/analyzers"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/inspect"
)

// rendered reads back what `render` prints of a unit, with the masked values put back.
func rendered(t *testing.T, unit *model.Unit, where func(string) string) (objects []*model.Object) {
	t.Helper()
	text, err := inspect.Render(unit, where)
	documents := source.ParseYAML(source.NewFile("", text))
	if err != nil || len(documents) != len(unit.Objects) {
		t.Fatalf("%d objects give %v:\n%s", len(unit.Objects), err, text)
	}
	for i, document := range documents {
		data, _ := unmasked(document.Data, unit.Objects[i].Data).(map[string]any)
		objects = append(objects, &model.Object{Data: data})
	}
	return objects
}

func unmasked(shown, built any) any {
	switch shown := shown.(type) {
	case string:
		if strings.Contains(shown, secret.Stars) {
			return built
		}
	case []any:
		for i, item := range shown {
			shown[i] = unmasked(item, source.Get[any](built, i))
		}
	case map[string]any:
		for key, item := range shown {
			if strings.Contains(key, secret.Stars) {
				return built
			}
			shown[key] = unmasked(item, source.Get[any](built, key))
		}
	}
	return shown
}

var objectHeader = regexp.MustCompile(`(?m)^apiVersion: \S*v\d\S*\nkind: [A-Z]\w+\nmetadata:`)

// One engine serves both properties, since its builds take most of the time.
func TestListAccountsForEveryFileAndRenderKeepsEveryField(t *testing.T) {
	eachFixture(t, "*", func(t *testing.T, f *fixture.Fixture) {
		e, err := engine.New(t.Context(), engine.Options{FS: f.Files, Analyzers: analyzers.All(), Kubernetes: oracleRelease, BuildTime: time.Hour})
		if err != nil {
			t.Fatal(err)
		}
		result, err := e.Check(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		listed := map[string]inspect.File{}
		for _, file := range inspect.List(t.Context(), e, nil, result).Files {
			listed[file.Path] = file
		}
		for name, content := range f.Files {
			if file := listed[name]; inventory.FormatOf(name)&(inventory.Data|inventory.Terraform) != 0 && file.Evidence == "" {
				t.Errorf("%s is not accounted for", name)
			} else if file.Status == inspect.Other && objectHeader.Match(content.Data) {
				t.Errorf("%s holds an object, but is passed over because %s", name, file.Evidence)
			}
		}
		if strings.Contains(f.Name, "limits") || strings.Contains(f.Name, "hostile") {
			return // their objects are as large as the limits allow
		}
		for _, checked := range result.Units {
			unit := e.Unit(checked.Job)
			for i, object := range rendered(t, unit, func(path string) string { return path }) {
				if !reflect.DeepEqual(object.Data, unit.Objects[i].Data) {
					t.Errorf("%s is printed as\n%v\nbut is\n%v", object, object.Data, unit.Objects[i].Data)
				}
			}
		}
	})
}
