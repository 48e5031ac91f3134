package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
	"github.com/kval-lint/kval-lint/internal/inspect"
)

func (p *program) listCommand() *cobra.Command {
	var flags inputFlags
	var format string
	command := &cobra.Command{
		Use:   "list [flags] [path...]",
		Short: "Show what is checked, and why the rest is not",
		Long: `For a folder, show the clusters, who deploys what to them, and what could not be
checked. For a file, show what it is taken for and which units read it.`,
		RunE: func(command *cobra.Command, paths []string) error {
			if format != report.Text && format != "json" {
				return fmt.Errorf("--format: list writes text or json, not %q", format)
			}
			s, err := p.open(&flags, paths)
			if err != nil {
				return err
			}
			return s.list(command.Context(), format)
		},
	}
	flags.register(command)
	command.Flags().StringVar(&format, "format", report.Text, "write the list as `NAME`: text or json")
	return command
}

func (s *session) list(ctx context.Context, format string) error {
	e, err := engine.New(ctx, s.options)
	if err != nil {
		return err
	}
	result, err := e.Check(ctx, s.options.Targets)
	if err != nil {
		return err
	}
	listing := inspect.List(ctx, e, s.options.Targets, result)
	if format == report.Text {
		return s.print([]byte(listing.Text(s.options.Targets, s.workspace.Display)))
	}
	encoded, err := safetext.JSON(listing)
	if err != nil {
		return err
	}
	return s.print(encoded)
}

func (p *program) renderCommand() *cobra.Command {
	var flags inputFlags
	var traced bool
	command := &cobra.Command{
		Use:   "render [flags] [path...]",
		Short: "Print the objects that the paths are built into",
		Long: `Print the objects of a kustomization, a chart, a values file, or of a deployer or
cluster folder with all that it deploys. Secret values are masked, so the output is
for reading and not for applying. Problems go to standard error.

Exit status: 0 all was built, 1 a build failed, 2 could not run.`,
		RunE: func(command *cobra.Command, paths []string) error {
			s, err := p.open(&flags, paths)
			if err != nil {
				return err
			}
			return s.render(command.Context(), traced)
		},
	}
	flags.register(command)
	command.Flags().BoolVar(&traced, "trace", false, "write beside each field the file and line that set it")
	return command
}

func (s *session) render(ctx context.Context, traced bool) error {
	options := s.options
	for _, target := range options.Targets {
		options.Roots = append(options.Roots, target.Path)
	}
	e, err := engine.New(ctx, options)
	if err != nil {
		return err
	}
	var jobs []*job.Job
	for _, target := range options.Targets {
		jobs = append(jobs, slices.DeleteFunc(inspect.Jobs(e, target), func(j *job.Job) bool { return slices.Contains(jobs, j) })...)
	}
	var where func(string) string
	if traced {
		where = s.workspace.Display
	}
	texts, errs := make([][]byte, len(jobs)), make([]error, len(jobs))
	e.Plan().InParallel(ctx, len(jobs), func(i int) {
		if unit := e.Unit(jobs[i]); unit != nil {
			texts[i], errs[i] = inspect.Render(unit, where)
		}
	})
	rendered := slices.Concat(texts...)
	if err := errors.Join(append(errs, ctx.Err(), s.print(rendered))...); err != nil {
		return err
	}
	problems := s.report(&outcome{findings: e.Problems(jobs)}, false)
	if len(rendered) == 0 && len(problems.Findings) == 0 {
		s.tell("the paths are built into no objects; `kval-lint list` says why")
	}
	encode, _ := report.FormatNamed(report.Text) // it exists, and cannot fail
	text, _ := encode(problems)
	if _, err := s.stderr.Write(text); err != nil {
		return err
	}
	if slices.ContainsFunc(problems.Findings, func(f report.Finding) bool { return f.Level == model.Error }) {
		return errFindings
	}
	return nil
}
