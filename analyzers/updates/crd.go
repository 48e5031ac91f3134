package updates

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/kval-lint/kval-lint/internal/change"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// mostBreakages keeps the upgrade of a large CRD from burying the rest.
const mostBreakages = 10

// A breakage is a difference between two CRDs that some valid resource does not survive.
type breakage struct {
	change.Difference
	message string
}

func breakages(c *change.Comparison, p *change.Pair) (findings []model.Finding) {
	all := brokenVersions(p)
	for _, broken := range all[:min(len(all), mostBreakages)] {
		finding := model.At(c.Cause(p, broken.Difference), ruleBreakingCRD, broken.message)
		finding.Notes = append([]source.Related{{Message: "in " + p.New.String()}}, finding.Notes...)
		finding.Help, finding.About = "leave this version as it was, and make the change in a new one", p.New.Object
		findings = append(findings, finding)
	}
	if more := len(all) - len(findings); more > 0 {
		last := &findings[len(findings)-1]
		last.Notes = append(last.Notes, source.Related{Message: fmt.Sprintf("this CRD has %d more such changes", more)})
	}
	return findings
}

func brokenVersions(p *change.Pair) (all []breakage) {
	versions := source.Path{"spec", "versions"}
	news := source.Get[[]any](p.New.Data, versions...)
	_, kind, _ := p.New.Defines()
	for i, old := range source.Get[[]any](p.Old.Data, versions...) {
		name := source.Get[string](old, "name")
		j := slices.IndexFunc(news, func(now any) bool { return source.Get[string](now, "name") == name })
		switch {
		case !source.Get[bool](old, "served"):
		case j < 0 && source.Get[bool](old, "storage") && !isMadeAgain(p):
			// The server refuses that, which is another rule's finding.
		case j < 0:
			gone := change.Difference{OldPath: versions.Child(i, "name"), NewPath: versions.Child(len(news)), Old: name}
			all = append(all, breakage{gone, fmt.Sprintf("%s loses its version %s, so manifests and clients that use it fail", kind, name)})
		case !source.Get[bool](news[j], "served"):
			unserved := change.Difference{OldPath: versions.Child(i, "served"), NewPath: versions.Child(j, "served"), Old: true, New: false}
			all = append(all, breakage{unserved, fmt.Sprintf("%s is no longer served as %s, so manifests and clients that use it fail", kind, name)})
		default:
			root := change.Difference{OldPath: versions.Child(i), NewPath: versions.Child(j), Old: old, New: news[j]}
			all = append(all, brokenSchema(below(root, "schema", "openAPIV3Schema"), kind+" "+name, "")...)
		}
	}
	return all
}

func below(d change.Difference, steps ...any) change.Difference {
	return change.Difference{
		OldPath: d.OldPath.Child(steps...), NewPath: d.NewPath.Child(steps...), Old: source.Get[any](d.Old, steps...), New: source.Get[any](d.New, steps...),
	}
}

// brokenSchema compares the two schemas of one field of a kind's version.
func brokenSchema(d change.Difference, of, field string) (all []breakage) {
	if d.Old == nil || d.New == nil || reflect.DeepEqual(d.Old, d.New) {
		return nil
	}
	add := func(at change.Difference, format string, args ...any) {
		all = append(all, breakage{at, fmt.Sprintf(format, args...)})
	}
	inside := func(name string) string {
		if field == "" {
			return name
		}
		return field + "." + name
	}
	if types := below(d, "type"); text(types.Old) != "" && text(types.New) != "" && types.Old != types.New && (types.Old != "integer" || types.New != "number") {
		add(types, "%s of %s changes type from %s to %s, so existing values no longer fit", field, of, types.Old, types.New)
		return all
	}
	if words := source.Get[[]any](d.New, "enum"); len(words) > 0 {
		for i, word := range source.Get[[]any](d.Old, "enum") {
			if !slices.ContainsFunc(words, func(other any) bool { return reflect.DeepEqual(word, other) }) {
				gone := below(d, "enum", i)
				gone.New = nil
				add(gone, "%s of %s no longer takes %s, so resources that have it are refused", field, of, change.Spell(word))
			}
		}
	}
	for i, name := range source.Get[[]any](d.New, "required") {
		wasRequired := slices.Contains(source.Get[[]any](d.Old, "required"), any(text(name)))
		if !wasRequired && source.Get[any](d.New, "properties", text(name), "default") == nil {
			added := below(d, "required", i)
			added.Old = nil
			add(added, "%s of %s becomes required and has no default, so resources without it are refused", inside(text(name)), of)
		}
	}
	keepsUnknown := source.Get[bool](d.New, "x-kubernetes-preserve-unknown-fields") || source.Get[any](d.New, "additionalProperties") != nil
	for _, name := range slices.Sorted(maps.Keys(source.Get[map[string]any](d.Old, "properties"))) {
		property := below(d, "properties", name)
		isImplied := field == "" && (name == "apiVersion" || name == "kind" || name == "metadata")
		if property.New == nil && !keepsUnknown && !isImplied {
			add(property, "%s loses the field %s, so resources that set it are refused or lose its value", of, inside(name))
		}
		all = append(all, brokenSchema(property, of, inside(name))...)
	}
	return slices.Concat(all, brokenSchema(below(d, "items"), of, field+"[]"), brokenSchema(below(d, "additionalProperties"), of, inside("*")))
}
