package job

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// ErrOutOfTime says that a task has used more processor time than it was allowed.
var ErrOutOfTime = errors.New("out of processor time")

var overruns atomic.Int64

// Overruns counts the tasks of this process that have run out of time. What a run finds
// after one has may not come out the same again.
func Overruns() int64 { return overruns.Load() }

// checkEvery is how often a running task's time is read.
const checkEvery = 50 * time.Millisecond

// A Task is library code that cannot be interrupted, on a goroutine of its own.
// It is charged only for the processor time that it uses, so a busy machine or
// many workers do not put it past a limit.
type Task struct {
	done chan struct{}

	mu sync.Mutex
	// meter reads the time used so far. It is nil before and after the work.
	meter func() time.Duration
	spent time.Duration
}

// Start starts work, which may end with runtime.Goexit. A panic is its own to recover.
func Start(work func()) *Task {
	t := &Task{done: make(chan struct{})}
	go func() {
		defer close(t.done)
		meter, stop := startMeter()
		defer stop()
		t.setMeter(meter)
		defer t.setMeter(nil)
		work()
	}()
	return t
}

func (t *Task) setMeter(meter func() time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.meter != nil {
		t.spent = t.meter()
	}
	t.meter = meter
}

// Spent returns the processor time that the task has used.
func (t *Task) Spent() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.meter != nil {
		return t.meter()
	}
	return t.spent
}

// Done is closed when the work has ended.
func (t *Task) Done() <-chan struct{} { return t.done }

// Wait returns nil once the task has ended within the allowed time. After
// ErrOutOfTime or the context's cause the work may still be running: tell it to
// stop, and read nothing that it writes.
func (t *Task) Wait(ctx context.Context, allowed time.Duration) error {
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	for ended := false; !ended; {
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case <-t.done:
			ended = true
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if t.Spent() >= allowed {
			overruns.Add(1)
			return ErrOutOfTime
		}
	}
	return nil
}
