package ledger

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func (p *pool) applyPatch(s *Outcome) {
	switch {
	case s.Patch.Target != nil:
		var object *model.Object
		if len(s.Objects) > 0 {
			object = s.Objects[0]
		}
		for _, it := range p.items {
			if named := slices.ContainsFunc(it.IDs, s.Patch.Selects); named || it.Renamed {
				p.touch(it, Touch{Outcome: s, Object: object, Unsure: !named || !HasMetadata(s.Patch.Target, it.Source().Data)})
			}
		}
	case len(s.Objects) == 0:
		// Nothing says which object the patch was for.
		for _, it := range p.items {
			p.touch(it, Touch{Outcome: s, Unsure: true})
		}
	default:
		for _, object := range s.Objects {
			p.applyMergePatch(s, object)
		}
	}
}

func (p *pool) applyMergePatch(s *Outcome, object *model.Object) {
	id, found := IDOf(object.Data), false
	for _, it := range p.items {
		if named := slices.ContainsFunc(it.IDs, id.Equals); named || it.Renamed && it.ID().Kind == id.Kind {
			p.touch(it, Touch{Outcome: s, Object: object, Unsure: !named})
			found = true
		}
	}
	if s.Orphan = s.Orphan || !found; !found && s.Dropped {
		if meant := nearest(s.Candidates, id); meant != nil {
			meant.Touches = append(meant.Touches, Touch{Outcome: s, Object: object, Unsure: true})
		}
	}
}

func (p *pool) touch(it *Item, t Touch) {
	t.Targets, it.Touches = append(t.Targets, it), append(it.Touches, t)
	if t.Operation != nil {
		t.countOperation(it)
	}
	switch {
	case t.Dropped:
		// Where it is known what the step would have written, the tracer excuses just that.
		it.Partial = it.Partial || t.Operation == nil && (t.Object == nil || t.Object.Data["$patch"] != nil)
	case t.Unsure:
	case t.Operation != nil && t.Operation.Text("value") != "" && t.Operation.Text("op") != "test":
		switch value := t.Operation.Text("value"); t.Operation.Text("path") {
		case "/metadata/name":
			it.rename(func(id *resid.ResId) { id.Name = value })
		case "/metadata/namespace":
			it.rename(func(id *resid.ResId) { id.Namespace = value })
		case "/kind":
			it.rename(func(id *resid.ResId) { id.Gvk = runner.KindOf(id.ApiVersion(), value) })
		case "/apiVersion":
			it.rename(func(id *resid.ResId) { id.Gvk = runner.KindOf(value, id.Kind) })
		}
	case t.Object == nil:
	case t.Object.Data["$patch"] == "delete":
		p.items = p.where(func(other *Item) bool { return other != it })
	case t.Patch.Renames:
		it.rename(func(id *resid.ResId) { id.Name, id.Kind = t.Object.Name(), t.Object.Kind() })
	}
}

func (p *pool) applyReplacement(s *Outcome) {
	replacement := steps.Decode[types.Replacement](s.Value)
	if replacement.Source != nil {
		s.Targets = p.where(func(it *Item) bool {
			return slices.ContainsFunc(it.IDs, func(id resid.ResId) bool { return id.IsSelectedBy(replacement.Source.ResId) })
		})
		s.Orphan = len(s.Targets) == 0 && len(p.where(func(it *Item) bool { return it.Renamed })) == 0
	}
	for _, it := range p.items {
		it.Touches = append(it.Touches, Touch{Outcome: s})
	}
	s.countReplacement(replacement)
	for _, target := range replacement.Targets {
		if target == nil || len(target.FieldPaths) > 0 && !slices.ContainsFunc(target.FieldPaths, isIdentityField) {
			continue
		}
		for _, it := range p.where(Replaces(target)) {
			it.Renamed = true
		}
	}
}

func isIdentityField(path string) bool {
	return path == "metadata.name" || path == "metadata.namespace"
}

// Replaces returns a test for the items that a replacement's target names.
func Replaces(target *types.TargetSelector) func(*Item) bool {
	none := func(*Item) bool { return false }
	if target == nil || target.Select == nil || slices.Contains(target.Reject, nil) {
		return none
	}
	pattern, err := types.NewTargetSelectorRegex(target)
	if err != nil {
		return none
	}
	return func(it *Item) bool {
		return slices.ContainsFunc(it.IDs, pattern.Selects) && !pattern.RejectsAny(it.IDs)
	}
}

// Selection returns a test for the names that a patch's target matches.
func Selection(target *types.Selector) func(resid.ResId) bool {
	pattern, err := types.NewSelectorRegex(target)
	// Most names are no patterns, and every patch asks about every object.
	isLiteral := target.Name != "" && regexp.QuoteMeta(target.Name) == target.Name
	return func(id resid.ResId) bool {
		return err == nil && (!isLiteral || id.Name == target.Name) && pattern.MatchGvk(id.Gvk) && pattern.MatchName(id.Name) && pattern.MatchNamespace(id.EffectiveNamespace())
	}
}

// HasMetadata reports whether an object has the labels and annotations that a target asks for.
func HasMetadata(target *types.Selector, data map[string]any) bool {
	matches := func(expression, field string) bool {
		if expression == "" {
			return true
		}
		set := labels.Set{}
		for key, value := range source.Get[map[string]any](data, "metadata", field) {
			set[key] = steps.TextAt(value)
		}
		selector, err := labels.Parse(expression)
		return err == nil && selector.Matches(set)
	}
	return matches(target.LabelSelector, "labels") && matches(target.AnnotationSelector, "annotations")
}

// Applied reports whether a touch took effect, now that the built object is known.
func (t Touch) Applied(built map[string]any) bool {
	name := steps.TextAt(built, "metadata", "name")
	switch {
	case t.Dropped || !t.Unsure:
		return !t.Dropped
	case t.Patch.Target == nil:
		return strings.Contains(name, t.Object.Name())
	}
	target := t.Patch.Target
	return HasMetadata(target, built) && (target.Kind == "" || target.Kind == steps.TextAt(built, "kind")) && strings.Contains(name, target.Name)
}
