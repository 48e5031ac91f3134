package remotetest

import (
	"io"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A GitRepository is a work tree that git http-backend serves.
type GitRepository struct {
	*Server
	Dir string
	// CloneURL is the repository's address on the server.
	CloneURL string
}

// NewGitRepository starts a repository whose branch main holds some files.
func NewGitRepository(t testing.TB, files map[string]string) *GitRepository {
	root := t.TempDir()
	server := Serve(t, &cgi.Handler{
		Path:   Program(t, "git"),
		Args:   []string{"http-backend"},
		Env:    []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"},
		Stderr: io.Discard,
	})
	repository := &GitRepository{server, filepath.Join(root, "team", "base.git"), server.URL + "/team/base.git"}
	Git(t, root, "init", "--initial-branch=main", repository.Dir)
	Commit(t, repository.Dir, files)
	return repository
}

// Commit writes files to a work tree, commits all of it, and returns the commit.
func Commit(t testing.TB, dir string, files map[string]string) string {
	WriteFiles(t, dir, files)
	Git(t, dir, "add", "--all")
	Git(t, dir, "commit", "--allow-empty", "--message=Change")
	return Git(t, dir, "rev-parse", "HEAD")
}

// Git runs git in a folder, without the user's configuration, and returns its output.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	command := exec.Command(Program(t, "git"), append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	command.Dir = dir
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return strings.TrimSpace(string(output))
}
