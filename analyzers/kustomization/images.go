package kustomization

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

func unmatchedImage(b *kustomize.Build, s *ledger.Outcome) []model.Finding {
	name := s.Effects[0].Child("name")
	// kustomize reads the name as a pattern.
	pattern, err := regexp.Compile("^" + name.Text() + "([:@][^/]*)?$")
	images, known := imagesBefore(b, s)
	if err != nil || !known || slices.ContainsFunc(images, func(image string) bool {
		return pattern.MatchString(image) || b.IsSubstituted() && strings.Contains(imageName(image), "${")
	}) {
		return nil
	}
	finding := name.Finding(ruleNoMatch, "the images entry has no effect: no container has the image %q", name.Text())
	for i, image := range images {
		images[i] = imageName(image)
	}
	if i := slices.IndexFunc(images, func(image string) bool { return path.Base(image) == path.Base(name.Text()) }); i >= 0 {
		finding.Help = fmt.Sprintf("there is %q", images[i])
	} else if match, found := suggest.Nearest(name.Text(), images); found {
		finding.Help = fmt.Sprintf("there is %q", match.Name)
	}
	return []model.Finding{finding}
}

var imageVersion = regexp.MustCompile(`[:@][^/]*$`)

func imageName(image string) string { return imageVersion.ReplaceAllString(image, "") }

// imagesBefore lists every image that the steps before s wrote. known is false
// when there may be others.
func imagesBefore(b *kustomize.Build, s *ledger.Outcome) (images []string, known bool) {
	isImage := imageFields(b, s)
	known = true
	collect := func(data any, at source.Path) {
		source.Walk(data, at, func(field source.Path, value any) {
			if text, isText := value.(string); (isText || value == steps.AsBuilt{}) && isImage(field) {
				images, known = append(images, text), known && isText
			}
		})
	}
	for _, it := range s.Candidates {
		if it.ID().Kind == model.CRDKind {
			continue
		}
		for _, t := range it.TouchesBefore(s) {
			switch {
			case t.Dropped:
				known = false
			case t.Object != nil:
				collect(t.Object.Data, nil)
			case t.Operation != nil:
				var at source.Path
				for _, part := range steps.Pointer(t.Operation.Text("path")) {
					at = append(at, part)
				}
				collect(t.Operation.Child("value").Value, at)
			case t.Field == "replacements":
				known = known && !strings.Contains(steps.Encode(t.Value), "image")
			case len(t.Effects) == 1 && t.Effects[0].Field == "images" && t.Effects[0].Text("newName") != "":
				images = append(images, t.Effects[0].Text("newName"))
			}
		}
	}
	return images, known
}

// imageFields returns a test for the fields in which a step looks for images:
// those of containers and volumes, and any that a configuration names.
func imageFields(b *kustomize.Build, s *ledger.Outcome) func(source.Path) bool {
	configured := steps.Encode(s.Child("fieldSpecs").Value)
	for _, other := range b.Outcomes {
		if text := b.Files[source.Get[string](other.Given)]; other.Field == "configurations" && strings.Contains(text, "images") {
			configured += text
		}
	}
	return func(field source.Path) bool {
		switch key := steps.LastKey(field); {
		case key == "image" && len(field) > 2 && (field[len(field)-3] == "containers" || field[len(field)-3] == "initContainers"):
			return true
		case key == "reference":
			return field.Parent().Key() == "image"
		default:
			return key != "" && strings.Contains(configured, "/"+key)
		}
	}
}
