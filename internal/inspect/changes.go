package inspect

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/change"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// Changes sums up a comparison for the targets of a run.
func Changes(c *change.Comparison, options engine.Options) *report.Changes {
	s := &summer{Comparison: c, options: options, Changes: &report.Changes{Groups: []report.ChangeGroup{}, NotCompared: []report.NotCompared{}}, facts: map[string]*fact{}}
	for _, unit := range c.After {
		s.noteFault(unit, "")
		isNews := unit.IsComparable() && !c.IsRecast(unit)
		for _, p := range unit.Pairs {
			if p.Old == nil && isNews {
				s.addWhole(p.New, report.Added, c.CauseOfAdding, &s.Added)
			} else if p.IsChanged() && s.isShown(p.New) {
				s.addFields(p)
			}
		}
	}
	for _, unit := range c.Before {
		s.noteFault(unit, "in the base: ")
		isNews := unit.IsComparable() && !c.IsRecast(unit)
		for _, p := range unit.Pairs {
			if p.New == nil && isNews {
				s.addWhole(p.Old, report.Removed, c.CauseOfRemoving, &s.Removed)
			}
		}
	}
	s.group()
	return s.Changes
}

type summer struct {
	*change.Comparison
	*report.Changes
	options engine.Options
	facts   map[string]*fact
	order   []*fact
}

// A fact is one object that comes or goes, or one field that changes, wherever it holds.
type fact struct {
	action, kind string
	field        report.FieldChange
	units        []report.ChangedUnit
	names        []string
}

func (s *summer) isShown(m *change.Member) bool {
	isSkipped := slices.Contains(s.options.SkipKinds, m.Kind()) || slices.Contains(s.options.SkipKinds, m.APIVersion()+"/"+m.Kind())
	return !isSkipped && s.isOfInterest(m.Unit)
}

func (s *summer) isOfInterest(unit *change.Unit) bool {
	return unit.Purpose.Use.IsApplied() && (s.options.Excluded == nil || !s.options.Excluded(unit.Job.Home))
}

// isSelected reports whether a target holds a unit, what deploys it, or the line of a change to it.
func (s *summer) isSelected(unit *change.Unit, cause source.Span) bool {
	return s.options.Targets == nil || slices.ContainsFunc(s.options.Targets, func(target model.Target) bool {
		holds := func(name string) bool { return snapshot.Within(target.Path, name) }
		return holds(unit.Job.Home) || slices.ContainsFunc(unit.Job.Replaces, holds) || slices.Contains(unit.Job.Reads, target.Path) ||
			!cause.IsZero() && holds(cause.File.Path)
	})
}

// noteFault lists a unit once. It leaves out one that fails as it did, and that the change is not to.
func (s *summer) noteFault(unit *change.Unit, when string) {
	fault, isFaulty := unit.Fault()
	if !isFaulty || s.IsRecast(unit) || !s.isOfInterest(unit) || !s.isSelected(unit, fault.Span) {
		return
	}
	for _, twin := range unit.Twins {
		other, found := twin.Fault()
		sameOwner := unit.Owner == nil || twin.Owner != nil && reflect.DeepEqual(unit.Owner.Data, twin.Owner.Data)
		if found && (when != "" || other.Message == fault.Message && sameOwner && !s.Touches(unit.Job)) {
			return
		}
	}
	s.NotCompared = append(s.NotCompared, report.NotCompared{ChangedUnit: unitOf(unit), Reason: when + s.Scrub(unit, fault.Message, fault.Span)})
}

func (s *summer) addWhole(m *change.Member, action string, causeOf func(*change.Member) source.Span, count *int) {
	if !s.isShown(m) {
		return
	}
	if cause := causeOf(m); s.isSelected(m.Unit, cause) {
		s.add(m, action, report.FieldChange{Source: lineOf(cause)})
		*count++
	}
}

func (s *summer) addFields(p *change.Pair) {
	shown := 0
	for _, d := range p.Differences() {
		if isChurn(p, d) {
			if s.isSelected(p.New.Unit, source.Span{}) {
				s.Folded++
			}
			continue
		}
		if cause := s.Cause(p, d).Span; s.isSelected(p.New.Unit, cause) {
			d = s.Masked(p, d)
			field := report.FieldChange{Path: d.Label, Old: d.Old, New: d.New, Source: lineOf(cause)}
			if was, is := source.Get[string](d.Old), source.Get[string](d.New); was != "" && is != "" && strings.Contains(was+is, "\n") {
				field.Lines = change.Lines(was, is)
			}
			s.add(p.New, report.Changed, field)
			shown++
		}
	}
	s.Changed += min(shown, 1)
}

var checksumKey = regexp.MustCompile(`(?i)checksum|(^|[-_./])(hash|sha256(sum)?)$`)

// isChurn is true of what only follows from other changes: a checksum, or a label with
// a chart's version. In a claim template such a label is news, as it cannot change.
func isChurn(p *change.Pair, d change.Difference) bool {
	within, key := d.NewPath.Parent(), d.NewPath.Key()
	if p.IsRehashed() && d.Label == "metadata.name" || model.IsEncrypted(p.New.Data) && d.NewPath[0] == "sops" {
		return true
	}
	if d.Old == nil || d.New == nil || within.Parent().Key() != "metadata" || slices.Contains(within, "volumeClaimTemplates") {
		return false
	}
	if within.Key() == "annotations" {
		return checksumKey.MatchString(key)
	}
	labels := source.Get[map[string]any](p.New.Data, within...)
	return within.Key() == "labels" && (key == "helm.sh/chart" || key == "chart" || key == "app.kubernetes.io/version" && labels["helm.sh/chart"] != nil)
}

func lineOf(span source.Span) *report.SourceLine {
	if span.IsZero() || span.File.External {
		return nil
	}
	return &report.SourceLine{Path: span.File.Path, Line: span.From().Line}
}

func unitOf(unit *change.Unit) report.ChangedUnit {
	name := cmp.Or(unit.Name, unit.ID)
	if unit.Owner != nil {
		name = unit.Owner.String()
	}
	return report.ChangedUnit{Cluster: unit.Cluster, Deployer: string(unit.Deployer), Name: name}
}

func (s *summer) add(m *change.Member, action string, field report.FieldChange) {
	key := change.Spell([]any{action, m.Kind(), field})
	if field.Source == nil || action != report.Changed {
		key += m.Name() // one line may bring in or drop many objects, each of which is news
	}
	if s.facts[key] == nil {
		s.facts[key] = &fact{action: action, kind: m.Kind(), field: field}
		s.order = append(s.order, s.facts[key])
	}
	f, id := s.facts[key], m.Identity()
	f.units, f.names = append(f.units, unitOf(m.Unit)), append(f.names, path.Join(id.Namespace, id.Name))
}

func compareUnits(a, b report.ChangedUnit) int {
	return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Deployer, b.Deployer), cmp.Compare(a.Name, b.Name))
}

// group gathers the facts that hold in the same units, and in those, of the same objects.
func (s *summer) group() {
	groups, objects := map[string]int{}, map[string]int{}
	for _, f := range s.order {
		slices.SortFunc(f.units, compareUnits)
		slices.Sort(f.names)
		f.units, f.names = slices.Compact(f.units), slices.Compact(f.names)
		where := fmt.Sprintf("%q", f.units)
		if _, known := groups[where]; !known {
			groups[where], s.Groups = len(s.Groups), append(s.Groups, report.ChangeGroup{Units: f.units})
		}
		group, what := &s.Groups[groups[where]], fmt.Sprintf("%d %s %s %q", groups[where], f.action, f.kind, f.names)
		if _, known := objects[what]; !known {
			objects[what], group.Objects = len(group.Objects), append(group.Objects, report.ObjectChange{Action: f.action, Kind: f.kind, Names: f.names})
		}
		if object := &group.Objects[objects[what]]; f.action == report.Changed {
			object.Fields = append(object.Fields, f.field)
		} else {
			object.Source = f.field.Source
		}
	}
	// What is shared comes first.
	slices.SortStableFunc(s.Groups, func(a, b report.ChangeGroup) int {
		return cmp.Or(cmp.Compare(len(b.Units), len(a.Units)), slices.CompareFunc(a.Units, b.Units, compareUnits))
	})
}
