package driver

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/findings/report"
)

// An output is one --format.
type output struct {
	name   string
	encode report.Format
	// file is empty for standard output.
	file string
}

func (o output) isLog() bool { return o.name == report.Text || o.name == report.GitHub }

func parseOutputs(flags *checkFlags) (outputs []output, err error) {
	if len(flags.formats) == 0 && !flags.diff {
		flags.formats = []string{report.Text}
	}
	for _, written := range flags.formats {
		var o output
		if o.name, o.file, _ = strings.Cut(written, ":"); o.file == "-" {
			o.file = ""
		}
		if o.encode, err = report.FormatNamed(o.name); err != nil {
			return nil, flagError("format", err)
		}
		if o.file == "" && flags.diff {
			return nil, fmt.Errorf("--diff takes standard output; write --format %s:FILE", o.name)
		}
		for _, earlier := range outputs {
			if err := checkApart(earlier, o); err != nil {
				return nil, flagError("format", err)
			}
		}
		outputs = append(outputs, o)
	}
	return outputs, nil
}

func checkApart(a, b output) error {
	switch {
	case filepath.Clean(a.file) != filepath.Clean(b.file):
		return nil
	case a.file != "":
		return fmt.Errorf("%s and %s cannot both go to %s", a.name, b.name, a.file)
	case a.isLog() && b.isLog() && a.name != b.name:
		return nil
	}
	return fmt.Errorf("%s and %s cannot share standard output; write %[2]s:FILE", a.name, b.name)
}

// write writes the files first, so that a reader who closes the pipe early does
// not cost them. The summary joins the text format on standard output, unless a
// program may be reading that.
func (s *session) write(ctx context.Context, r *report.Report, outputs []output) error {
	var stdout []byte
	var streamed []string
	for _, o := range outputs {
		if o.name == report.Text && o.file == "" && isTerminal(s.stdout) && os.Getenv("NO_COLOR") == "" {
			o.encode = report.ColouredText
		}
		encoded, err := o.encode(r)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if o.file == "" {
			stdout, streamed = append(stdout, encoded...), append(streamed, o.name)
		} else if err := s.workspace.WriteFile(o.file, encoded); err != nil {
			return err
		}
	}
	summary := strings.Join(r.SummaryLines(), "\n") + "\n"
	if slices.Equal(streamed, []string{report.Text}) {
		return s.print(append(stdout, summary...))
	}
	if err := s.print(stdout); err != nil {
		return err
	}
	_, err := s.stderr.WriteString(summary)
	return err
}

func (c console) print(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	_, err := c.stdout.Write(text)
	return stdoutError(err)
}
