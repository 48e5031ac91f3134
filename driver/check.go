package driver

import (
	"cmp"
	"context"
	"strings"

	"github.com/kval-lint/kval-lint/internal/findings/report"
	shared "github.com/kval-lint/kval-lint/internal/session"
)

// check is the root command.
func (p *program) check(ctx context.Context, flags *checkFlags, paths []string) error {
	outputs, err := parseOutputs(flags)
	if err = cmp.Or(flags.conflict(paths), err); err != nil {
		return err
	}
	s, err := p.open(&flags.inputFlags, paths)
	if err != nil {
		return err
	}
	if err := s.applyRuleFlags(flags); err != nil {
		return err
	}
	s.results = s.openResults(flags, paths)
	found, err := s.act(ctx, flags)
	if err != nil {
		return err
	}
	if err := s.proveShown(ctx, found, outputs); err != nil {
		return err
	}
	r := s.report(found, flags.verbose)
	s.completeMarkdown(r, found, outputs)
	if err := s.write(ctx, r, outputs); err != nil {
		return err
	}
	if r.Failed() {
		return errFindings
	}
	return nil
}

// act finds what there is to report, and fixes or records it if asked.
func (s *session) act(ctx context.Context, flags *checkFlags) (*outcome, error) {
	k, err := s.openKnown(flags)
	if err != nil {
		return nil, err
	}
	found, err := s.newFindings(ctx, s.options.FS, k)
	switch {
	case err != nil:
	case flags.diff:
		err = s.diff(ctx, found, k)
	case flags.fix:
		found, err = s.fix(ctx, found, k)
	}
	if err == nil && flags.writeBaseline != "" {
		err = s.writeBaseline(ctx, found, flags.writeBaseline)
	}
	return found, err
}

func (s *session) report(found *outcome, verbose bool) *report.Report {
	r := &report.Report{Version: toolVersion(), Rules: s.rules, Summary: found.summary, Deployed: found.deployed, Display: s.workspace.Display, Verbose: verbose}
	r.Summary.Kubernetes, r.Summary.FailOn = strings.Join(s.config.Versions(), ", "), s.config.FailOn
	for _, file := range found.files {
		r.Files = append(r.Files, file.Path)
	}
	r.Findings = shared.WithLevels(found.findings, s.policy())
	return r
}
