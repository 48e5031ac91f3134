package driver

import (
	"fmt"
	"log/slog"
	"os"

	"golang.org/x/term"
	"k8s.io/klog/v2"

	"github.com/kval-lint/kval-lint/internal/input/workspace"
)

// A console holds the process's real streams.
type console struct{ stdin, stdout, stderr *os.File }

// takeConsole keeps the streams for the driver alone. Libraries log and print
// deprecations as they please, which would corrupt reports and could show secrets.
func takeConsole() console {
	taken := console{os.Stdin, os.Stdout, os.Stderr}
	// If this fails the file is nil, and a write to that goes nowhere either.
	nowhere, _ := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	os.Stdout, os.Stderr = nowhere, nowhere
	silent := slog.New(slog.DiscardHandler)
	slog.SetDefault(silent) // this takes package log along
	klog.SetSlogLogger(silent)
	return taken
}

// isTerminal reports whether a stream understands colours and cursor movement.
func isTerminal(stream *os.File) bool {
	return term.IsTerminal(int(stream.Fd())) && os.Getenv("TERM") != "dumb"
}

func stdoutError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write to standard output: %w", workspace.Cause(err))
}
