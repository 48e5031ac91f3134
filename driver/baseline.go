package driver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/findings/baseline"
	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

func (s *session) readBaseline(flag optionalString) (baseline.Baseline, error) {
	var saved []byte
	var err error
	name := flag.value
	switch {
	case name != "":
		saved, err = s.readNamed(name)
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
func (s *session) checkReplaceable(name string) error {
	old, err := s.readRegular(name)
	if err != nil {
		return readError(name, err)
	}
	if filepath.Base(name) == "..." || len(old) > 0 && !strings.Contains(source.NewFile(name, old).Text, `"findings"`) {
		return fmt.Errorf("%s is not a baseline; name the file to write, such as .kval-lint-baseline.json", name)
	}
	return nil
}

// readRegular reads nothing from a device or pipe, nor where there is no file yet.
func (s *session) readRegular(name string) ([]byte, error) {
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		return s.readNamed(name)
	}
	return nil, nil
}

// outsidePaths returns the entries of an earlier baseline that this run, being
// over other paths, cannot renew.
func (s *session) outsidePaths(name string) baseline.Baseline {
	saved, _ := s.readRegular(name)
	earlier, _ := baseline.Parse(saved) // one that cannot be read is written afresh
	maps.DeleteFunc(earlier, func(identity baseline.Identity, _ int) bool {
		return lacks(s.saved, identity.Path) || slices.ContainsFunc(s.workspace.Targets, func(target model.Target) bool {
			return snapshot.Within(target.Path, identity.Path)
		})
	})
	return earlier
}

// writeBaseline records the findings, which then count as known.
func (s *session) writeBaseline(ctx context.Context, found *outcome, name string) error {
	var lasting, passing []model.Finding
	for _, finding := range found.findings {
		if finding.Rule.IsOfChange() {
			passing = append(passing, finding)
		} else {
			lasting = append(lasting, finding)
		}
	}
	recorded := baseline.Of(lasting, baseline.Identify)
	kept := 0
	_, unmet := s.outsidePaths(name).Subtract(lasting, s.rules)
	for identity, count := range unmet {
		kept += count
		recorded[identity] += count
	}
	encoded, err := recorded.Encode()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if err := s.workspace.WriteFile(name, encoded); err != nil {
		return err
	}
	action := fmt.Sprintf("wrote %s to %s", report.Count(len(lasting), "finding"), name)
	if kept > 0 {
		action += fmt.Sprintf(", and kept %d from other paths", kept)
	}
	found.summary.Actions = append(found.summary.Actions, action)
	found.findings, found.summary.InBaseline = passing, len(lasting)
	return nil
}
