package remotetest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	ociregistry "github.com/google/go-containerregistry/pkg/registry"
	"helm.sh/helm/v4/pkg/registry"
	"helm.sh/helm/v4/pkg/repo/v1"
)

// A Chart is a chart to publish. Its files need not include Chart.yaml.
type Chart struct {
	Name, Version string
	Files         map[string]string
}

// Archive packs the chart. The same chart always gives the same bytes.
func (c Chart) Archive(t testing.TB) []byte {
	files := map[string]string{c.Name + "/Chart.yaml": fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", c.Name, c.Version)}
	for name, text := range c.Files {
		files[c.Name+"/"+name] = text
	}
	return Tarball(t, files)
}

// Tarball packs executable files as a .tar.gz, under whatever names they are given.
func Tarball(t testing.TB, files map[string]string) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	writer := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		Must(t, writer.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(files[name]))}))
		_, err := io.WriteString(writer, files[name])
		Must(t, err)
	}
	Must(t, writer.Close())
	Must(t, zipped.Close())
	return archive.Bytes()
}

// A ChartRepository serves a folder, with the index that "helm repo index" writes.
type ChartRepository struct {
	*Server
	Dir string
}

// NewChartRepository starts a repository that holds some charts.
func NewChartRepository(t testing.TB, charts ...Chart) *ChartRepository {
	dir := t.TempDir()
	repository := &ChartRepository{Serve(t, http.FileServer(http.Dir(dir))), dir}
	repository.Publish(t, charts...)
	return repository
}

// Publish adds charts to the repository.
func (r *ChartRepository) Publish(t testing.TB, charts ...Chart) {
	for _, chart := range charts {
		WriteFiles(t, r.Dir, map[string]string{chart.Name + "-" + chart.Version + ".tgz": string(chart.Archive(t))})
	}
	r.Index(t, "")
}

// Index writes the index, which says that the archives are below baseURL.
func (r *ChartRepository) Index(t testing.TB, baseURL string) {
	index, err := repo.IndexDirectory(r.Dir, baseURL)
	Must(t, err)
	Must(t, index.WriteFile(filepath.Join(r.Dir, "index.yaml"), 0o644))
}

// A Registry is go-containerregistry's OCI registry.
type Registry struct {
	*Server
	// Repository is the oci:// URL that the charts are below.
	Repository string
}

// NewRegistry starts a registry that holds some charts.
func NewRegistry(t testing.TB, charts ...Chart) *Registry {
	server := Serve(t, ociregistry.New(ociregistry.Logger(log.New(io.Discard, "", 0))))
	started := &Registry{server, "oci://" + server.Host() + "/charts"}
	for _, chart := range charts {
		started.Push(t, chart, chart.Version)
	}
	return started
}

// Push uploads a chart as "helm push" does, and returns its manifest's digest.
func (r *Registry) Push(t testing.TB, chart Chart, tag string) string {
	client, err := registry.NewClient(registry.ClientOptPlainHTTP())
	Must(t, err)
	pushed, err := client.Push(chart.Archive(t), r.Repository+"/"+chart.Name+":"+tag, registry.PushOptStrictMode(false))
	Must(t, err)
	return pushed.Manifest.Digest
}
