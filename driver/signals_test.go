//go:build unix

package driver_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

func TestInterruptLeavesNoReport(t *testing.T) {
	t.Parallel()
	command := commandIn(t, nil, "--format", "sarif:report.sarif", "--write-baseline", "baseline.json", "-")
	var stderr strings.Builder
	command.Stderr = &stderr
	stdin, err := command.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	// This is more than a pipe holds, so the run is under way once it is written.
	if _, err := stdin.Write(bytes.Repeat([]byte("# comment\n"), 200_000)); err != nil {
		t.Fatal(err)
	}
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != 130 || stderr.String() != "kval-lint: interrupted\n" {
		t.Errorf("got %v and %q", err, &stderr)
	}
	if left, err := os.ReadDir(command.Dir); err != nil || len(left) > 0 {
		t.Errorf("left %v behind (%v)", left, err)
	}
}

func TestInterruptLeavesEachFixWholeOrUndone(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for i := range 500 {
		files[fmt.Sprintf("%03d.yaml", i)] = faultyText
	}
	command := commandIn(t, files, "--fix")
	remotetest.Must(t, command.Start())
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for len(ended) == 0 && readText(t, filepath.Join(command.Dir, "000.yaml")) == faultyText {
		time.Sleep(time.Millisecond)
	}
	_ = command.Process.Signal(os.Interrupt) // on a fast disk it may have finished
	err := <-ended
	for name := range files {
		if name == "000.yaml" || err == nil || readText(t, filepath.Join(command.Dir, name)) != faultyText {
			files[name] = repairedText
		}
	}
	wantFiles(t, command.Dir, files)
}

func TestClosedPipeIsReported(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{}, {"--format", "json"}, {"rules"}, {"version"}} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := reader.Close(); err != nil {
			t.Fatal(err)
		}
		command := commandIn(t, nil, args...)
		var stderr strings.Builder
		command.Stdout, command.Stderr = writer, &stderr
		err = command.Run()
		if command.ProcessState.ExitCode() != 2 || stderr.String() != "kval-lint: cannot write to standard output: broken pipe\n" {
			t.Errorf("%q: got %v and %q", args, err, &stderr)
		}
		if err := writer.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
