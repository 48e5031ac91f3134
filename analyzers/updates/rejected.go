package updates

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kval-lint/kval-lint/internal/change"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube"
	"github.com/kval-lint/kval-lint/internal/kube/server"
	"github.com/kval-lint/kval-lint/internal/scope"
)

const (
	// mostTrials bounds the differences that are tried as the cause of one rejection.
	mostTrials = 16
	// longestValue and longestAnswer keep a message to a line or two.
	longestValue, longestAnswer = 80, 240
)

// A judge asks the server about the changed objects of one unit.
type judge struct {
	*scope.Scope
	budget server.Budget
}

// An update returns what the server refuses when some data follows a pair's old object.
type update func(after map[string]any) field.ErrorList

func (j *judge) rejected(p *change.Pair) (findings []model.Finding) {
	if p.Old.Name() != p.New.Name() || p.Old.APIVersion() != p.New.APIVersion() || p.New.Name() == "" || isMadeAgain(p) {
		return nil
	}
	try := j.updateOf(p)
	if try == nil {
		return nil
	}
	rejections := slices.Concat(try(p.New.Data), refusedGrowth(j.Change, p))
	if len(rejections) == 0 {
		return nil
	}
	differences, blamed := p.Differences(), map[string]bool{}
	for _, rejection := range rejections {
		if cause, found := blame(rejection, differences, p, try); found && !blamed[cause.Label] {
			blamed[cause.Label] = true
			findings = append(findings, j.finding(p, cause, rejection))
		}
	}
	return findings
}

// updateOf returns nil for a kind that nothing at hand defines.
func (j *judge) updateOf(p *change.Pair) update {
	if kind := j.Server.API.Kind(p.New.APIVersion(), p.New.Kind()); kind != nil {
		method := methodOf(p.New)
		return func(after map[string]any) field.ErrorList {
			return server.Update(kind, asSent(p.Old.Data), asSent(after), method)
		}
	}
	var definitions []*server.Definition
	for _, crd := range j.crdsOf(p.New) {
		if definition := kube.DefinitionOf(j.Server, crd, p.New.Version()); definition != nil && !slices.Contains(definitions, definition) {
			definitions = append(definitions, definition)
		}
	}
	if len(definitions) == 0 {
		return nil
	}
	// Nobody knows which copy of a CRD is installed, so every one must refuse.
	return func(after map[string]any) (rejections field.ErrorList) {
		for _, definition := range definitions {
			if rejections = definition.Update(asSent(p.Old.Data), asSent(after), &j.budget); len(rejections) == 0 {
				return nil
			}
		}
		return rejections
	}
}

// asSent leaves out what decryption takes away.
func asSent(data map[string]any) map[string]any {
	if model.IsEncrypted(data) {
		data = maps.Clone(data)
		delete(data, "sops")
	}
	return data
}

func (j *judge) crdsOf(m *change.Member) []*model.Object {
	own := slices.DeleteFunc(slices.Clone(m.Unit.Objects), func(other *model.Object) bool {
		group, kind, _ := other.Defines()
		return group != m.Group() || kind != m.Kind()
	})
	if len(own) > 0 {
		return own
	}
	if crds := j.Server.CRDs(m.Group(), m.Kind()); len(crds) > 0 {
		return crds
	}
	if released, _ := j.Server.ReleasedCRDs(m.Group(), m.Kind()); len(released) > 0 {
		return released
	}
	if schema, _ := j.Server.CatalogSchema(m.Object); schema != nil && schema.Rules() != nil {
		return []*model.Object{schema.Rules()}
	}
	return nil
}

// refusedGrowth is the admission plugin PersistentVolumeClaimResize, for a claim whose
// class the same cluster gets from the repository.
func refusedGrowth(c *change.Comparison, p *change.Pair) field.ErrorList {
	if p.New.Kind() != "PersistentVolumeClaim" || p.New.Group() != "" {
		return nil
	}
	was, errWas := resource.ParseQuantity(source.Get[string](p.Old.Data, "spec", "resources", "requests", "storage"))
	is, errIs := resource.ParseQuantity(source.Get[string](p.New.Data, "spec", "resources", "requests", "storage"))
	if cmp.Or(errWas, errIs) != nil || is.Cmp(was) <= 0 {
		return nil
	}
	name, isKnown := source.Get[string](p.Old.Data, "spec", "storageClassName"), false
	for _, unit := range c.After {
		for _, object := range unit.Objects {
			if unit.Cluster == p.New.Unit.Cluster && object.Kind() == "StorageClass" && object.Name() == name {
				if isKnown = true; object.Partial || object.Data["allowVolumeExpansion"] != nil && object.Data["allowVolumeExpansion"] != false {
					return nil
				}
			}
		}
	}
	if !isKnown {
		return nil
	}
	return field.ErrorList{field.Forbidden(field.NewPath("spec", "resources", "requests", "storage"),
		fmt.Sprintf("a claim grows only if its StorageClass has allowVolumeExpansion, and %q has not", name))}
}

// blame finds the difference that a rejection comes of. The server often names only
// "spec", so each is tried alone, starting with those nearest to the field it names.
func blame(rejection *field.Error, differences []change.Difference, p *change.Pair, try update) (_ change.Difference, found bool) {
	nearness := func(d change.Difference) int {
		path, n := d.NewPath.String(), 0
		for n < min(len(path), len(rejection.Field)) && path[n] == rejection.Field[n] {
			n++
		}
		return n
	}
	nearest := slices.SortedStableFunc(slices.Values(differences), func(a, b change.Difference) int { return nearness(b) - nearness(a) })
	if len(nearest) == 0 {
		return change.Difference{}, false
	}
	for i := 0; len(nearest) > 1 && i < min(len(nearest), mostTrials); i++ {
		if slices.ContainsFunc(try(nearest[i].Alone(p.Old.Data)), func(err *field.Error) bool { return err.Field == rejection.Field }) {
			return nearest[i], true
		}
	}
	return nearest[0], true
}

func (j *judge) finding(p *change.Pair, cause change.Difference, rejection *field.Error) model.Finding {
	location := j.Change.Cause(p, cause)
	if model.AnyPlaceholder(text(cause.Old), text(cause.New)) && p.New.Origin.Locate(cause.NewPath, source.Value).Trust != source.Exact ||
		model.IsEncrypted(p.New.Data) && strings.Contains(change.Spell(cause.New), "ENC[") ||
		cause.Old != nil && p.Old.Origin.Locate(cause.OldPath, source.Value).Trust == source.Unknown {
		location = location.AtMost(source.Unknown)
	}
	shown := j.Change.Masked(p, cause)
	finding := model.At(location, ruleRejected, describe(shown, p.New.Kind()))
	// The rest of a long answer is a diff of Go values.
	answer, _, _ := strings.Cut(rejection.Detail, "\n")
	answer = j.Change.Scrub(p.Old.Unit, answer, source.Span{})
	finding.Notes = append([]source.Related{
		{Message: "in " + p.New.String()},
		{Message: fmt.Sprintf("the server says of %s: %s", cmp.Or(strings.TrimPrefix(rejection.Field, "<nil>"), "it"), safetext.Truncate(answer, longestAnswer))},
	}, finding.Notes...)
	finding.Help, finding.About, finding.Explained = wayOut(p, rejection), p.New.Object, false
	if doubt := doubtOf(p); doubt != "" {
		finding = finding.AtMost(model.Warning)
		finding.Excuse = doubt
	}
	return finding
}

func text(value any) string { return source.Get[string](value) }

func describe(d change.Difference, kind string) string {
	spell := func(value any) string { return safetext.Truncate(change.Spell(value), longestValue) }
	switch {
	case d.Old == nil:
		return fmt.Sprintf("an existing %s cannot be given %s: %s", kind, d.Label, spell(d.New))
	case d.New == nil:
		return fmt.Sprintf("an existing %s cannot lose %s, which was %s", kind, d.Label, spell(d.Old))
	}
	return fmt.Sprintf("an existing %s cannot change %s from %s to %s", kind, d.Label, spell(d.Old), spell(d.New))
}
