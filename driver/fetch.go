package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/remote/download"
)

// A fetch is the downloading that one session does.
type fetch struct {
	fetcher *download.Fetcher
	flags   *inputFlags
	done    int
	ended   map[download.Status]int
	// lacking counts the failures among the inputs that the user has named.
	lacking int
}

var statusWords = []string{
	download.Fetched: "fetched",
	download.Current: "up to date",
	download.Absent:  "not in its catalog",
	download.Failed:  "failed",
}

func (p *program) fetchCommand() *cobra.Command {
	flags := inputFlags{fetch: true}
	command := &cobra.Command{
		Use:   "fetch [flags] [path...]",
		Short: "Download the remote charts, bases and schemas that the paths need",
		Long: `Download into the cache the remote charts, bases and schemas that the paths need,
and bring version ranges and branches up to date. Later runs use them offline.
For a custom resource with no CRD at hand, it gets the CRDs of the release that the
repository pins, or else a schema from a public catalog.

Exit status: 0 all is in the cache, 2 an input that you named failed or it could not run.`,
		RunE: func(command *cobra.Command, paths []string) error {
			s, err := p.open(&flags, paths)
			if err != nil {
				return err
			}
			if _, err := s.run(command.Context(), s.options); err != nil {
				return err
			}
			if s.fetch.done == 0 {
				s.tell("nothing to fetch")
			}
			if s.fetch.lacking > 0 {
				return errors.New(report.Count(s.fetch.lacking, "remote input") + " could not be fetched")
			}
			return nil
		},
	}
	flags.register(command)
	return command
}

// openCache returns what answers for remote inputs, and readies the fetch if one is asked for.
func (s *session) openCache(flags *inputFlags) (remote.Store, error) {
	dir := flags.cacheDir
	if dir == "" {
		userCache, err := os.UserCacheDir()
		switch {
		case err == nil:
			dir = filepath.Join(userCache, "kval-lint")
		case flags.fetch:
			return nil, fmt.Errorf("there is no cache folder to fetch into (%w); name one with --cache-dir", err)
		default:
			return remote.Empty{}, nil
		}
	}
	cache := remote.NewCache(dir)
	cache.Fetching = flags.fetch
	if flags.fetch {
		s.fetch = &fetch{fetcher: download.New(cache), flags: flags, ended: map[download.Status]int{}}
	}
	return cache, nil
}

// run runs the engine. In a fetch it downloads what the engine asked for and
// runs it again, until a run has had all that there is.
func (s *session) run(ctx context.Context, options engine.Options) (result *engine.Result, err error) {
	if s.fetch == nil {
		// A revision, or a repair that is being tried, would only push out the work tree's results.
		if s.results != nil && options.FS == s.workspace.FS {
			options.Cache = s.results
		}
		return s.runEngine(ctx, options)
	}
	before := s.fetch.done
	err = s.fetch.fetcher.Complete(ctx, func() error {
		// A catalog remembers what it lacked, so each round needs a new one.
		schemas, err := s.catalog(s.fetch.flags, options.Remote)
		if err != nil {
			return err
		}
		options.Catalog = schemas
		result, err = s.runEngine(ctx, options)
		return err
	}, func(outcome download.Outcome, total int) { s.tell(s.fetch.record(outcome, total)) })
	if s.fetch.done > before {
		s.tell(s.fetch.summary())
	}
	return result, err
}

// record counts an outcome, and returns its line.
func (f *fetch) record(outcome download.Outcome, total int) string {
	f.done++
	f.ended[outcome.Status]++
	if outcome.Status == download.Failed && !remote.IsSpare(outcome.Ref) {
		f.lacking++
	}
	name := outcome.Ref.String()
	if !strings.HasSuffix(name, outcome.Resolved) {
		name += " (" + outcome.Resolved + ")"
	}
	line := fmt.Sprintf("[%d/%d] %s: %s", f.done, total, name, statusWords[outcome.Status])
	if outcome.Remark != "" {
		line += ", but " + outcome.Remark
	}
	if outcome.Err != nil {
		line += ": " + outcome.Err.Error()
	}
	return line
}

func (f *fetch) summary() string {
	var parts []string
	for status, words := range statusWords {
		if count := f.ended[download.Status(status)]; count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", words))
		}
	}
	return "remote inputs: " + strings.Join(parts, ", ")
}

// tell writes a line of progress. That is a courtesy, so a failed write is not an error.
func (c console) tell(line string) { _, _ = fmt.Fprintln(c.stderr, safetext.Line(line)) }
