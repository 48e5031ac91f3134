package download

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

// A guard holds every request to the bounds, whichever library makes it.
type guard struct {
	// ctx is the download's. Helm's clients take none, so it is applied here.
	ctx    context.Context
	bounds bounds
	next   http.RoundTripper
	// size adds up every answer, since a list of tags may have pages without end.
	size *atomic.Int64
}

// transport returns the way to the network for one download.
func (f *Fetcher) transport(ctx context.Context, tlsConfig *tls.Config) http.RoundTripper {
	next := http.DefaultTransport.(*http.Transport).Clone()
	next.TLSClientConfig = tlsConfig
	// Some servers call a .tgz gzip-encoded, and unpacking it would break its digest.
	next.DisableCompression = true
	context.AfterFunc(ctx, next.CloseIdleConnections)
	return guard{ctx, f.bounds, next, new(atomic.Int64)}
}

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(g.ctx)
	request = request.Clone(ctx)
	if leftOrigin(request) {
		request.Header.Del("Authorization")
		request.Header.Del("Referer") // it repeats the first URL's query
	}
	stalled := time.AfterFunc(g.bounds.stall, func() { cancel(failuref("the server sent nothing for %v", g.bounds.stall)) })
	body := &guardedBody{ctx: ctx, bounds: g.bounds, stalled: stalled, cancel: cancel, size: g.size}
	response, err := g.next.RoundTrip(request)
	if err != nil {
		defer body.release()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	body.ReadCloser, response.Body = response.Body, body
	return response, nil
}

// leftOrigin reports whether redirects have led to another scheme, host or port.
// net/http alone would pass credentials on to a subdomain or another port.
func leftOrigin(request *http.Request) bool {
	first := request
	for first.Response != nil {
		first = first.Response.Request
	}
	upgraded := first.URL.Scheme == "http" && request.URL.Scheme == "https"
	return request.URL.Host != first.URL.Host || request.URL.Scheme != first.URL.Scheme && !upgraded
}

type guardedBody struct {
	io.ReadCloser
	ctx     context.Context
	cancel  context.CancelCauseFunc
	bounds  bounds
	stalled *time.Timer
	size    *atomic.Int64
}

func (b *guardedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.stalled.Reset(b.bounds.stall)
	switch {
	case b.size.Add(int64(n)) > b.bounds.bytes:
		return 0, tooLarge(b.bounds.bytes)
	case err != nil && !errors.Is(err, io.EOF):
		return n, cmp.Or[error](context.Cause(b.ctx), errCut)
	}
	return n, err
}

func (b *guardedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

func (b *guardedBody) release() {
	b.stalled.Stop()
	b.cancel(nil)
}

func tooLarge(limit int64) error {
	return failuref("it is larger than the limit of %d MiB", limit>>20)
}

// refusals turns error statuses into errors, before a library words them.
type refusals struct{ next http.RoundTripper }

func (r refusals) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.next.RoundTrip(request)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		_ = response.Body.Close() // the status says it all
		return nil, refusal(response.StatusCode)
	}
	return response, err
}

// asTransport wraps a RoundTripper in the concrete type that Helm's getter takes.
func asTransport(next http.RoundTripper) *http.Transport {
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetHTTP1(true) // or HTTP/2 would claim the https scheme
	transport.RegisterProtocol("http", next)
	transport.RegisterProtocol("https", next)
	return transport
}
