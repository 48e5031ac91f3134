package driver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kval-lint/kval-lint/internal/baseline"
	"github.com/kval-lint/kval-lint/internal/lint"
	"github.com/kval-lint/kval-lint/internal/model"
	"github.com/kval-lint/kval-lint/internal/report"
	"github.com/kval-lint/kval-lint/internal/revision"
)

// known holds the findings that a run leaves out because they are not new.
type known struct {
	baseline baseline.Baseline
	// revision is nil without --new-from-rev.
	revision fs.FS
	// inRevision is nil until there is a finding to compare with it.
	inRevision baseline.Baseline
}

func (s *session) openKnown(flags *checkFlags) (k *known, err error) {
	k = &known{}
	if flags.writeBaseline == "" {
		k.baseline, err = s.readBaseline(flags.baseline)
	} else {
		err = flagError("write-baseline", checkReplaceable(flags.writeBaseline))
	}
	if err != nil {
		return nil, err
	}
	if flags.newFromRev != "" {
		k.revision, err = revision.Open(s.workspace.Root.Name(), flags.newFromRev)
	}
	return k, flagError("new-from-rev", err)
}

func (s *session) readBaseline(flag optionalString) (baseline.Baseline, error) {
	var saved []byte
	var err error
	name := flag.value
	switch {
	case name != "":
		saved, err = os.ReadFile(name)
	case !flag.given && s.config.Baseline != "":
		name = s.workspace.Display(s.config.Baseline)
		saved, err = s.saved.Bytes(s.config.Baseline)
	default:
		return baseline.Baseline{}, nil
	}
	var recorded baseline.Baseline
	if err == nil {
		recorded, err = baseline.Parse(saved)
	}
	if err != nil {
		return nil, readError("the baseline "+name, err)
	}
	return recorded, nil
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
		options.Targets = append(slices.Clip(options.Targets), lint.Target{Path: ".", Recursive: true})
	}
	found, err := s.lint(ctx, options)
	if err != nil {
		return nil, err
	}
	// What the baseline has already excused must not excuse a second copy.
	old, _ := k.baseline.Subtract(found.findings, baseline.Identify)
	return old, nil
}

func lacks(files fs.FS, name string) bool {
	_, err := fs.Lstat(files, name)
	return errors.Is(err, fs.ErrNotExist)
}

// staleHint counts the entries for checked files only: others may well still hold.
func staleHint(found *outcome, unmatched baseline.Baseline) []string {
	byPath, stale := map[string]int{}, 0
	for identity, count := range unmatched {
		byPath[identity.Path] += count
	}
	for _, file := range found.files {
		stale += byPath[file.Path]
	}
	if stale == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the baseline holds %s that this run did not meet; --write-baseline renews it", report.Count(stale, "finding"))}
}

// checkReplaceable catches a path to check that was taken for the flag's value.
// It does not parse the file, so that one with a merge conflict can be renewed.
func checkReplaceable(name string) error {
	var old []byte
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		if old, err = os.ReadFile(name); err != nil {
			return readError(name, err)
		}
	}
	if filepath.Base(name) == "..." || len(old) > 0 && !bytes.Contains(old, []byte(`"findings"`)) {
		return fmt.Errorf("%s is not a baseline; name the file to write, such as .kval-lint-baseline.json", name)
	}
	return nil
}

// writeBaseline records the findings, which then count as known.
func (s *session) writeBaseline(ctx context.Context, found *outcome, name string) error {
	encoded, err := baseline.Of(found.findings, baseline.Identify).Encode()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if err := s.workspace.WriteFile(name, encoded); err != nil {
		return err
	}
	found.summary.Actions = append(found.summary.Actions, fmt.Sprintf("wrote %s to %s", report.Count(len(found.findings), "finding"), name))
	found.findings, found.summary.InBaseline = nil, len(found.findings)
	return nil
}
