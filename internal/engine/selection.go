package engine

import (
	"path"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// A selection is the part of the repository that a run reports on.
type selection struct {
	plan     *model.Plan
	excluded func(path string) bool
	// named holds the targets themselves, trees those given as "dir/...", and
	// above every folder that has a target somewhere inside it.
	named, trees, above map[string]bool
}

func newSelection(plan *model.Plan, options Options) *selection {
	s := &selection{plan: plan, excluded: options.Excluded, named: map[string]bool{}, trees: map[string]bool{}, above: map[string]bool{}}
	if s.excluded == nil {
		s.excluded = func(string) bool { return false }
	}
	s.trees["."] = len(options.Targets) == 0
	for _, target := range options.Targets {
		s.named[target.Path] = true
		s.trees[target.Path] = s.trees[target.Path] || target.Recursive
		for dir := target.Path; dir != "."; {
			dir = path.Dir(dir)
			s.above[dir] = true
		}
	}
	return s
}

// has reports whether findings in a file are reported whoever made them.
func (s *selection) has(file string) bool { return s.named[file] || s.hasFolderOf(file) }

func (s *selection) hasFolderOf(file string) bool {
	dir := path.Dir(file)
	if s.trees["."] || s.named[dir] {
		return true
	}
	for ; dir != "."; dir = path.Dir(dir) {
		if s.trees[dir] {
			return true
		}
	}
	return false
}

// needs reports whether a job can give a finding that would be reported.
func (s *selection) needs(job *model.Job) bool {
	return !s.excluded(job.Home) && (s.has(job.Home) ||
		slices.ContainsFunc(job.Inputs, func(input string) bool { return s.has(input) || s.above[input] }))
}

// reports says whether a job's finding in a file is reported. Naming the folder
// of an overlay or chart asks for all that is wrong with it, in its bases too.
func (s *selection) reports(job *model.Job, file string) bool {
	return !s.excluded(file) && (s.hasFolderOf(job.Home) || s.has(file))
}
