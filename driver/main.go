// Package driver is kval-lint's command line: it reads flags and settings, runs
// analyzers over a repository, and reports what they find.
//
// A program that calls Main with further analyzers is kval-lint with further rules.
package driver

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/findings/config"
	"github.com/kval-lint/kval-lint/internal/ground/atomicfile"
	_ "github.com/kval-lint/kval-lint/internal/ground/headroom" // tunes the collector
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
)

const (
	exitPassed      = 0
	exitFindings    = 1
	exitCannotRun   = 2
	exitInterrupted = 130
)

// errFindings ends a run that has already reported why it fails.
var errFindings = errors.New("findings at or above --fail-on")

// interruptGrace lets the run clean up after itself. What
// cannot be cancelled, such as a library's build or a read of a pipe, is abandoned.
const interruptGrace = 500 * time.Millisecond

// Main runs the command with the given analyzers, and exits.
//
// An analyzer's Flags are --NAME.FLAG. Package objects says how it gets its rules.
// Builds that fail are reported whichever analyzers are given.
func Main(analyzers ...*analysis.Analyzer) {
	// Without this, a closed pipe would end the process with nothing said.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	console := takeConsole()
	done := make(chan error, 1)
	go func() { done <- execute(ctx, console, analyzers) }()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(interruptGrace):
			atomicfile.Stop()
		}
	}
	status := exitStatus(ctx, err, console.stderr)
	stop()
	os.Exit(status)
}

func execute(ctx context.Context, console console, analyzers []*analysis.Analyzer) error {
	if err := analysis.Validate(analyzers); err != nil {
		return err
	}
	// The buffer remembers a failed write, which cobra and fmt.Fprint would lose.
	out := bufio.NewWriter(console.stdout)
	command, err := newCommand(console, analyzers)
	if err != nil {
		return err
	}
	command.SetOut(out)
	command.SetErr(console.stderr)
	if err := command.ExecuteContext(ctx); err != nil {
		return errors.Join(err, stdoutError(out.Flush()))
	}
	return stdoutError(out.Flush())
}

func exitStatus(ctx context.Context, err error, stderr io.Writer) int {
	switch {
	case ctx.Err() != nil:
		printError(stderr, errors.New("interrupted"))
		return exitInterrupted
	case err == nil:
		return exitPassed
	case errors.Is(err, errFindings):
		return exitFindings
	}
	printError(stderr, err)
	return exitCannotRun
}

func printError(stderr io.Writer, err error) {
	if joined, isList := err.(interface{ Unwrap() []error }); isList {
		for _, each := range joined.Unwrap() {
			printError(stderr, each)
		}
		return
	}
	line := "kval-lint: " + err.Error()
	if mistake, placed := errors.AsType[*config.Mistake](err); placed {
		line = mistake.Error()
	}
	_, _ = fmt.Fprintln(stderr, safetext.Line(line)) // the exit status already tells of a failure
}
