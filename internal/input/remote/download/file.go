package download

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

func (f *Fetcher) file(ctx context.Context, ref remote.File) (remote.Download, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, ref.URL, nil)
	if err != nil {
		return remote.Download{}, err
	}
	if !isWeb(request.URL.Scheme) {
		return remote.Download{}, failure("only http and https URLs can be fetched")
	}
	client := http.Client{Transport: refusals{f.transport(ctx, nil)}}
	if err, isDown := f.downHosts.Load(request.URL.Host); isDown && ref.Spare {
		return remote.Download{}, err.(error)
	}
	response, err := client.Do(request)
	// Behind a firewall, each of a hundred schemas would wait for its own timeout.
	if _, answered := errors.AsType[refusal](err); err != nil && !answered && ref.Spare {
		f.downHosts.Store(request.URL.Host, err)
	}
	if ref.Optional && errors.Is(err, refusal(http.StatusNotFound)) {
		return remote.Download{Absent: true}, nil
	}
	if err != nil {
		return remote.Download{}, lackIfNotFound(err, remote.Name)
	}
	defer func() { _ = response.Body.Close() }() // nothing was written
	if response.StatusCode != http.StatusOK {
		return remote.Download{}, refusal(response.StatusCode)
	}
	content, err := readAtMost(response.Body, limits.FileBytes)
	return remote.Download{Content: content, Pinned: ref.Fixed}, err
}

func isWeb(scheme string) bool { return scheme == "http" || scheme == "https" }

func readAtMost(reader io.Reader, limit int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(reader, limit+1))
	if int64(len(content)) > limit {
		return nil, tooLarge(limit)
	}
	return content, err
}
