package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

func (p *pool) applyPatch(s *step) {
	switch {
	case s.patch.target != nil:
		var object *model.Object
		if len(s.objects) > 0 {
			object = s.objects[0]
		}
		for _, it := range p.items {
			if named := slices.ContainsFunc(it.ids, s.patch.selects); named || it.renamed {
				p.touch(it, touch{step: s, object: object, unsure: !named || !hasMetadata(s.patch.target, it.source().Data)})
			}
		}
	case len(s.objects) == 0:
		// Nothing says which object the patch was for.
		for _, it := range p.items {
			p.touch(it, touch{step: s, unsure: true})
		}
	default:
		for _, object := range s.objects {
			p.applyMergePatch(s, object)
		}
	}
}

func (p *pool) applyMergePatch(s *step, object *model.Object) {
	id, found := idOf(object.Data), false
	for _, it := range p.items {
		if named := slices.ContainsFunc(it.ids, id.Equals); named || it.renamed && it.id().Kind == id.Kind {
			p.touch(it, touch{step: s, object: object, unsure: !named})
			found = true
		}
	}
	if s.orphan = s.orphan || !found; !found && s.dropped {
		if meant := nearest(s.candidates, id); meant != nil {
			meant.touches = append(meant.touches, touch{step: s, object: object, unsure: true})
		}
	}
}

func (p *pool) touch(it *item, t touch) {
	t.targets, it.touches = append(t.targets, it), append(it.touches, t)
	if t.operation != nil {
		t.countOperation(it)
	}
	switch {
	case t.dropped:
		// Where it is known what the step would have written, the tracer excuses just that.
		it.partial = it.partial || t.operation == nil && (t.object == nil || t.object.Data["$patch"] != nil)
	case t.unsure:
	case t.operation != nil && t.operation.text("value") != "" && t.operation.text("op") != "test":
		switch value := t.operation.text("value"); t.operation.text("path") {
		case "/metadata/name":
			it.rename(func(id *resid.ResId) { id.Name = value })
		case "/metadata/namespace":
			it.rename(func(id *resid.ResId) { id.Namespace = value })
		case "/kind":
			it.rename(func(id *resid.ResId) { id.Gvk = runner.KindOf(id.ApiVersion(), value) })
		case "/apiVersion":
			it.rename(func(id *resid.ResId) { id.Gvk = runner.KindOf(value, id.Kind) })
		}
	case t.object == nil:
	case t.object.Data["$patch"] == "delete":
		p.items = p.where(func(other *item) bool { return other != it })
	case t.patch.renames:
		it.rename(func(id *resid.ResId) { id.Name, id.Kind = t.object.Name(), t.object.Kind() })
	}
}

func (p *pool) applyReplacement(s *step) {
	replacement := decode[types.Replacement](s.value)
	if replacement.Source != nil {
		s.targets = p.where(func(it *item) bool {
			return slices.ContainsFunc(it.ids, func(id resid.ResId) bool { return id.IsSelectedBy(replacement.Source.ResId) })
		})
		s.orphan = len(s.targets) == 0 && len(p.where(func(it *item) bool { return it.renamed })) == 0
	}
	for _, it := range p.items {
		it.touches = append(it.touches, touch{step: s})
	}
	s.countReplacement(replacement)
	for _, target := range replacement.Targets {
		if target == nil || len(target.FieldPaths) > 0 && !slices.ContainsFunc(target.FieldPaths, isIdentityField) {
			continue
		}
		for _, it := range p.where(replaces(target)) {
			it.renamed = true
		}
	}
}

func isIdentityField(path string) bool {
	return path == "metadata.name" || path == "metadata.namespace"
}

// replaces returns a test for the items that a replacement's target names.
func replaces(target *types.TargetSelector) func(*item) bool {
	none := func(*item) bool { return false }
	if target == nil || target.Select == nil || slices.Contains(target.Reject, nil) {
		return none
	}
	pattern, err := types.NewTargetSelectorRegex(target)
	if err != nil {
		return none
	}
	return func(it *item) bool {
		return slices.ContainsFunc(it.ids, pattern.Selects) && !pattern.RejectsAny(it.ids)
	}
}

// selection returns a test for the names that a patch's target matches.
func selection(target *types.Selector) func(resid.ResId) bool {
	pattern, err := types.NewSelectorRegex(target)
	return func(id resid.ResId) bool {
		return err == nil && pattern.MatchGvk(id.Gvk) && pattern.MatchName(id.Name) && pattern.MatchNamespace(id.EffectiveNamespace())
	}
}

// selectorFaults reports the parts of a patch's target that kustomize cannot parse.
func selectorFaults(target entry) []model.Finding {
	var faults []model.Finding
	for _, key := range sortedKeys(target.fields()) {
		field := target.child(key)
		if strings.HasSuffix(key, "Selector") {
			if _, err := labels.Parse(field.text()); err != nil {
				faults = append(faults, field.finding(ruleBuild, "%s %q is not a selector such as app=web,tier!=test", key, field.text()))
			}
		} else if _, err := regexp.Compile(field.text()); err != nil {
			faults = append(faults, field.finding(ruleBuild, `kustomize reads a target's %s as a regular expression, and %q is not one; ".*" matches any text`, key, field.text()))
		}
	}
	return faults
}

// hasMetadata reports whether an object has the labels and annotations that a target asks for.
func hasMetadata(target *types.Selector, data map[string]any) bool {
	matches := func(expression, field string) bool {
		if expression == "" {
			return true
		}
		set := labels.Set{}
		for key, value := range source.Get[map[string]any](data, "metadata", field) {
			set[key] = textAt(value)
		}
		selector, err := labels.Parse(expression)
		return err == nil && selector.Matches(set)
	}
	return matches(target.LabelSelector, "labels") && matches(target.AnnotationSelector, "annotations")
}

// applied reports whether a touch took effect, now that the built object is known.
func (t touch) applied(built map[string]any) bool {
	name := textAt(built, "metadata", "name")
	switch {
	case t.dropped || !t.unsure:
		return !t.dropped
	case t.patch.target == nil:
		return strings.Contains(name, t.object.Name())
	}
	target := t.patch.target
	return hasMetadata(target, built) && (target.Kind == "" || target.Kind == textAt(built, "kind")) && strings.Contains(name, target.Name)
}

// nearest returns the item that an id which matches nothing most likely means:
// one with the same name, or else of the same kind with a similar name.
func nearest(items []*item, id resid.ResId) *item {
	byName := map[string]*item{}
	var otherKind *item
	for _, it := range items {
		for _, had := range it.ids {
			if id.Kind == "" || strings.EqualFold(had.Kind, id.Kind) {
				byName[had.Name] = it
			} else if _, similar := suggest.Nearest(id.Kind, []string{had.Kind}); similar && had.Name == id.Name {
				otherKind = it
			}
		}
	}
	if same := byName[id.Name]; same != nil {
		return same
	}
	if match, found := suggest.Nearest(id.Name, sortedKeys(byName)); found {
		return byName[match.Name]
	}
	return otherKind
}
