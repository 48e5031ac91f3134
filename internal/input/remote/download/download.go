// Package download fills the cache from the network. Only the fetch command
// imports it, so no builder can make a request.
package download

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// parallel is the number of downloads that run at once.
const parallel = 8

// A Status says how a download ended.
type Status int

// The ways a download can end.
const (
	// Fetched means that the cache holds something new.
	Fetched Status = iota
	// Current means that the cache already held what the reference stands for.
	Current
	// Absent means that the server has no such optional file.
	Absent
	// Failed means that the cache is as it was.
	Failed
)

// An Outcome is the end of one download.
type Outcome struct {
	Ref    remote.Ref
	Status Status
	// Resolved is the version or commit that the reference led to.
	Resolved string
	// Remark is something amiss that did not stop the download.
	Remark string
	// Err is set for Failed. It is worded for the user and holds no credentials.
	Err error
}

// A Fetcher serves one fetch: it asks for each reference and each chart index
// at most once.
type Fetcher struct {
	cache   *remote.Cache
	bounds  bounds
	tried   map[remote.Ref]bool
	indexes sync.Map // repo.Entry to func() (*repo.IndexFile, error)
	// downHosts holds the error of each host that gave no answer for a spare file.
	downHosts sync.Map
}

type bounds struct {
	stall, total     time.Duration
	bytes, treeBytes int64
	refs             int
}

// New returns a Fetcher that fills a cache.
func New(cache *remote.Cache) *Fetcher {
	return &Fetcher{
		cache:  cache,
		bounds: bounds{limits.StallTime, limits.DownloadTime, limits.ArchiveBytes, limits.TreeBytes, limits.FetchRefs},
		tried:  map[remote.Ref]bool{},
	}
}

// Complete calls check, which looks things up in the cache, downloads what it
// asked for, and repeats while that changes the cache: a fetched base may name
// a chart, and the chart's schema another file. Outcomes reach report one at a
// time, in a fixed order, with the number of references met so far.
func (f *Fetcher) Complete(ctx context.Context, check func() error, report func(outcome Outcome, total int)) error {
	for range limits.FetchDepth {
		if err := check(); err != nil {
			return err
		}
		// A chart may bring the CRD that a spare schema would only stand in for.
		changed, err := f.round(ctx, f.untried(false), report)
		if err == nil && !changed {
			changed, err = f.round(ctx, f.untried(true), report)
		}
		if err != nil || !changed {
			return err
		}
		f.cache.ForgetSpares()
	}
	return fmt.Errorf("downloads still refer to further downloads after %d rounds", limits.FetchDepth)
}

// round downloads some references, and reports whether a check would now differ.
func (f *Fetcher) round(ctx context.Context, refs []remote.Ref, report func(Outcome, int)) (changed bool, err error) {
	if len(f.tried) > f.bounds.refs {
		return false, fmt.Errorf("there are more than %d remote inputs, which is the limit for one fetch; name fewer paths", f.bounds.refs)
	}
	for _, pending := range f.start(ctx, refs) {
		outcome := <-pending
		if err := ctx.Err(); err != nil {
			return false, err
		}
		changed = changed || outcome.Status != Current // a failure gives the findings its reason
		report(outcome, len(f.tried))
	}
	return changed, nil
}

func (f *Fetcher) untried(spare bool) []remote.Ref {
	var refs []remote.Ref
	for _, ref := range f.cache.Asked() {
		if !f.tried[ref] && remote.IsSpare(ref) == spare {
			f.tried[ref] = true
			refs = append(refs, ref)
		}
	}
	return refs
}

// start works through refs in order, so that the first outcomes come first.
func (f *Fetcher) start(ctx context.Context, refs []remote.Ref) []chan Outcome {
	outcomes := make([]chan Outcome, len(refs))
	queue := make(chan int, len(refs))
	for i := range refs {
		outcomes[i] = make(chan Outcome, 1)
		queue <- i
	}
	close(queue)
	for range parallel {
		go func() {
			for i := range queue {
				outcomes[i] <- f.refresh(ctx, refs[i])
			}
		}()
	}
	return outcomes
}

func (f *Fetcher) refresh(ctx context.Context, ref remote.Ref) Outcome {
	old, cached := f.cache.Get(ref)
	if old.Pinned {
		return Outcome{Ref: ref, Status: Current, Resolved: old.Resolved}
	}
	got, err := f.inTime(ctx, func(ctx context.Context) (remote.Download, error) { return f.download(ctx, ref, old) })
	if err != nil {
		return f.fail(ref, explain(err), cached && !old.Absent)
	}
	got.Chosen = true
	if !cached || !got.Equal(old) || !old.Chosen {
		if err := f.cache.Put(ref, got); err != nil {
			return f.fail(ref, remote.Absence{Reason: "cannot write to the cache: " + err.Error()}, false)
		}
	}
	if cached && got.Equal(old) {
		return Outcome{Ref: ref, Status: Current, Resolved: got.Resolved, Remark: got.Remark}
	}
	if got.Absent {
		return Outcome{Ref: ref, Status: Absent}
	}
	return Outcome{Ref: ref, Status: Fetched, Resolved: got.Resolved, Remark: got.Remark}
}

func (f *Fetcher) fail(ref remote.Ref, why remote.Absence, cached bool) Outcome {
	f.cache.Fail(ref, why)
	if cached && why.Lacks == remote.Nothing {
		why.Reason += "; the cached copy stays in use"
	}
	return Outcome{Ref: ref, Status: Failed, Err: errors.New(why.Reason)}
}

func (f *Fetcher) download(ctx context.Context, ref remote.Ref, old remote.Download) (remote.Download, error) {
	switch ref := ref.(type) {
	case remote.Chart:
		return f.chart(ctx, ref)
	case remote.Git:
		return f.git(ctx, ref, old)
	case remote.File:
		return f.file(ctx, ref)
	}
	return remote.Download{}, errors.ErrUnsupported
}

// inTime gives up on a download that outlasts its time, even where a library
// takes no context, and survives one that a server's answer makes panic.
func (f *Fetcher) inTime(ctx context.Context, download func(context.Context) (remote.Download, error)) (remote.Download, error) {
	if err := ctx.Err(); err != nil {
		return remote.Download{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, f.bounds.total, failuref("the download took longer than %v", f.bounds.total))
	defer cancel()
	var got remote.Download
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the server's answer could not be read: %v", cause)
			}
			done <- err
		}()
		got, err = download(ctx)
	}()
	select {
	case err := <-done:
		return got, err
	case <-ctx.Done():
		return remote.Download{}, context.Cause(ctx)
	}
}
