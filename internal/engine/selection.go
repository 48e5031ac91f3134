package engine

import (
	"path"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/once"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A Selection is the part of the repository that a run reports on.
type Selection struct {
	repo     *snapshot.Files
	excluded func(path string) bool
	// named holds the targets, and above every folder that has one somewhere inside it.
	named, above map[string]bool
	// files are the targets that are files, and deleted those that are gone.
	files   map[string]bool
	deleted []string
	// kinds are those that the named files define, and users the files with objects of them.
	kinds, users map[string]bool
	// whole holds the jobs all of whose findings are reported, and orphans the
	// excluded jobs without which some file would not be checked.
	whole, orphans map[*job.Job]bool
	// shared remembers which shared inputs hold a selected file.
	shared once.Map[*job.Shared, bool]
}

// Select returns the selection that some targets make. Nil means everything.
func (e *Engine) Select(targets []model.Target) *Selection {
	s := &Selection{
		repo: e.env.Repo, excluded: e.options.Excluded, named: map[string]bool{".": targets == nil}, above: map[string]bool{},
		files: map[string]bool{}, kinds: map[string]bool{}, users: map[string]bool{}, whole: map[*job.Job]bool{},
	}
	for _, target := range targets {
		s.add(target.Path)
		if target.Deleted {
			s.deleted = append(s.deleted, target.Path)
		} else if s.repo.Lists(target.Path) {
			s.addFile(target.Path)
		}
	}
	for _, link := range s.repo.Links() {
		if s.Has(link.Name) {
			s.add(link.Target)
		}
	}
	// A job comes after the one above it.
	for _, j := range e.Plan().Jobs {
		s.whole[j] = s.Has(j.Home) || j.Above != nil && (s.whole[j.Above] || s.hasOwnerOf(j))
	}
	s.orphans = s.findOrphans(e.Plan().Jobs)
	return s
}

func (s *Selection) add(name string) {
	for s.named[name] = true; name != "."; {
		name = path.Dir(name)
		s.above[name] = true
	}
}

func (s *Selection) addFile(name string) {
	if s.files[name] = true; inventory.Of(s.repo, name).Signs&inventory.CRD == 0 {
		return
	}
	for _, object := range objectsIn(s.repo, name) {
		if _, kind, isCRD := object.Defines(); isCRD {
			s.kinds[kind] = true
			for _, user := range inventory.Defining(s.repo, kind) {
				s.users[user] = true
				for dir := path.Dir(user); dir != "."; dir = path.Dir(dir) {
					s.users[dir] = true
				}
			}
		}
	}
}

// Has reports whether a file is named, or lies in a folder that is.
func (s *Selection) Has(file string) bool {
	for ; !s.named["."] && file != "."; file = path.Dir(file) {
		if s.named[file] {
			return true
		}
	}
	return s.named["."]
}

// Whole reports whether a job is asked for as a whole: its own file is selected,
// or that of an object which deploys it.
func (s *Selection) Whole(j *job.Job) bool { return s.whole[j] && !s.excluded(j.Home) }

func (s *Selection) hasOwnerOf(j *job.Job) bool {
	if !s.Reads(j) {
		return false // which spares the trace
	}
	written := j.Owner.Origin.Locate(source.Path{"kind"}, source.Value).Span
	return !written.IsZero() && s.Has(written.File.Path)
}

// Reads reports whether a selected file is among a job's inputs.
func (s *Selection) Reads(j *job.Job) bool {
	inputs := j.Inputs
	if len(j.StandIns) > 0 {
		inputs = slices.DeleteFunc(slices.Clone(inputs), func(input string) bool { return !s.above[input] && slices.Contains(j.StandIns, input) })
	}
	return s.readsAny(inputs, j.Shared)
}

func (s *Selection) readsAny(inputs []string, shared []*job.Shared) bool {
	return slices.ContainsFunc(inputs, func(input string) bool { return s.above[input] || s.Has(input) }) ||
		slices.ContainsFunc(shared, func(part *job.Shared) bool {
			return s.shared.Get(part, func() bool { return s.readsAny(part.Files, part.Further) })
		})
}

// findOrphans finds, say, the excluded overlay of a base that has no other. The
// base cannot be built alone, since the overlay may complete it.
func (s *Selection) findOrphans(jobs []*job.Job) map[*job.Job]bool {
	excluded := slices.DeleteFunc(slices.Clone(jobs), func(j *job.Job) bool { return !s.excluded(j.Home) })
	if len(excluded) == 0 {
		return nil
	}
	covered, orphans := map[string]bool{}, map[*job.Job]bool{}
	for _, j := range jobs {
		if !s.excluded(j.Home) {
			covered[j.Home] = true
			for _, input := range j.Inputs {
				covered[input] = true
			}
		}
	}
	for _, j := range excluded {
		orphans[j] = slices.ContainsFunc(j.Inputs, func(input string) bool { return !covered[input] && !s.excluded(input) })
	}
	return orphans
}

// needs reports whether a job can give a finding that would be reported.
func (s *Selection) needs(j *job.Job) bool {
	if s.excluded(j.Home) {
		return s.orphans[j] && s.Reads(j)
	}
	// Only its build can tell whether a job looks for a file that is gone.
	return s.whole[j] || len(s.deleted) > 0 || s.Reads(j) ||
		len(s.users) > 0 && (s.users[j.Home] || slices.ContainsFunc(j.Inputs, func(input string) bool { return s.users[input] }))
}

// reports says whether a job's finding is reported.
func (s *Selection) reports(j *job.Job, finding model.Finding) bool {
	file := finding.Span.File.Path
	return !s.excluded(file) && (s.Whole(j) || s.Has(file) || !finding.Rule.IsGap() && s.hasPartIn(j, finding))
}

// ownFaults are the rules whose findings no other file can bring about.
var ownFaults = []*model.Rule{model.RuleSyntax, model.RuleDuplicateKey, model.RuleUnknownField, model.RuleFieldType}

// hasPartIn reports whether a named file may have brought about a finding in
// another, as a base does whose request is above an overlay's limit.
func (s *Selection) hasPartIn(j *job.Job, finding model.Finding) bool {
	switch {
	case len(s.files)+len(s.deleted) == 0:
		return false
	case slices.ContainsFunc(finding.Notes, func(note source.Related) bool { return s.isInNamedFile(note.Span) }):
		return true
	case finding.About != nil && s.kinds[finding.About.Kind()]:
		return true
	case slices.Contains(ownFaults, finding.Rule):
		return false
	case slices.ContainsFunc(s.deleted, func(name string) bool { return s.misses(j, name) }):
		return true
	case !s.Reads(j):
		return false
	}
	// Any input may be what fails a build.
	return finding.About == nil && finding.Rule.Level == model.Error || s.wrote(finding.About) || s.wrote(j.Owner)
}

func (s *Selection) isInNamedFile(span source.Span) bool {
	return !span.IsZero() && s.files[span.File.Path]
}

// wrote reports whether a named file has set a field of an object.
func (s *Selection) wrote(object *model.Object) (wrote bool) {
	if object == nil {
		return false
	}
	source.Walk(object.Data, nil, func(field source.Path, value any) {
		if !wrote && !source.IsCollection(value) {
			location := object.Origin.Locate(field, source.Value)
			wrote = s.isInNamedFile(location.Span) || slices.ContainsFunc(location.Via, func(via source.Related) bool { return s.isInNamedFile(via.Span) })
		}
	})
	return wrote
}

// misses reports whether a job took all of a folder that held a deleted file, or
// looked for the file, or for a folder that went with it.
func (s *Selection) misses(j *job.Job, name string) bool {
	if slices.ContainsFunc(j.Inputs, func(input string) bool { return snapshot.Within(input, name) }) {
		return true
	}
	for ; !j.Repo.Asked(name); name = path.Dir(name) {
		if s.repo.IsDir(path.Dir(name)) {
			return false
		}
	}
	return true
}
