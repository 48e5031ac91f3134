package driver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/fix"
	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/ground/atomicfile"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/workspace"
	"github.com/kval-lint/kval-lint/internal/prove"
)

// maxFixPasses bounds the repairs that each uncover the next, as a misspelt key
// does for the faults below it.
const maxFixPasses = 20

// repair fixes in memory until nothing changes, and returns what is then left.
// It leaves found with only the edits that are proved.
func (s *session) repair(ctx context.Context, found *outcome, k *known) (changes []*fix.Change, left *outcome, err error) {
	fixer := fix.New(s.options.FS)
	for pass, files := 0, s.options.FS; ; pass++ {
		if err := s.prove(ctx, files, found); err != nil {
			return nil, nil, err
		}
		if pass == maxFixPasses || !fixer.Apply(found.findings) {
			return fixer.Changes(), found, nil
		}
		files = fixer.FS()
		if found, err = s.newFindings(ctx, files, k); err != nil {
			return nil, nil, err
		}
	}
}

// prove takes the edits that may do harm from the findings of a state of the
// repository. The run that made those has let its units go, to stay small, so the
// ones that an edit reaches are built again.
func (s *session) prove(ctx context.Context, files fs.FS, found *outcome) error {
	if !slices.ContainsFunc(found.findings, func(f model.Finding) bool { return len(f.Edits) > 0 }) {
		return nil
	}
	options := s.options
	options.FS = files
	e, err := engine.New(ctx, options)
	if err != nil {
		return err
	}
	found.withheld, err = prove.All(ctx, e, files, found.findings)
	return err
}

// proveShown proves the edits if a format is going to show them.
func (s *session) proveShown(ctx context.Context, found *outcome, outputs []output) error {
	if found.summary.Fixing || !slices.ContainsFunc(outputs, func(o output) bool { return report.ShowsEdits(o.name) }) {
		return nil
	}
	return s.prove(ctx, s.options.FS, found)
}

// fix is --fix. It returns the findings that are left.
func (s *session) fix(ctx context.Context, found *outcome, k *known) (*outcome, error) {
	changes, left, err := s.repair(ctx, found, k)
	if err != nil {
		return nil, err
	}
	for i, change := range changes {
		if err := s.save(ctx, change); err != nil {
			return nil, fmt.Errorf("cannot fix %s: %w (fixed %s before it)", s.workspace.Display(change.Path), workspace.Cause(err), report.Count(i, "file"))
		}
	}
	left.summary.Actions = append(left.summary.Actions, "fixed "+countRepairs(changes))
	left.summary.Fixing = true
	return left, nil
}

func (s *session) save(ctx context.Context, change *fix.Change) error {
	current, err := s.saved.Bytes(change.Path)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if !bytes.Equal(current, change.Before) {
		return errors.New("it changed during the run")
	}
	return atomicfile.Write(s.workspace.Root, filepath.FromSlash(change.Path), change.After)
}

// diff is --diff. Nothing is repaired, so every finding still counts.
func (s *session) diff(ctx context.Context, found *outcome, k *known) error {
	changes, left, err := s.repair(ctx, found, k)
	if err != nil {
		return err
	}
	var patch []byte
	for _, change := range changes {
		text, withheld := change.Diff()
		if patch = append(patch, text...); withheld {
			found.summary.Hints = append(found.summary.Hints, "the diff leaves out changes to "+s.workspace.Display(change.Path)+" that would show secret values")
		}
	}
	// The findings are not printed beside a diff, and so neither are their notes.
	for _, withheld := range left.withheld {
		at := withheld.At
		found.summary.Hints = append(found.summary.Hints, fmt.Sprintf("%s:%d is %s", s.workspace.Display(at.File.Path), at.From().Line, withheld.Note))
	}
	found.summary.Actions = append(found.summary.Actions, "--fix would fix "+countRepairs(changes))
	found.summary.Fixing = true
	return s.print(patch)
}

func countRepairs(changes []*fix.Change) string {
	repairs := 0
	for _, change := range changes {
		repairs += change.Repairs
	}
	if repairs == 0 {
		return "nothing"
	}
	return report.Count(repairs, "finding") + " in " + report.Count(len(changes), "file")
}
