package driver

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kval-lint/kval-lint/internal/engine"
)

const (
	progressDelay    = time.Second
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// runEngine shows progress on a terminal once a run has taken a while.
func (c console) runEngine(ctx context.Context, options engine.Options) (*engine.Result, error) {
	if isTerminal(c.stderr) {
		var bar progress
		options.Progress = bar.update
		defer bar.show(c.stderr)()
	}
	return engine.Run(ctx, options)
}

type progress struct{ done, total atomic.Int64 }

func (p *progress) update(done, total int) {
	p.done.Store(int64(done))
	p.total.Store(int64(total))
}

func (p *progress) String() string {
	if p.total.Load() == 0 {
		return "reading the repository"
	}
	return fmt.Sprintf("checking: %d of %d", p.done.Load(), p.total.Load())
}

// show redraws one line from progressDelay on, until stop is called, which erases it.
// Progress is a courtesy, so a failed write is not an error.
func (p *progress) show(terminal io.Writer) (stop func()) {
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for drawn, delay := false, progressDelay; ; drawn, delay = true, progressInterval {
			select {
			case <-time.After(delay):
				_, _ = io.WriteString(terminal, eraseLine+p.String())
			case <-stopped:
				if drawn {
					_, _ = io.WriteString(terminal, eraseLine)
				}
				return
			}
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}
