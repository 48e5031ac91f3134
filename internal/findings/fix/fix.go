// Package fix applies the edits of findings to files in memory, so that a run
// can check the result again before anything is written.
package fix

import (
	"bytes"
	"cmp"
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

// Apply takes the findings of a run over FS, and reports whether it changed a
// file. Of repairs that overlap it takes the first; the next run may give the
// others again.
func (f *Fixer) Apply(findings []model.Finding) (changed bool) {
	f.hidden.add(findings)
	byFile := map[*source.File][]repair{}
	for _, finding := range findings {
		if edits, usable := newRepair(finding.Edits); usable {
			byFile[edits.file()] = append(byFile[edits.file()], edits)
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

func (c *Change) apply(file *source.File, repairs []repair) bool {
	if c.settled {
		return false
	}
	saved, taken := soundEdits(file, c.After, repairs)
	if bytes.Equal(saved, c.After) {
		return false
	}
	c.history = append(c.history, state{c.After, c.Repairs})
	c.After, c.Repairs = saved, c.Repairs+taken
	// Stopping where the cycle began makes a second run end there too.
	if i := slices.IndexFunc(c.history, func(s state) bool { return bytes.Equal(s.saved, saved) }); i >= 0 {
		c.Repairs, c.settled = c.history[i].repairs, true
	}
	return true
}

// maxTrials bounds how often one pass parses a file to find its unsound repairs,
// or thousands of them would take quadratic time. The untried ones stay findings.
const maxTrials = 200

// soundEdits applies as many repairs as leave the file no more broken than it
// was. Two misspellings of one key, say, must not become a repeated key.
func soundEdits(file *source.File, saved []byte, repairs []repair) (result []byte, taken int) {
	allowed, trials := damage(file), 0
	var accepted []repair
	var try func(batch []repair)
	result = saved
	try = func(batch []repair) {
		if trials++; trials > maxTrials {
			return
		}
		with := slices.Concat(accepted, batch)
		if edited, exact := splice(file, saved, slices.Concat(with...)); exact && damage(source.NewFile(file.Path, edited)) <= allowed {
			accepted, result = with, edited
		} else if len(batch) > 1 {
			try(batch[:len(batch)/2])
			try(batch[len(batch)/2:])
		}
	}
	try(repairs)
	return result, len(accepted)
}

func damage(file *source.File) (faults int) {
	for _, doc := range source.Parse(file) {
		if faults += len(doc.RepeatedKeys()); doc.Err != nil {
			faults++
		}
	}
	return faults
}

// A repair is the edits of one finding: in one file, in order and apart.
type repair []model.Edit

func newRepair(edits []model.Edit) (repair, bool) {
	r := repair(slices.SortedStableFunc(slices.Values(edits), func(a, b model.Edit) int { return cmp.Compare(a.Span.Start, b.Span.Start) }))
	if len(r) == 0 || r[0].Span.IsZero() || r.file().External {
		return nil, false
	}
	for i := 1; i < len(r); i++ {
		if r[i].Span.File != r.file() || r[i].Span.Start < r[i-1].Span.End {
			return nil, false
		}
	}
	return r, true
}

func (r repair) file() *source.File { return r[0].Span.File }
func (r repair) start() int         { return r[0].Span.Start }
func (r repair) end() int           { return r[len(r)-1].Span.End }

// apart sorts repairs, and drops each that overlaps or touches an earlier one.
func apart(repairs []repair) (kept []repair) {
	slices.SortStableFunc(repairs, func(a, b repair) int { return cmp.Compare(a.start(), b.start()) })
	for _, r := range repairs {
		if len(kept) == 0 || r.start() > kept[len(kept)-1].end() {
			kept = append(kept, r)
		}
	}
	return kept
}
