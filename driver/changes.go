package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
	"github.com/kval-lint/kval-lint/internal/input/revision"
	"github.com/kval-lint/kval-lint/internal/inspect"
)

func (p *program) changesCommand() *cobra.Command {
	var flags inputFlags
	var base, format string
	formats := []string{report.Text, report.Markdown, "json"}
	command := &cobra.Command{
		Use:   "changes --base REV [flags] [path...]",
		Short: "Show what a change does to the built objects",
		Long: `Build the files as they are and as a git revision has them, and show the objects
that are added, removed and changed, each with the line that caused it. Secret
values are masked.

Exit status: 0 whether or not anything changes, 2 could not run.`,
		RunE: func(command *cobra.Command, paths []string) error {
			if base == "" {
				return errors.New("changes needs --base, the git revision to compare with, such as origin/main")
			}
			if !slices.Contains(formats, format) {
				return fmt.Errorf("--format: changes writes text, markdown or json, not %q", format)
			}
			s, err := p.open(&flags, paths)
			if err != nil {
				return err
			}
			return s.changes(command.Context(), base, format)
		},
	}
	command.Flags().StringVar(&base, "base", "", "compare with the git revision `REV`")
	command.Flags().StringVar(&format, "format", report.Text, "write the changes as `NAME`: text, markdown or json")
	flags.register(command)
	command.Flags().BoolVar(&flags.fetch, "fetch", false, "download the remote charts and bases of both revisions first")
	complete(command, "format", formats)
	return command
}

func (s *session) changes(ctx context.Context, base, format string) error {
	tree, err := revision.Open(s.workspace.Root, base)
	if err != nil {
		return flagError("base", err)
	}
	// With no target, only what the change reaches is built.
	options := s.options
	options.Base, options.Analyzers, options.Targets = tree, nil, []model.Target{}
	result, err := s.run(ctx, options)
	if err = cmp.Or(err, flagError("base", tree.Err())); err != nil {
		return err
	}
	changes := inspect.Changes(result.Change, s.options)
	switch format {
	case report.Text:
		return s.print(changes.Text(s.workspace.Display))
	case report.Markdown:
		return s.print(changes.Markdown(fileURL()))
	}
	encoded, err := safetext.JSON(changes)
	if err != nil {
		return err
	}
	return s.print(encoded)
}

// completeMarkdown adds to a report what only a job summary shows.
func (s *session) completeMarkdown(r *report.Report, found *outcome, outputs []output) {
	r.FileURL = fileURL()
	if found.change != nil && slices.ContainsFunc(outputs, func(o output) bool { return o.name == report.Markdown }) {
		r.Changes = inspect.Changes(found.change, s.options)
	}
}

// fileURL is where GitHub shows the files of the commit that a job checks, or empty elsewhere.
func fileURL() string {
	server, repository := os.Getenv("GITHUB_SERVER_URL"), os.Getenv("GITHUB_REPOSITORY")
	commit := cmp.Or(os.Getenv("KVAL_LINT_COMMIT"), os.Getenv("GITHUB_SHA"))
	if server == "" || repository == "" || commit == "" {
		return ""
	}
	return server + "/" + repository + "/blob/" + commit + "/"
}
