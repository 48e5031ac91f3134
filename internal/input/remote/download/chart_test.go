package download

import (
	"bytes"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

func web(version string) remotetest.Chart { return remotetest.Chart{Name: "web", Version: version} }

func webAt(repository, version string) remote.Chart {
	return remote.Chart{Repository: repository, Name: "web", Version: version}
}

func (u *user) wantWeb(ref remote.Chart, status Status, version string) {
	u.t.Helper()
	if !bytes.Equal(u.want(ref, status, version), web(version).Archive(u.t)) {
		u.t.Errorf("%s: the cache does not hold the archive of %s", ref, version)
	}
}

func (u *user) addRepository(url, settings string) {
	remotetest.WriteFiles(u.t, u.helmHome, map[string]string{
		"repositories.yaml": fmt.Sprintf("repositories: [{name: team, url: %q, %s}]", url, settings),
	})
}

func TestVersions(t *testing.T) {
	u := newUser(t)
	charts := []remotetest.Chart{web("1.0.0"), web("1.2.0"), web("1.10.0+build.1"), web("2.0.0"), web("3.0.0-rc.1")}
	for _, repository := range []string{remotetest.NewChartRepository(t, charts...).URL + "/", remotetest.NewRegistry(t, charts...).Repository} {
		for version, want := range map[string]string{
			"": "2.0.0", "*": "2.0.0", "1.0.0": "1.0.0", "1.2": "1.2.0", "1.x": "1.10.0+build.1",
			">=1.0.0 <1.5.0": "1.2.0", "1.10.0+build.1": "1.10.0+build.1", "3.0.0-rc.1": "3.0.0-rc.1",
		} {
			u.wantWeb(webAt(repository, version), Fetched, want)
		}
		u.wantFailure(webAt(repository, "9.x"), `no version of the chart matches "9.x"; the newest is 3.0.0-rc.1`)
		u.wantFailure(remote.Chart{Repository: repository, Name: "wbe", Version: "1.0.0"}, "has no ")
	}
}

func TestFetchMovesARangeButNotAnExactVersion(t *testing.T) {
	u, repository := newUser(t), remotetest.NewChartRepository(t, web("1.0.0"))
	exact, moving := webAt(repository.URL, "1.0.0"), webAt(repository.URL, "1.x")
	u.fetch(exact, moving)
	if got := len(repository.Requests()); got != 3 {
		t.Errorf("made %d requests, want one for the index and one for each chart", got)
	}
	u.wantWeb(moving, Current, "1.0.0")
	repository.Publish(t, web("1.1.0"))
	u.wantWeb(moving, Fetched, "1.1.0")
	repository.Close()
	u.wantWeb(exact, Current, "1.0.0")
}

func TestRegistryTagsAndDigests(t *testing.T) {
	u, registry := newUser(t), remotetest.NewRegistry(t, web("2.0.0"))
	digest := registry.Push(t, web("1.0.0"), "latest")
	registry.Push(t, web("1.0.0"), "2.0")
	for _, version := range []string{"latest", "2.0", digest, "2.0.0@" + digest} {
		u.wantWeb(webAt(registry.Repository, version), Fetched, "1.0.0")
	}
	u.wantWeb(remote.Chart{Repository: registry.Repository + "/web:2.0.0"}, Fetched, "2.0.0")
	u.wantWeb(remote.Chart{Repository: registry.Repository + "/web@" + digest}, Fetched, "1.0.0")

	registry.Push(t, web("2.0.0"), "latest")
	u.wantWeb(webAt(registry.Repository, "latest"), Fetched, "2.0.0")
	registry.Close()
	u.wantWeb(webAt(registry.Repository, digest), Current, "1.0.0")
}

func TestIndexThatPointsIntoARegistry(t *testing.T) {
	u, registry, repository := newUser(t), remotetest.NewRegistry(t, web("1.0.0")), remotetest.NewChartRepository(t)
	remotetest.WriteFiles(t, repository.Dir, map[string]string{"index.yaml": fmt.Sprintf(
		"{apiVersion: v1, entries: {web: [{name: web, version: 1.0.0, urls: [%q]}]}}", registry.Repository+"/web:1.0.0")})
	u.wantWeb(webAt(repository.URL, "1.x"), Fetched, "1.0.0")
}

func TestStaleDigestInAnIndexIsOnlyRemarkedOn(t *testing.T) {
	u, repository := newUser(t), remotetest.NewChartRepository(t, web("1.0.0"))
	ref, repacked := webAt(repository.URL, "1.0.0"), web("1.0.0").Archive(t)
	repacked[len(repacked)-8]++ // its checksum
	remotetest.WriteFiles(t, repository.Dir, map[string]string{"web-1.0.0.tgz": string(repacked)})
	u.wantFailure(ref, "the archive fails its own checksum")

	repacked[len(repacked)-8]--
	repacked[4]++ // its time stamp
	remotetest.WriteFiles(t, repository.Dir, map[string]string{"web-1.0.0.tgz": string(repacked)})
	if got := u.fetch(ref)[ref]; got.Status != Fetched || !strings.Contains(got.Remark, "is stale") {
		t.Errorf("got %+v", got)
	}
}

func TestChangedLayerFailsItsDigest(t *testing.T) {
	u := newUser(t)
	registry := remotetest.NewRegistry(t, web("1.0.0"))
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: registry.Host()})
	proxy.ModifyResponse = func(response *http.Response) error {
		body, err := io.ReadAll(response.Body)
		if bytes.Equal(body, web("1.0.0").Archive(t)) {
			body[4]++ // gzip's time stamp: still a good archive
		}
		response.Body = io.NopCloser(bytes.NewReader(body))
		return err
	}
	u.wantFailure(webAt("oci://"+remotetest.Serve(t, proxy).Host()+"/charts", "1.0.0"), string(errDigest))
}

func TestBadArchives(t *testing.T) {
	u, repository := newUser(t), remotetest.NewChartRepository(t)
	good := web("1.0.0").Archive(t)
	for want, archive := range map[string][]byte{
		"references parent directory": remotetest.Tarball(t, map[string]string{"web/Chart.yaml": "", "web/../../outside": ""}),
		"absolute paths":              remotetest.Tarball(t, map[string]string{"web/Chart.yaml": "", "web//outside": ""}),
		"it has no Chart.yaml":        remotetest.Tarball(t, map[string]string{"web/values.yaml": ""}),
		"cut short":                   good[:len(good)/2],
		"not a usable chart archive":  []byte("<html>Please sign in</html>"),
	} {
		remotetest.WriteFiles(t, repository.Dir, map[string]string{"web.tgz": string(archive)})
		u.wantFailure(remote.Chart{Repository: repository.URL + "/web.tgz"}, want)
	}
	remotetest.WriteFiles(t, repository.Dir, map[string]string{"web.tgz": string(good), "index.yaml": "<html>"})
	u.want(remote.Chart{Repository: repository.URL + "/web.tgz"}, Fetched, "")
	u.wantFailure(webAt(repository.URL, ""), "not the index of a chart repository")
}

func TestRepositoryCredentials(t *testing.T) {
	u, repository := newUser(t), remotetest.NewChartRepository(t, web("1.0.0"))
	repository.Index(t, repository.URL)
	repository.RequireLogin("ci", password)
	u.wantFailure(webAt(repository.URL, "1.0.0"), "401 Unauthorized")
	u.wantFailure(webAt("@team", "1.0.0"), `Helm knows no repository named "team"`)
	u.wantFailure(webAt(withLogin(repository.URL, password+"-old"), "1.0.0"), "401 Unauthorized")
	u.wantWeb(webAt(withLogin(repository.URL, password), "1.0.0"), Fetched, "1.0.0")

	u.addRepository(repository.URL+"/", "username: ci, password: "+password)
	u.wantWeb(webAt(repository.URL, "1.0.0"), Fetched, "1.0.0")
	u.wantWeb(webAt("@team", "1.0.0"), Fetched, "1.0.0")
	u.want(remote.Chart{Repository: repository.URL + "/web-1.0.0.tgz"}, Fetched, "")
	if strings.Contains(u.cacheText(), password) {
		t.Error("the password is in the cache")
	}
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	u, mirror := newUser(t), remotetest.NewChartRepository(t, web("1.0.0"))
	listing := remotetest.NewChartRepository(t, web("1.0.0"))
	listing.Index(t, mirror.URL)
	redirecting := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, mirror.URL+r.URL.Path, http.StatusFound)
	})
	for _, private := range []*remotetest.Server{listing.Server, redirecting} {
		private.RequireLogin("ci", password)
		u.addRepository(private.URL, "username: ci, password: "+password)
		u.wantWeb(webAt(private.URL, "1.0.0"), Fetched, "1.0.0")
	}
	u.wantWeb(webAt(mirror.URL, "1.0.0"), Fetched, "1.0.0")
	u.want(remote.File{URL: withLogin(redirecting.URL, password) + "/index.yaml?token=" + password}, Fetched, "")
	for _, request := range mirror.Requests() {
		if request.Header.Get("Authorization") != "" || request.Referer() != "" {
			t.Errorf("the other host was sent %v for %s", request.Header, request.URL)
		}
	}
}

func TestRepositoryWithItsOwnAuthority(t *testing.T) {
	u := newUser(t)
	server := httptest.NewTLSServer(http.FileServer(http.Dir(remotetest.NewChartRepository(t, web("1.0.0")).Dir)))
	defer server.Close()
	u.wantFailure(webAt(server.URL, "1.0.0"), "certificate is not trusted")

	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	remotetest.WriteFiles(t, u.helmHome, map[string]string{"ca.pem": string(authority)})
	u.addRepository(server.URL, fmt.Sprintf("caFile: %q", filepath.Join(u.helmHome, "ca.pem")))
	u.wantWeb(webAt(server.URL, "1.0.0"), Fetched, "1.0.0")
}

func TestRegistryCredentials(t *testing.T) {
	u := newUser(t)
	private, other := remotetest.NewRegistry(t, web("1.0.0")), remotetest.NewRegistry(t, web("1.0.0"))
	private.RequireLogin("ci", password)
	other.RequireLogin("ci", password)
	u.wantFailure(webAt(withLogin(private.Repository, password+"-old"), "1.0.0"), "401 Unauthorized")
	u.wantWeb(webAt(withLogin(private.Repository, password), "1.0.0"), Fetched, "1.0.0")

	remotetest.WriteFiles(t, u.helmHome, map[string]string{"registry/config.json": fmt.Sprintf(
		`{"auths": {%q: {"auth": %q}}}`, private.Host(), base64.StdEncoding.EncodeToString([]byte("ci:"+password)))})
	u.wantWeb(webAt(private.Repository, "1.x"), Fetched, "1.0.0")
	u.wantFailure(webAt(other.Repository, "1.0.0"), `run "helm registry login `+other.Host())
}
