package engine

import (
	"path"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// A selection is the part of the repository that a run reports on.
type selection struct {
	excluded func(path string) bool
	// named holds the targets themselves, trees those given as "dir/...", and
	// above every folder that has a target somewhere inside it.
	named, trees, above map[string]bool
}

func newSelection(targets []model.Target, excluded func(string) bool) *selection {
	s := &selection{excluded: excluded, named: map[string]bool{}, trees: map[string]bool{}, above: map[string]bool{}}
	s.trees["."] = len(targets) == 0
	for _, target := range targets {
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
func (s *selection) needs(j *job.Job) bool {
	return !s.excluded(j.Home) && (s.has(j.Home) ||
		slices.ContainsFunc(j.Inputs, func(input string) bool { return s.has(input) || s.above[input] }))
}

// reports says whether a job's finding is reported. Naming the folder
// of an overlay or chart asks for all that is wrong with it, in its bases too.
func (s *selection) reports(j *job.Job, finding model.Finding) bool {
	file := finding.Span.File.Path
	return !s.excluded(file) && (s.hasFolderOf(j.Home) || s.has(file))
}
