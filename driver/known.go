package driver

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/findings/baseline"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/revision"
)

// known holds the findings that a run leaves out because they are not new.
type known struct {
	baseline baseline.Baseline
	// revision is nil without --new-from-rev.
	revision *revision.Tree
	// base is what the run is an update of, if anything.
	base *revision.Tree
	// inRevision is nil until there is a finding to compare with it.
	inRevision baseline.Baseline
}

func (s *session) openKnown(flags *checkFlags) (k *known, err error) {
	k = &known{}
	if flags.writeBaseline == "" {
		k.baseline, err = s.readBaseline(flags.baseline)
	} else {
		err = flagError("write-baseline", s.checkReplaceable(flags.writeBaseline))
	}
	if err != nil {
		return nil, err
	}
	if flags.newFromRev.given {
		if k.revision, err = revision.Open(s.workspace.Root, flags.newFromRev.value); err != nil {
			return nil, flagError("new-from-rev", err)
		}
	}
	switch {
	case !flags.base.given, flags.base == flags.newFromRev:
		k.base = k.revision
	case flags.base.value != "":
		k.base, err = revision.Open(s.workspace.Root, flags.base.value)
	}
	return k, flagError("base", err)
}

// newFindings runs the engine over a state of the repository, and leaves out the
// known findings.
func (s *session) newFindings(ctx context.Context, files fs.FS, k *known) (*outcome, error) {
	options := s.options
	if options.FS = files; k.base != nil {
		options.Base = k.base
	}
	found, err := s.lint(ctx, options)
	if err == nil && k.base != nil {
		err = k.base.Err()
	}
	if err != nil {
		return nil, err
	}
	all := found.findings
	fresh, unmatched := k.baseline.Subtract(all, s.rules)
	found.findings, found.summary.InBaseline = fresh, len(all)-len(fresh)
	found.summary.Hints = staleHint(found, unmatched)
	if k.revision == nil || len(fresh) == 0 {
		return found, nil
	}
	if k.inRevision == nil {
		if k.inRevision, err = s.lintRevision(ctx, k, files, fresh); err != nil {
			return nil, flagError("new-from-rev", err)
		}
	}
	found.findings = k.inRevision.SubtractEqual(fresh)
	found.summary.InRevision = len(fresh) - len(found.findings)
	return found, nil
}

// lintRevision returns the revision's findings under today's settings, each
// under the name that its file has now.
func (s *session) lintRevision(ctx context.Context, k *known, files fs.FS, current []model.Finding) (baseline.Baseline, error) {
	var faulty []string
	for _, finding := range current {
		faulty = append(faulty, finding.Span.File.Path)
	}
	renamed, err := k.revision.Renames(files, slices.Compact(faulty))
	if err != nil {
		return nil, err
	}
	options := s.options
	options.FS = k.revision
	for _, former := range slices.Sorted(maps.Keys(renamed)) {
		// A renamed file may have come from outside the paths.
		options.Targets = append(slices.Clip(options.Targets), model.Target{Path: former})
	}
	found, err := s.lint(ctx, options)
	if err = cmp.Or(err, k.revision.Err()); err != nil {
		return nil, err
	}
	// What the baseline has already excused must not excuse a second copy. Under a
	// file's former name it has excused nothing.
	var moved, stayed []model.Finding
	for _, finding := range found.findings {
		if renamed[finding.Span.File.Path] != "" {
			moved = append(moved, finding)
		} else {
			stayed = append(stayed, finding)
		}
	}
	old, _ := k.baseline.Subtract(stayed, s.rules)
	old = slices.DeleteFunc(append(old, moved...), func(f model.Finding) bool { return k.revision.Ignored(f.Span.File.Path) })
	return baseline.Of(old, func(finding model.Finding) baseline.Identity {
		identity := baseline.Identify(finding)
		identity.Path = cmp.Or(renamed[identity.Path], identity.Path)
		return identity
	}), nil
}

func lacks(files fs.FS, name string) bool {
	_, err := fs.Lstat(files, name)
	return errors.Is(err, fs.ErrNotExist)
}
