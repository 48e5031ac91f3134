package download

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/getter"
	"helm.sh/helm/v4/pkg/registry"
	"helm.sh/helm/v4/pkg/repo/v1"

	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

func (f *Fetcher) chart(ctx context.Context, ref remote.Chart) (remote.Download, error) {
	from := f.repositoryChart
	if registry.IsOCI(ref.Repository) {
		from = f.registryChart
	}
	chart, err := from(ctx, ref)
	if err != nil {
		return remote.Download{}, err
	}
	return chart, checkArchive(chart.Content)
}

// checkArchive keeps out of the cache what Helm would not unpack: paths that
// leave the chart's folder, and more bytes than Helm allows.
func checkArchive(content []byte) error {
	var files []*archive.BufferedFile
	err := remote.CheckWhole(content)
	if err == nil {
		files, err = archive.LoadArchiveFiles(bytes.NewReader(content))
	}
	switch {
	case errors.Is(err, gzip.ErrChecksum):
		return failure("the download is corrupt: the archive fails its own checksum")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCut
	case err != nil:
		return failuref("the download is not a usable chart archive: %v", err)
	case !slices.ContainsFunc(files, func(file *archive.BufferedFile) bool { return file.Name == "Chart.yaml" }):
		return failure("the download is not a usable chart archive: it has no Chart.yaml")
	}
	return nil
}

func (f *Fetcher) repositoryChart(ctx context.Context, ref remote.Chart) (remote.Download, error) {
	repository, err := findRepository(ref)
	if err != nil {
		return remote.Download{}, err
	}
	if ref.Name == "" {
		content, err := f.get(ctx, repository, repository.URL)
		return remote.Download{Content: content}, lackIfNotFound(err, remote.Name)
	}
	version, err := f.findVersion(ctx, repository, ref)
	if err != nil {
		return remote.Download{}, err
	}
	chart, err := f.listedArchive(ctx, repository, version)
	chart.Resolved, chart.Pinned = version.Version, isExact(ref.Version)
	return chart, err
}

func (f *Fetcher) listedArchive(ctx context.Context, repository repo.Entry, version *repo.ChartVersion) (remote.Download, error) {
	url, err := repo.ResolveReferenceURL(repository.URL, version.URLs[0])
	if err != nil {
		return remote.Download{}, err
	}
	if registry.IsOCI(url) { // an index may list charts that a registry holds
		return f.registryChart(ctx, remote.Chart{Repository: url})
	}
	content, err := f.get(ctx, repository, url)
	if err != nil {
		return remote.Download{}, lackIfNotFound(err, remote.Version)
	}
	chart := remote.Download{Content: content}
	// Helm takes the archive all the same, so that is what gets deployed.
	if listed := strings.TrimPrefix(strings.ToLower(version.Digest), "sha256:"); listed != "" && listed != fmt.Sprintf("%x", sha256.Sum256(content)) {
		chart.Remark = "the digest in the repository's index.yaml is stale"
	}
	return chart, nil
}

// isExact reports whether a version names one release: "1.2" and "1.2.x" do not.
func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}

func (f *Fetcher) findVersion(ctx context.Context, repository repo.Entry, ref remote.Chart) (*repo.ChartVersion, error) {
	load, _ := f.indexes.LoadOrStore(repository, sync.OnceValues(func() (*repo.IndexFile, error) { return f.index(ctx, repository) }))
	index, err := load.(func() (*repo.IndexFile, error))()
	if err != nil {
		return nil, err
	}
	versions := index.Entries[ref.Name]
	if len(versions) == 0 {
		return nil, lacksf(remote.Name, "the repository has no chart named %q%s", ref.Name, didYouMean(ref.Name, slices.Sorted(maps.Keys(index.Entries))))
	}
	version, err := index.Get(ref.Name, ref.Wanted(ref.Version))
	if err != nil {
		return nil, noVersion(ref.Version, versions[0].Version)
	}
	if len(version.URLs) == 0 {
		return nil, failuref("the repository's index gives no URL for version %s", version.Version)
	}
	return version, nil
}

func noVersion(wanted, newest string) error {
	return lacksf(remote.Version, "no version of the chart matches %q; the newest is %s", cmp.Or(wanted, "*"), newest)
}

func didYouMean(name string, names []string) string {
	if match, found := suggest.Nearest(name, names); found {
		return fmt.Sprintf("; did you mean %q?", match.Name)
	}
	return ""
}

func (f *Fetcher) index(ctx context.Context, repository repo.Entry) (*repo.IndexFile, error) {
	url, err := repo.ResolveReferenceURL(repository.URL, "index.yaml")
	if err != nil {
		return nil, err
	}
	content, err := f.get(ctx, repository, url)
	if err != nil {
		return nil, failuref("cannot get the repository's index.yaml: %v", cause(err))
	}
	// Helm reads an index only from a file.
	file, err := os.CreateTemp("", "kval-lint-index-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(file.Name()) }() // a leftover does no harm
	_, err = file.Write(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	index, err := repo.LoadIndexFile(file.Name())
	if err != nil {
		return nil, failure("the server's index.yaml is not the index of a chart repository")
	}
	return index, nil
}

// get uses Helm's getter, which sends a repository's password to its host alone.
func (f *Fetcher) get(ctx context.Context, repository repo.Entry, url string) ([]byte, error) {
	tlsConfig, err := repositoryTLS(repository)
	if err == nil && (repository.Password != "" || repository.KeyFile != "") {
		err = f.cache.MarkPrivate()
	}
	if err != nil {
		return nil, err
	}
	client, err := getter.NewHTTPGetter(
		getter.WithURL(repository.URL),
		getter.WithBasicAuth(repository.Username, repository.Password),
		getter.WithPassCredentialsAll(repository.PassCredentialsAll),
		getter.WithTransport(asTransport(refusals{f.transport(ctx, tlsConfig)})),
	)
	if err != nil {
		return nil, err
	}
	content, err := client.Get(url)
	if err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}
