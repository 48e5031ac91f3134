package rules

import "github.com/kval-lint/kval-lint/internal/ground/glob"

// All stands for every rule where rules are enabled or disabled.
const All = "all"

// An Override changes rules for some paths.
type Override struct {
	// Paths chooses the files that it is for. None means every file.
	Paths glob.Set
	// Enabled is keyed by rule ID or All. A rule's own entry beats All.
	Enabled map[string]bool
	Levels  map[string]Level
}

// A Policy gives each rule its level. Every rule starts enabled.
type Policy struct {
	Rules Set
	// Overrides apply in order, so the last one wins.
	Overrides []Override
}

// Level returns a rule's level for a file, and whether it is enabled there.
func (p Policy) Level(id, path string) (level Level, enabled bool) {
	level, enabled = p.Rules.Get(id).Level, true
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

// NewOverride returns an Override that changes nothing yet.
func NewOverride() Override { return Override{Enabled: map[string]bool{}, Levels: map[string]Level{}} }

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
	o.Levels[id], err = parseLevel(name)
	return err
}
