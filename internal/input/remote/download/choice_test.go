package download

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

var (
	byTag    = remote.Choice{By: remote.ByTag}
	byBranch = remote.Choice{By: remote.ByBranch}
	asFlux   = remote.Choice{By: remote.ByFluxRange}
	asArgo   = remote.Choice{By: remote.ByArgoRange}
)

func TestEachDeployerChoosesItsOwnTag(t *testing.T) {
	u, registry := newUser(t), remotetest.NewRegistry(t, web("1.0.0"), web("2.0.0-rc.1"), web("2.0.0-test.1"))
	for tag, version := range map[string]string{"v1.3.0": "1.3.0", "v1.3.1+b": "1.3.1+b", "1.4": "1.4.0", "latest": "0.1.0", "main-latest": "0.2.0"} {
		registry.Push(t, web(version), tag)
	}
	for _, test := range []struct {
		choice        remote.Choice
		version, want string
	}{
		{remote.Choice{}, "1.x", "1.0.0"},
		{asFlux, "1.x", "1.3.1+b"},
		{asArgo, "1.x", "1.4.0"},
		{asFlux, "1.3.0", "1.3.0"},
		{asFlux, ">=0.0.0-0", "2.0.0-test.1"},
		{remote.Choice{By: remote.ByFluxRange, Filter: "-rc"}, ">=0.0.0-0", "2.0.0-rc.1"},
		{byTag, "", "0.1.0"},
		{byTag, "latest", "0.1.0"},
		{byTag, "main-latest", "0.2.0"},
		{remote.Choice{By: remote.ByPrerelease}, "", "2.0.0-test.1"},
	} {
		u.wantWeb(remote.Chart{Repository: registry.Repository, Name: "web", Version: test.version, Choice: test.choice}, Fetched, test.want)
	}
	u.wantFailure(remote.Chart{Repository: registry.Repository, Name: "web", Version: "1.0", Choice: byTag}, "no such chart or version")
}

func TestEachDeployerChoosesItsOwnRevision(t *testing.T) {
	u, server := newUser(t), remotetest.NewGitRepository(t, nil)
	commits := map[string]string{}
	for _, step := range []string{"tag v1.4.2", "tag v1.4.10", "tag 1.5", "tag web/1.0.0", "tag both", "branch both", "branch master", "branch 2.x"} {
		commits[step] = remotetest.Commit(t, server.Dir, stage(step))
		remotetest.Git(t, server.Dir, strings.Fields(step)...)
	}
	for _, test := range []struct {
		choice         remote.Choice
		revision, want string
	}{
		{remote.Choice{}, "both", "tag both"},
		{byTag, "both", "tag both"},
		{byBranch, "both", "branch both"},
		{byBranch, "", "branch master"},
		{asFlux, "1.x", "tag v1.4.10"},
		{remote.ArgoChoice("1.4.*"), "1.4.*", "tag v1.4.10"},
		{remote.ArgoChoice("1.x"), "1.x", "tag 1.5"},
		{remote.ArgoChoice("2.x"), "2.x", "branch 2.x"},
		{remote.Choice{By: remote.ByArgoRange, Prefix: "web/"}, "1.x", "tag web/1.0.0"},
	} {
		u.wantStage(remote.Git{URL: server.CloneURL, Revision: test.revision, Choice: test.choice}, Fetched, commits[test.want], test.want)
	}
	u.wantFailure(remote.Git{URL: server.CloneURL, Revision: "2.x", Choice: asFlux}, `no tag matches "2.x"; the newest is v1.4.10`)
	u.wantFailure(remote.Git{URL: server.CloneURL, Revision: "1.4", Choice: remote.ArgoChoice("1.4")}, `no branch or tag named "1.4"`)
	u.wantFailure(remote.Git{URL: server.CloneURL, Revision: "1.5", Choice: byBranch}, `no branch named "1.5"`)
}

func TestServerThatNeedsMultiACK(t *testing.T) {
	server := remotetest.NewGitRepository(t, nil)
	commit := remotetest.Commit(t, server.Dir, stage("main"))
	strict := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Method == http.MethodPost && !bytes.Contains(body, []byte("multi_ack")) {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		server.Config.Handler.ServeHTTP(w, r)
	})
	newUser(t).wantStage(remote.Git{URL: strict.URL + "/team/base.git"}, Fetched, commit, "main")
}

func TestTagsWithoutEndAreStopped(t *testing.T) {
	u, server := newUser(t), serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Link", "<"+r.URL.Path+`>; rel="next"`)
		_, _ = fmt.Fprintf(w, `{"tags": [%q]}`, strings.Repeat("a", 1<<18))
	})
	u.bounds.bytes = 1 << 20
	u.wantFailure(remote.Chart{Repository: "oci://" + server.Host(), Name: "web", Version: "1.x", Choice: asFlux}, "larger than the limit of 1 MiB")
}

func TestTooManyInputs(t *testing.T) {
	cache, server := remote.NewCache(t.TempDir()), serve(t, echoPath)
	fetcher := New(cache)
	fetcher.bounds.refs = 1
	err := fetcher.Complete(t.Context(), func() error {
		cache.File(server.URL + "/a")
		cache.File(server.URL + "/b")
		return nil
	}, func(Outcome, int) {})
	if err == nil || !strings.Contains(err.Error(), "more than 1 remote inputs") || len(server.Requests()) > 0 {
		t.Errorf("got %v after %d requests", err, len(server.Requests()))
	}
}

func TestOnlyTheServersWordSaysThatSomethingDoesNotExist(t *testing.T) {
	remotetest.HideCredentials(t)
	charts, registry, git := remotetest.NewChartRepository(t, web("1.0.0")), remotetest.NewRegistry(t, web("1.0.0")), remotetest.NewGitRepository(t, nil)
	private, down := serve(t, echoPath), serve(t, echoPath)
	private.RequireLogin("ci", password)
	down.Close()
	want := map[remote.Ref]remote.Part{
		webAt(charts.URL, "2.0.0"):                         remote.Version,
		webAt(registry.Repository, "2.0.0"):                remote.Version,
		webAt(registry.Repository, "2.x"):                  remote.Version,
		webAt(registry.Repository+"/other", "1.x"):         remote.Name,
		remote.Chart{Repository: charts.URL, Name: "wbe"}:  remote.Name,
		remote.Chart{Repository: charts.URL + "/wbe.tgz"}:  remote.Name,
		remote.File{URL: charts.URL + "/a.yaml"}:           remote.Name,
		remote.Git{URL: git.CloneURL, Revision: "v1"}:      remote.Version,
		remote.Git{URL: git.CloneURL, Revision: "abcdef0"}: remote.Version,
		remote.Git{URL: git.URL + "/team/hidden.git"}:      remote.Nothing,
		webAt(charts.URL+"/hidden", "1.0.0"):               remote.Nothing,
		webAt("oci://"+private.Host(), "1.0.0"):            remote.Nothing,
	}
	for _, url := range []string{private.URL, down.URL} {
		want[webAt(url, "1.0.0")], want[remote.File{URL: url}], want[remote.Git{URL: url}] = remote.Nothing, remote.Nothing, remote.Nothing
	}
	cache, got := remote.NewCache(t.TempDir()), map[remote.Ref]remote.Absence{}
	remotetest.Must(t, New(cache).Complete(t.Context(), func() error {
		for ref := range want {
			cache.Get(ref)
			got[ref] = cache.Absence(ref)
		}
		return nil
	}, func(Outcome, int) {}))
	for ref, part := range want {
		if got[ref].Lacks != part || got[ref].Reason == "" {
			t.Errorf("%s: the last check saw %+v, want part %d", ref, got[ref], part)
		}
	}
}
