package download

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

func stage(text string) map[string]string { return map[string]string{"base/stage": text} }

func (u *user) wantStage(ref remote.Git, status Status, commit, text string) fs.FS {
	u.t.Helper()
	u.want(ref, status, commit)
	tree, _ := remote.NewCache(u.cache).Git(ref)
	if got, err := fs.ReadFile(tree, "base/stage"); string(got) != text {
		u.t.Errorf("%s: got %q, %v, want %q", ref, got, err, text)
	}
	return tree
}

func TestRevisions(t *testing.T) {
	server := remotetest.NewGitRepository(t, nil)
	commits := map[string]string{}
	for _, step := range [][]string{{"old"}, {"light", "tag", "v1"}, {"annotated", "tag", "-m", "Two", "v2"}, {"branch", "branch", "release/1"}, {"main"}} {
		commits[step[0]] = remotetest.Commit(t, server.Dir, stage(step[0]))
		if len(step) > 1 {
			remotetest.Git(t, server.Dir, step[1:]...)
		}
	}
	for _, anyCommit := range []string{"false", "true"} {
		remotetest.Git(t, server.Dir, "config", "uploadpack.allowReachableSHA1InWant", anyCommit)
		u := newUser(t)
		for revision, want := range map[string]string{
			"": "main", "HEAD": "main", "main": "main", "v1": "light", "v2": "annotated", "refs/tags/v2": "annotated",
			"release/1": "branch", commits["old"]: "old", commits["old"][:8]: "old",
		} {
			u.wantStage(remote.Git{URL: server.CloneURL, Revision: revision}, Fetched, commits[want], want)
		}
		u.wantFailure(remote.Git{URL: server.CloneURL, Revision: "v3"}, `no branch or tag named "v3"`)
		u.wantFailure(remote.Git{URL: server.CloneURL, Revision: strings.Repeat("a", 40)}, "no such commit")
	}
}

func TestFetchMovesABranchButNotACommit(t *testing.T) {
	u, server := newUser(t), remotetest.NewGitRepository(t, nil)
	first := remotetest.Commit(t, server.Dir, stage("first"))
	branch, commit := remote.Git{URL: server.CloneURL, Revision: "main"}, remote.Git{URL: server.CloneURL, Revision: first}
	u.fetch(branch, commit)

	before := len(server.Requests())
	u.wantStage(branch, Current, first, "first")
	if got := len(server.Requests()) - before; got != 1 {
		t.Errorf("an unchanged branch took %d requests, want one for the list of branches", got)
	}
	u.wantStage(branch, Fetched, remotetest.Commit(t, server.Dir, stage("second")), "second")
	server.Close()
	u.wantStage(commit, Current, first, "first")
}

func TestLinksStayInTheRevision(t *testing.T) {
	u, server, outside := newUser(t), remotetest.NewGitRepository(t, nil), t.TempDir()
	remotetest.WriteFiles(t, outside, stage("secret"))
	for name, target := range map[string]string{"inside": "base", "outside": filepath.Join(outside, "base")} {
		if err := os.Symlink(target, filepath.Join(server.Dir, name)); err != nil {
			t.Skipf("cannot make links here: %v", err)
		}
	}
	tree := u.wantStage(remote.Git{URL: server.CloneURL}, Fetched, remotetest.Commit(t, server.Dir, stage("main")), "main")
	if got, err := fs.ReadFile(tree, "inside/stage"); string(got) != "main" {
		t.Errorf("through the link inside, got %q, %v", got, err)
	}
	if got, err := fs.ReadFile(tree, "outside/stage"); !errors.Is(err, snapshot.ErrOutside) {
		t.Errorf("through the link outside, got %q, %v", got, err)
	}
}

func TestTreeThatLeavesItsFolder(t *testing.T) {
	server := remotetest.NewGitRepository(t, stage("main"))
	git := func(args ...string) string { return remotetest.Git(t, server.Dir, args...) }
	var subtree []byte
	_, err := fmt.Sscanf(git("rev-parse", "HEAD:base"), "%x", &subtree)
	remotetest.Must(t, err)
	remotetest.WriteFiles(t, server.Dir, map[string]string{"tree": "40000 ..\x00" + string(subtree)})
	git("branch", "escape", git("commit-tree", "-m", "Escape", git("hash-object", "-w", "--literally", "-t", "tree", "tree")))
	newUser(t).wantFailure(remote.Git{URL: server.CloneURL, Revision: "escape"}, "a path that is not safe to use")
}

func TestRevisionPastTheSizeLimit(t *testing.T) {
	half := strings.Repeat("0123456789", 60_000)
	for name, files := range map[string]map[string]string{
		"one file":       {"a": half + half},
		"a delta":        {"a": half, "b": half + "!"},
		"one file twice": {"a": half, "b": half},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.bounds.treeBytes = 1 << 20
			u.wantFailure(remote.Git{URL: remotetest.NewGitRepository(t, files).CloneURL}, "larger than the limit of 1 MiB")
		})
	}
}

func TestDamagedPack(t *testing.T) {
	server := remotetest.NewGitRepository(t, stage("main"))
	for _, damage := range []func([]byte) []byte{
		func(pack []byte) []byte { return pack[:len(pack)-30] },
		func(pack []byte) []byte { pack[len(pack)-30]++; return pack },
	} {
		proxy := serve(t, func(w http.ResponseWriter, r *http.Request) {
			answer := httptest.NewRecorder()
			server.Config.Handler.ServeHTTP(answer, r)
			body := answer.Body.Bytes()
			if bytes.Contains(body, []byte("PACK")) {
				body = damage(body)
			}
			_, _ = w.Write(body)
		})
		newUser(t).wantFailure(remote.Git{URL: proxy.URL + "/team/base.git"}, "cut short or corrupt")
	}
}

func TestGitAddresses(t *testing.T) {
	u, server := newUser(t), remotetest.NewGitRepository(t, nil)
	commit := remotetest.Commit(t, server.Dir, stage("main"))
	for _, url := range []string{server.Dir, "file://" + server.Dir, "git://" + server.Host() + "/team/base.git"} {
		u.wantFailure(remote.Git{URL: url}, "only from https, http and ssh URLs")
	}
	u.wantFailure(remote.Git{URL: server.URL + "/team/other"}, "404 Not Found")
	u.wantFailure(remote.Git{URL: serve(t, echoPath).URL + "/page"}, "not that of a git repository")

	server.RequireLogin("ci", password)
	u.wantFailure(remote.Git{URL: withLogin(server.CloneURL, password+"-old")}, "401 Unauthorized")
	u.wantStage(remote.Git{URL: withLogin(server.CloneURL, password)}, Fetched, commit, "main")
}
