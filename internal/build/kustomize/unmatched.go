package kustomize

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// RuleNoMatch is for an entry that selects nothing.
var RuleNoMatch = model.ForAuthors("kustomize-no-match")

// Unmatched reports the patch targets, images and replacement targets that
// select nothing. It is silent where a missing input might have supplied a match.
func (b *Build) Unmatched() []model.Finding {
	var findings []model.Finding
	for _, s := range b.steps {
		for _, finding := range b.unmatched(s) {
			if !s.scope.isComponent() || b.neverMatches(s.scope, finding.Span) {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

func (b *Build) unmatched(s *step) []model.Finding {
	switch {
	// A kustomization whose resources are all commented out is waiting to be filled in.
	case s.dropped || s.blind || len(s.candidates) == 0 || b.request.Substituted && s.meetsPlaceholder():
	case s.patch != nil && s.patch.target != nil:
		return s.unmatchedTarget()
	case s.field == "replacements":
		return s.unmatchedReplacement()
	case len(s.effects) == 1 && s.effects[0].field == "images":
		return b.unmatchedImage(s)
	}
	return nil
}

// neverMatches reports whether a Component's entry is idle in every root that
// uses it. One that is offered to many builds need not apply to each.
func (b *Build) neverMatches(component *scope, at source.Span) bool {
	if component.via == nil || component.via.requested {
		return false
	}
	return !slices.ContainsFunc(b.builder.users()[component.dir.path], func(root string) bool {
		return memo(b.builder, matchedKey(root), func(builder *Builder) map[source.Span]bool { return builder.matchedIn(b.ctx, root) })[at]
	})
}

type matchedKey string

// matchedIn returns the Components' entries that select something in a root, or
// may. It needs only the ledger, not a build.
func (b *Builder) matchedIn(ctx context.Context, root string) map[source.Span]bool {
	other := b.expand(ctx, Request{Dir: root}, nil)
	other.keepLedger()
	matched := map[source.Span]bool{}
	for _, s := range other.steps {
		if !s.scope.isComponent() {
			continue
		}
		idle := other.unmatched(s)
		for _, selector := range s.selectors() {
			at := selector.at().Span
			matched[at] = matched[at] || !slices.ContainsFunc(idle, func(f model.Finding) bool { return f.Span == at })
		}
	}
	return matched
}

// selectors returns the parts of a step at which unmatched reports.
func (s *step) selectors() []entry {
	switch {
	case s.patch != nil:
		return []entry{s.child("target")}
	case len(s.effects) == 1:
		return []entry{s.effects[0].child("name")}
	}
	var selectors []entry
	for _, target := range s.child("targets").items() {
		selectors = append(selectors, target.child("select"))
	}
	return selectors
}

func (s *step) meetsPlaceholder() bool {
	return strings.Contains(encode(s.value), "${") ||
		slices.ContainsFunc(s.candidates, func(it *item) bool { return strings.Contains(it.id().Name+it.id().Namespace, "${") })
}

func (s *step) unmatchedTarget() []model.Finding {
	target := s.patch.target
	matches := slices.ContainsFunc(s.targets, func(it *item) bool {
		return it.renamed || hasMetadata(target, it.source().Data) ||
			it.mayBeRelabelledBefore(s) && (it.built == nil || hasMetadata(target, it.built.Data))
	})
	// A patch for a whole kind is a policy where it is shared between builds.
	if matches || target.Name == "" && (s.requested || s.scope.isComponent()) {
		return nil
	}
	finding := s.child("target").finding(RuleNoMatch, "the patch has no effect: its target, %s, matches nothing", describeSelector(target))
	if len(s.targets) == 0 {
		finding.Help = insteadOf(s.candidates, target)
	}
	return []model.Finding{finding}
}

// mayBeRelabelledBefore reports whether an earlier step than s can have changed
// the item's labels or annotations.
func (it *item) mayBeRelabelledBefore(s *step) bool {
	return slices.ContainsFunc(it.touchesBefore(s), func(t touch) bool {
		return t.step != it.touches[0].step && !slices.Contains([]string{"namespace", "namePrefix", "nameSuffix", "images", "replicas"}, t.field)
	})
}

func (s *step) unmatchedReplacement() []model.Finding {
	var findings []model.Finding
	for _, target := range s.child("targets").items() {
		selector := decode[*types.Selector](target.child("select").value)
		if selector == nil || selector.Name == "" {
			continue
		}
		selected := replaces(&types.TargetSelector{Select: selector})
		if !slices.ContainsFunc(s.candidates, func(it *item) bool { return it.renamed || selected(it) }) {
			finding := target.child("select").finding(RuleNoMatch, "the replacement's target, %s, matches nothing", describeSelector(selector))
			finding.Help = insteadOf(s.candidates, selector)
			findings = append(findings, finding)
		}
	}
	return findings
}

func describeSelector(selector *types.Selector) string {
	text := describe(selector.ResId)
	if selector.LabelSelector != "" {
		text += fmt.Sprintf(" with labels %q", selector.LabelSelector)
	}
	if selector.AnnotationSelector != "" {
		text += fmt.Sprintf(" with annotations %q", selector.AnnotationSelector)
	}
	return text
}

func insteadOf(candidates []*item, selector *types.Selector) string {
	it := nearest(candidates, selector.ResId)
	if it != nil && (selector.Group != "" && selector.Group != it.id().Group || selector.Version != "" && selector.Version != it.id().Version) {
		return instead(candidates, selector.ApiVersion(), selector.ResId)
	}
	return instead(candidates, "", selector.ResId)
}

func (b *Build) unmatchedImage(s *step) []model.Finding {
	name := s.effects[0].child("name")
	// kustomize reads the name as a pattern.
	pattern, err := regexp.Compile("^" + name.text() + "([:@][^/]*)?$")
	images, known := b.imagesBefore(s)
	if err != nil || !known || slices.ContainsFunc(images, func(image string) bool {
		return pattern.MatchString(image) || b.request.Substituted && strings.Contains(imageName(image), "${")
	}) {
		return nil
	}
	finding := name.finding(RuleNoMatch, "the images entry has no effect: no container has the image %q", name.text())
	for i, image := range images {
		images[i] = imageName(image)
	}
	if i := slices.IndexFunc(images, func(image string) bool { return path.Base(image) == path.Base(name.text()) }); i >= 0 {
		finding.Help = fmt.Sprintf("there is %q", images[i])
	} else if match, found := suggest.Nearest(name.text(), images); found {
		finding.Help = fmt.Sprintf("there is %q", match.Name)
	}
	return []model.Finding{finding}
}

var imageVersion = regexp.MustCompile(`[:@][^/]*$`)

func imageName(image string) string { return imageVersion.ReplaceAllString(image, "") }

// imagesBefore lists every image that the steps before s wrote. known is false
// when there may be others.
func (b *Build) imagesBefore(s *step) (images []string, known bool) {
	isImage := b.imageFields(s)
	known = true
	collect := func(data any, at source.Path) {
		source.Walk(data, at, func(field source.Path, value any) {
			if text, isText := value.(string); (isText || value == asBuilt{}) && isImage(field) {
				images, known = append(images, text), known && isText
			}
		})
	}
	for _, it := range s.candidates {
		if it.id().Kind == model.CRDKind {
			continue
		}
		for _, t := range it.touchesBefore(s) {
			switch {
			case t.dropped:
				known = false
			case t.object != nil:
				collect(t.object.Data, nil)
			case t.operation != nil:
				var at source.Path
				for _, part := range pointer(t.operation.text("path")) {
					at = append(at, part)
				}
				collect(t.operation.child("value").value, at)
			case t.field == "replacements":
				known = known && !strings.Contains(encode(t.value), "image")
			case len(t.effects) == 1 && t.effects[0].field == "images" && t.effects[0].text("newName") != "":
				images = append(images, t.effects[0].text("newName"))
			}
		}
	}
	return images, known
}

// imageFields returns a test for the fields in which a step looks for images:
// those of containers and volumes, and any that a configuration names.
func (b *Build) imageFields(s *step) func(source.Path) bool {
	configured := encode(s.child("fieldSpecs").value)
	for _, other := range b.steps {
		if text := b.files[source.Get[string](other.given)]; other.field == "configurations" && strings.Contains(text, "images") {
			configured += text
		}
	}
	return func(field source.Path) bool {
		switch key := lastKey(field); {
		case key == "image" && len(field) > 2 && (field[len(field)-3] == "containers" || field[len(field)-3] == "initContainers"):
			return true
		case key == "reference":
			return field.Parent().Key() == "image"
		default:
			return key != "" && strings.Contains(configured, "/"+key)
		}
	}
}
