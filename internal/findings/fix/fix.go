// Package fix applies the edits of findings to files in memory, so that a run
// can check the result again before anything is written.
package fix

import (
	"bytes"
	"io/fs"
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/overlay"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A Fixer holds the files that have been changed so far.
type Fixer struct {
	base    *snapshot.Files
	changes map[string]*Change
	hidden  hiddenLines
}

// A Change is one file before and after its repairs, as saved.
type Change struct {
	Path          string
	Before, After []byte
	// Repairs counts the findings whose edits it holds.
	Repairs int

	hidden  hiddenLines
	history []state
	// settled is set once two repairs are seen to undo each other.
	settled bool
}

type state struct {
	saved   []byte
	repairs int
}

// New returns a Fixer that has changed nothing in a repository.
func New(base fs.FS) *Fixer {
	return &Fixer{base: snapshot.New(base), changes: map[string]*Change{}, hidden: hiddenLines{}}
}

// FS returns the repository with the changes so far.
func (f *Fixer) FS() fs.FS {
	files := map[string][]byte{}
	for _, change := range f.Changes() {
		files[change.Path] = change.After
	}
	return overlay.New(f.base, files)
}

// Changes lists the changed files by path.
func (f *Fixer) Changes() (changes []*Change) {
	for _, path := range slices.Sorted(maps.Keys(f.changes)) {
		if change := f.changes[path]; !bytes.Equal(change.Before, change.After) {
			changes = append(changes, change)
		}
	}
	return changes
}

// Apply takes the findings of a run over FS, with their edits proved, and reports
// whether it changed a file. Of repairs that overlap it takes the first.
func (f *Fixer) Apply(findings []model.Finding) (changed bool) {
	f.hidden.add(findings)
	byFile := map[*source.File][]Repair{}
	for _, finding := range findings {
		if edits, usable := NewRepair(finding.Edits); usable {
			byFile[edits.File()] = append(byFile[edits.File()], edits)
		}
	}
	for file, repairs := range byFile {
		if f.changes[file.Path] == nil {
			saved, err := f.base.Bytes(file.Path)
			if err != nil {
				continue // the findings stay, and are reported
			}
			f.changes[file.Path] = &Change{Path: file.Path, Before: saved, After: saved, hidden: f.hidden}
		}
		changed = f.changes[file.Path].apply(file, apart(repairs)) || changed
	}
	return changed
}

func (c *Change) apply(file *source.File, repairs []Repair) bool {
	if c.settled {
		return false
	}
	saved, exact := Splice(file, c.After, slices.Concat(repairs...))
	if !exact || bytes.Equal(saved, c.After) {
		return false
	}
	c.history = append(c.history, state{c.After, c.Repairs})
	c.After, c.Repairs = saved, c.Repairs+len(repairs)
	// Stopping where the cycle began makes a second run end there too.
	if i := slices.IndexFunc(c.history, func(s state) bool { return bytes.Equal(s.saved, saved) }); i >= 0 {
		c.Repairs, c.settled = c.history[i].repairs, true
	}
	return true
}
