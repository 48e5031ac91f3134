package driver_test

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

type commandResult struct {
	stdout, stderr string
	status         int
}

// kvalLint runs the command that TestMain put on the PATH, for the tests that
// need a server or another program beside it.
func kvalLint(t *testing.T, dir string, args ...string) commandResult {
	t.Helper()
	var stdout, stderr strings.Builder
	command := exec.Command("kval-lint", args...)
	command.Dir, command.Stdout, command.Stderr = dir, &stdout, &stderr
	command.Env = append(command.Environ(), "GITHUB_ACTIONS=")
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		remotetest.Must(t, err)
	}
	t.Logf("kval-lint %s\n%s%s", strings.Join(args, " "), &stdout, &stderr)
	return commandResult{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func repositoryOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	remotetest.WriteFiles(t, dir, files)
	return dir
}

func readText(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	remotetest.Must(t, err)
	return string(text)
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
