package driver

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/baseline"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/revision"
)

// known holds the findings that a run leaves out because they are not new.
type known struct {
	baseline baseline.Baseline
	// revision is nil without --new-from-rev.
	revision *revision.Tree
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
		k.revision, err = revision.Open(s.workspace.Root, flags.newFromRev.value)
	}
	return k, flagError("new-from-rev", err)
}

// newFindings runs the engine over a state of the repository, and leaves out the
// known findings.
func (s *session) newFindings(ctx context.Context, files fs.FS, k *known) (*outcome, error) {
	options := s.options
	options.FS = files
	found, err := s.lint(ctx, options)
	if err != nil {
		return nil, err
	}
	all := found.findings
	fresh, unmatched := k.baseline.Subtract(all, baseline.Identify)
	found.findings, found.summary.InBaseline = fresh, len(all)-len(fresh)
	found.summary.Hints = staleHint(found, unmatched)
	if k.revision == nil || len(fresh) == 0 {
		return found, nil
	}
	// A file that only one side has may have been renamed, so its path is left out.
	identifyAgainst := func(other fs.FS) func(model.Finding) baseline.Identity {
		return func(finding model.Finding) baseline.Identity {
			identity := baseline.Identify(finding)
			if lacks(other, finding.Span.File.Path) {
				identity.Path = ""
			}
			return identity
		}
	}
	if k.inRevision == nil {
		old, err := s.lintRevision(ctx, k, fresh)
		if err != nil {
			return nil, flagError("new-from-rev", err)
		}
		k.inRevision = baseline.Of(old, identifyAgainst(files))
	}
	found.findings, _ = k.inRevision.Subtract(fresh, identifyAgainst(k.revision))
	found.summary.InRevision = len(fresh) - len(found.findings)
	return found, nil
}

// lintRevision returns the revision's findings under today's settings.
func (s *session) lintRevision(ctx context.Context, k *known, current []model.Finding) ([]model.Finding, error) {
	options := s.options
	options.FS = k.revision
	if slices.ContainsFunc(current, func(f model.Finding) bool { return lacks(k.revision, f.Span.File.Path) }) {
		// A renamed file may have come from outside the paths.
		options.Targets = append(slices.Clip(options.Targets), engine.Target{Path: ".", Recursive: true})
	}
	found, err := s.lint(ctx, options)
	if err = cmp.Or(err, k.revision.Err()); err != nil {
		return nil, err
	}
	// What the baseline has already excused must not excuse a second copy.
	old, _ := k.baseline.Subtract(found.findings, baseline.Identify)
	return slices.DeleteFunc(old, func(f model.Finding) bool { return k.revision.Ignored(f.Span.File.Path) }), nil
}

func lacks(files fs.FS, name string) bool {
	_, err := fs.Lstat(files, name)
	return errors.Is(err, fs.ErrNotExist)
}
