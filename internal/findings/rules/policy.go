package rules

import (
	"github.com/kval-lint/kval-lint/internal/ground/glob"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// All stands for every rule where rules are enabled or disabled.
const All = "all"

// An Override changes rules for some paths.
type Override struct {
	// Paths chooses the files that it is for. None means every file.
	Paths glob.Set
	// Enabled is keyed by rule ID or All. A rule's own entry beats All.
	Enabled map[string]bool
	Levels  map[string]model.Level
}

// A Policy gives each rule its level. Every rule starts enabled.
type Policy struct {
	Rules Set
	// Overrides apply in order, so the last one wins.
	Overrides []Override
}

// Level returns a rule's level for a file, and whether it is enabled there.
func (p Policy) Level(rule *model.Rule, path string) (level model.Level, enabled bool) {
	id := rule.ID
	level, enabled = rule.Level, true
	for _, override := range p.Overrides {
		if len(override.Paths) > 0 && !override.Paths.Match(path) {
			continue
		}
		for _, key := range []string{All, id} {
			if on, set := override.Enabled[key]; set {
				enabled = on
			}
		}
		if chosen, set := override.Levels[id]; set {
			level = chosen
		}
	}
	return level, enabled
}

// LevelOf returns a finding's level, and whether its rule is enabled for its file.
func (p Policy) LevelOf(finding model.Finding) (level model.Level, enabled bool) {
	level, enabled = p.Level(finding.Rule, finding.Span.File.Path)
	return min(level, finding.Ceiling()), enabled
}

// EnabledAnywhere reports whether a rule may be on for some file.
func (p Policy) EnabledAnywhere(rule *model.Rule) bool {
	enabled := true
	for _, override := range p.Overrides {
		on, set := override.Enabled[rule.ID]
		if !set {
			on, set = override.Enabled[All]
		}
		if set && (on || len(override.Paths) == 0) {
			enabled = on
		}
	}
	return enabled
}

// NewOverride returns an Override that changes nothing yet.
func NewOverride() Override {
	return Override{Enabled: map[string]bool{}, Levels: map[string]model.Level{}}
}

// Switch enables or disables a rule of the set, or All of them.
func (o Override) Switch(set Set, id string, on bool) error {
	o.Enabled[id] = on
	if id == All {
		return nil
	}
	return set.Check(id)
}

// SetLevel gives a rule of the set the level with a name.
func (o Override) SetLevel(set Set, id, name string) (err error) {
	if err := set.Check(id); err != nil {
		return err
	}
	o.Levels[id], err = model.ParseLevel(name)
	return err
}
