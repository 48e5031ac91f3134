// Package remotetest starts chart repositories, registries and git servers on
// loopback, for tests.
package remotetest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// A Server records the requests that it serves.
type Server struct {
	*httptest.Server

	mu             sync.Mutex
	requests       []*http.Request
	user, password string
}

// Serve starts a server that stops with the test.
func Serve(t testing.TB, handler http.Handler) *Server {
	server := &Server{}
	server.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if server.admit(r) {
			handler.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		http.Error(w, "refused "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	}))
	t.Cleanup(server.Close)
	return server
}

func (s *Server) admit(r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r.Clone(r.Context()))
	user, password, _ := r.BasicAuth()
	return s.user == "" || user == s.user && password == s.password
}

// RequireLogin makes the server refuse every other user and password.
func (s *Server) RequireLogin(user, password string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.user, s.password = user, password
}

// Requests lists what the server has been asked so far.
func (s *Server) Requests() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Host returns the server's host and port.
func (s *Server) Host() string { return s.Listener.Addr().String() }

// HideCredentials keeps a test from the logins of whoever runs it, and returns
// the empty folder that stands for Helm's configuration.
func HideCredentials(t testing.TB) string {
	dir := t.TempDir()
	t.Setenv("HELM_CONFIG_HOME", dir)
	t.Setenv("DOCKER_CONFIG", dir)
	for _, name := range []string{"HELM_REPOSITORY_CONFIG", "HELM_REGISTRY_CONFIG", "SSH_AUTH_SOCK"} {
		t.Setenv(name, "")
	}
	// A file with a login in it keeps the client from asking the system's keychain.
	const logins = `{"auths": {"unused.invalid": {}}}`
	WriteFiles(t, dir, map[string]string{"config.json": logins, "registry/config.json": logins})
	return dir
}

// Program returns a program's path. Without it the test is skipped, but fails in CI.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") != "true" {
		t.Skipf("%s is not installed", name)
	}
	Must(t, err)
	return path
}

// WriteFiles writes each text to its path below dir.
func WriteFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		name = filepath.Join(dir, name)
		Must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		Must(t, os.WriteFile(name, []byte(text), 0o644))
	}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
