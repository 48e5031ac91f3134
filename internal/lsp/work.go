package lsp

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

const (
	// Once an edit has its first answer, the rest waits for a pause in typing. A build
	// cannot be interrupted and so holds up the next edit; a slow one waits longer.
	shortestPause = 150 * time.Millisecond
	longestPause  = time.Second
	// The disk is scanned every scanInterval, or less often if that would take more
	// than one part in scanShare of the time.
	scanInterval = time.Second
	scanShare    = 100
	// keptUnused is how long a repository stays in memory with none of its files open.
	keptUnused = 5 * time.Minute
)

func (s *server) work() {
	for s.ctx.Err() == nil {
		s.inbox.runNext(s.ctx, s.idle)
	}
}

// idle does the most urgent thing that no message has asked for, or waits for one.
func (s *server) idle(ctx context.Context) {
	typed, edited, stale := s.firstThatNeeds(preview), s.firstThatNeeds(glance), s.firstThatNeeds(fullCheck)
	switch isTyping := time.Now().Before(s.quietAt); {
	case typed != nil:
		s.attempt(ctx, typed, s.preview)
	case edited != nil && (!isTyping || !edited.standsAlone):
		s.attempt(ctx, edited, s.glance)
	case isTyping:
		sleepUntil(ctx, s.quietAt)
	case !time.Now().Before(s.nextScan):
		s.scan()
	case stale != nil:
		s.attempt(ctx, stale, s.check)
	default:
		sleepUntil(ctx, s.nextScan)
	}
}

func (s *server) firstThatNeeds(wanted need) *document {
	if i := slices.IndexFunc(s.documents, func(d *document) bool { return d.needs == wanted }); i >= 0 {
		return s.documents[i]
	}
	return nil
}

func sleepUntil(ctx context.Context, end time.Time) {
	ctx, cancel := context.WithDeadline(ctx, end)
	defer cancel()
	<-ctx.Done()
}

// attempt runs a check of a document. One that fails is not tried again until
// something changes, and leaves a finding, since no findings would read as a pass.
func (s *server) attempt(ctx context.Context, d *document, check func(context.Context, *document) error) {
	err := s.guarded(func() error { return check(ctx, d) })
	if err == nil || ctx.Err() != nil {
		return
	}
	failure := model.Crash(source.NewFile(d.name, []byte(d.text)).LineSpan(1), err)
	d.needs, d.findings = nothing, findings{own: []report.Finding{{Finding: failure, Level: model.Error}}}
	s.publishOpen(d)
	s.publishClosed()
}

var errPanic = errors.New("panic")

// guarded turns a panic into an error. It may have left an engine halfway through
// an update, so all are made anew.
func (s *server) guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log(fmt.Sprintf("panic: %v\n%s", cause, debug.Stack()))
			summary, _, _ := strings.Cut(fmt.Sprint(cause), "\n")
			err = fmt.Errorf("%w: %s", errPanic, summary)
			for _, r := range s.repositories {
				r.unload()
			}
		}
	}()
	return work()
}

// scanSoon takes the editor's word that something has changed on disk only as a
// hint. Some editors never send it, and others only for their own writes.
func (s *server) scanSoon(struct{}) { s.nextScan = time.Time{} }

// scan looks for changes on disk.
func (s *server) scan() {
	start := time.Now()
	s.repositories = slices.DeleteFunc(s.repositories, func(r *repository) bool {
		if len(s.documentsOf(r)) > 0 {
			r.lastUsed = start
		}
		isUnused := start.Sub(r.lastUsed) > keptUnused
		if isUnused {
			r.close()
		} else if r.scan() {
			s.outdate(r)
		}
		return isUnused
	})
	s.nextScan = time.Now().Add(max(scanInterval, scanShare*time.Since(start)))
}

// outdate has all of a repository's documents checked again.
func (s *server) outdate(r *repository) {
	for _, d := range s.documentsOf(r) {
		d.needs, d.proofs = max(d.needs, fullCheck), nil
	}
}
