package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

const password = "hunter2"

// A user has a cache folder and a Helm configuration. Each fetch is a new run.
type user struct {
	t               *testing.T
	cache, helmHome string
	bounds          bounds
}

func newUser(t *testing.T) *user {
	return &user{t, t.TempDir(), remotetest.HideCredentials(t), New(nil).bounds}
}

func (u *user) fetch(refs ...remote.Ref) map[remote.Ref]Outcome {
	u.t.Helper()
	cache := remote.NewCache(u.cache)
	fetcher := New(cache)
	fetcher.bounds = u.bounds
	outcomes := map[remote.Ref]Outcome{}
	ask := func() error {
		for _, ref := range refs {
			cache.Get(ref)
		}
		return nil
	}
	remotetest.Must(u.t, fetcher.Complete(u.t.Context(), ask, func(outcome Outcome, _ int) { outcomes[outcome.Ref] = outcome }))
	return outcomes
}

// want fetches a reference, checks how that ends, and returns what is then cached.
func (u *user) want(ref remote.Ref, status Status, resolved string) []byte {
	u.t.Helper()
	if got := u.fetch(ref)[ref]; got.Status != status || got.Resolved != resolved {
		u.t.Fatalf("%s: got %+v, want status %d at %q", ref, got, status, resolved)
	}
	download, cached := remote.NewCache(u.cache).Get(ref)
	if !cached {
		u.t.Fatalf("%s is not in the cache", ref)
	}
	return download.Content
}

// wantFailure also checks that the cache is left alone and the password unsaid.
func (u *user) wantFailure(ref remote.Ref, message string) {
	u.t.Helper()
	before := u.cacheText()
	got := u.fetch(ref)[ref]
	if got.Status != Failed || !strings.Contains(got.Err.Error(), message) {
		u.t.Errorf("%s: got %+v, want a failure with %q", ref, got, message)
	}
	if strings.Contains(fmt.Sprint(ref, got.Err), password) {
		u.t.Errorf("the password is shown: %s: %v", ref, got.Err)
	}
	if u.cacheText() != before {
		u.t.Errorf("%s: the failure changed the cache", ref)
	}
}

func (u *user) cacheText() string {
	var text strings.Builder
	names, _ := filepath.Glob(filepath.Join(u.cache, "v1", "*", "*"))
	for _, name := range names {
		content, err := os.ReadFile(name)
		remotetest.Must(u.t, err)
		fmt.Fprintf(&text, "%s %s\n", name, content)
	}
	return text.String()
}

func withLogin(url, secret string) string {
	return strings.Replace(url, "://", "://ci:"+secret+"@", 1)
}

func serve(t *testing.T, handler http.HandlerFunc) *remotetest.Server {
	return remotetest.Serve(t, handler)
}

func echoPath(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) }

func TestMissingFileIsAnAnswerOnlyIfOptional(t *testing.T) {
	u, dir := newUser(t), t.TempDir()
	url := remotetest.Serve(t, http.FileServer(http.Dir(dir))).URL + "/widget.json"
	u.wantFailure(remote.File{URL: url}, "the server answered 404 Not Found")
	schema := remote.File{URL: url, Optional: true}
	u.want(schema, Absent, "")
	u.want(schema, Current, "")

	remotetest.WriteFiles(t, dir, map[string]string{"widget.json": "{}"})
	if got := u.want(schema, Fetched, ""); string(got) != "{}" {
		t.Errorf("once the catalog has the kind, got %q", got)
	}
}

func TestBadServers(t *testing.T) {
	start := func(w http.ResponseWriter) {
		w.Header().Set("Content-Length", "100000")
		_, _ = io.WriteString(w, "00")
		w.(http.Flusher).Flush()
	}
	for name, test := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"refusing": {func(w http.ResponseWriter, _ *http.Request) { http.Error(w, password, http.StatusForbidden) }, "403 Forbidden; check the credentials"},
		"broken":   {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) }, "500 Internal Server Error"},
		"silent":   {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "the server sent nothing for 100ms"},
		"stalling": {func(w http.ResponseWriter, r *http.Request) { start(w); <-r.Context().Done() }, "the server sent nothing for 100ms"},
		"cut":      {func(w http.ResponseWriter, _ *http.Request) { start(w) }, "the download was cut short"},
		"rude":     {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "closed the connection without an answer"},
		"circling": {func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.String(), http.StatusFound) }, "redirects"},
	} {
		t.Run(name, func(t *testing.T) {
			u, url := newUser(t), withLogin(serve(t, test.handler).URL, password)
			if strings.Contains(test.want, "100ms") {
				u.bounds.stall = 100 * time.Millisecond
			}
			u.wantFailure(remote.File{URL: url + "/a.json?token=" + password, Optional: true}, test.want)
			u.wantFailure(remote.Chart{Repository: url, Name: "web"}, test.want)
			u.wantFailure(remote.Git{URL: url + "/base"}, test.want)
		})
	}
}

func TestEndlessDownloadsAreStopped(t *testing.T) {
	endless := func(pause time.Duration) remote.File {
		return remote.File{URL: serve(t, func(w http.ResponseWriter, r *http.Request) {
			for ; r.Context().Err() == nil; time.Sleep(pause) {
				_, _ = w.Write(make([]byte, 8<<10))
			}
		}).URL}
	}
	u := newUser(t)
	u.bounds.bytes = 1 << 20
	u.wantFailure(endless(0), "larger than the limit of 1 MiB")
	u.bounds.total = 100 * time.Millisecond
	u.wantFailure(endless(10*time.Millisecond), "took longer than 100ms")
}

func TestUntrustedCertificate(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(echoPath))
	defer server.Close()
	newUser(t).wantFailure(remote.File{URL: server.URL}, "the server's certificate is not trusted")
}

func TestUnusableURLs(t *testing.T) {
	u := newUser(t)
	local := "file://" + filepath.ToSlash(t.TempDir())
	u.wantFailure(remote.File{URL: local}, "only http and https URLs")
	u.wantFailure(remote.Chart{Repository: local, Name: "web"}, "only from http, https and oci URLs")

	unescaped := withLogin(serve(t, echoPath).URL, password+"/x")
	u.wantFailure(remote.File{URL: unescaped}, "not a valid URL")
	u.wantFailure(remote.Chart{Repository: unescaped, Name: "web"}, "not a valid URL")
	u.wantFailure(remote.Git{URL: unescaped}, "not a valid URL")
}

func TestOneFailureLeavesTheRestAndTheCachedCopy(t *testing.T) {
	u, up, down := newUser(t), serve(t, echoPath), serve(t, echoPath)
	good, stale, never := remote.File{URL: up.URL + "/a"}, remote.File{URL: down.URL + "/b"}, remote.File{URL: down.URL + "/c"}
	u.want(stale, Fetched, "")
	down.Close()

	u.wantFailure(stale, "; the cached copy stays in use")
	got := u.fetch(never, good)
	if got[good].Status != Fetched || !strings.HasPrefix(fmt.Sprint(got[never].Err), "cannot reach the server: ") {
		t.Errorf("got %+v", got)
	}
}

func TestCacheThatCannotBeWritten(t *testing.T) {
	u := newUser(t)
	remotetest.WriteFiles(t, u.cache, map[string]string{"v1": "a file"})
	u.wantFailure(remote.File{URL: serve(t, echoPath).URL}, "cannot write to the cache")
}

func TestDownloadsRunTogether(t *testing.T) {
	var arrivals sync.WaitGroup
	arrivals.Add(parallel)
	server := serve(t, func(http.ResponseWriter, *http.Request) {
		arrivals.Done()
		arrivals.Wait()
	})
	var refs []remote.Ref
	for i := range parallel {
		refs = append(refs, remote.File{URL: fmt.Sprint(server.URL, "/", i)})
	}
	outcomes := newUser(t).fetch(refs...)
	for _, ref := range refs {
		if got := outcomes[ref]; got.Ref != ref || got.Status != Fetched {
			t.Errorf("%s: got %+v", ref, got)
		}
	}
}

func TestCompleteFollowsAChainToItsLimit(t *testing.T) {
	server := serve(t, echoPath)
	follow := func(ctx context.Context, length int) (fetched int, err error) {
		cache := remote.NewCache(t.TempDir())
		err = New(cache).Complete(ctx, func() error {
			for link, cached := 0, true; cached && link < length; link++ {
				_, cached = cache.File(fmt.Sprint(server.URL, "/", link))
			}
			return nil
		}, func(Outcome, int) { fetched++ })
		return fetched, err
	}
	if fetched, err := follow(t.Context(), 3); fetched != 3 || err != nil {
		t.Errorf("a chain of 3 gave %d downloads and %v", fetched, err)
	}
	if _, err := follow(t.Context(), 1000); err == nil || !strings.Contains(err.Error(), "after 20 rounds") {
		t.Errorf("an endless chain gave %v", err)
	}
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	if fetched, err := follow(interrupted, 3); fetched != 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted fetch gave %d downloads and %v", fetched, err)
	}
}
