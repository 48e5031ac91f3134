package explain

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/server"
)

// answers sends each object of a file to the linked server. A custom resource
// follows its CRD.
func answers(text []byte) (all []server.Answer) {
	definitions := map[string]*server.Definition{}
	for _, doc := range source.Parse(source.NewFile("objects.yaml", text)) {
		object := &model.Object{Data: doc.Fields()}
		if kind := api.Newest().Kind(object.APIVersion(), object.Kind()); kind != nil {
			all = append(all, server.Create(kind, CheckShape(api.Newest(), kind.Type, object).Repaired))
		} else if definition := definitions[object.Kind()]; definition != nil {
			all = append(all, definition.Create(object.Data, model.Create, &server.Budget{}))
		}
		if _, kind, isCRD := object.Defines(); isCRD {
			definitions[kind] = server.Compile(object, source.Get[map[string]any](object.Data, "spec", "versions", 0))
		}
	}
	return all
}

func TestTheServerStillSaysWhatEachPatternMatches(t *testing.T) {
	if err := server.Emulate(api.Newest()); err != nil {
		t.Fatal(err)
	}
	provoking, err := os.ReadFile("testdata/provoking.yaml")
	if err != nil {
		t.Fatal(err)
	}
	all := answers(provoking)
	for _, f := range fixture.Load(t, "manifests") {
		for _, file := range f.Files {
			all = append(all, answers(file.Data)...)
		}
	}
	var said []string
	hear := func(text string) {
		// A rewording sees what those before it have left.
		for _, rewording := range rewordings {
			said, text = append(said, text), rewording.server.ReplaceAllString(text, rewording.plain)
		}
	}
	for _, answer := range all {
		for _, rejection := range answer.Rejections {
			hear(rejection.Detail)
		}
		for _, warning := range answer.Warnings {
			_, detail, _ := strings.Cut(warning, ": ")
			hear(warning)
			hear(detail)
		}
	}
	said = slices.Compact(said)
	for _, pattern := range english {
		if !slices.ContainsFunc(said, pattern.MatchString) {
			t.Errorf("nothing that the server says matches %s", pattern)
		}
	}
}
