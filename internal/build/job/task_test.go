package job

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

// spin keeps a processor busy until the test ends.
func spin(t *testing.T) *Task {
	var stop atomic.Bool
	task := Start(func() {
		for n := 0; !stop.Load(); n++ {
			_ = n
		}
	})
	t.Cleanup(func() { stop.Store(true); <-task.Done() })
	return task
}

func TestWaitingBesideBusyTasksCostsNothing(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("a share of the process's time is charged here")
	}
	spin(t)
	if err := Start(func() { time.Sleep(4 * checkEvery) }).Wait(t.Context(), checkEvery); err != nil {
		t.Error(err)
	}
}

func TestWorkWithoutEndRunsOutOfTime(t *testing.T) {
	if err := spin(t).Wait(t.Context(), time.Millisecond); !errors.Is(err, ErrOutOfTime) {
		t.Errorf("got %v", err)
	}
}

func TestAWaitEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := spin(t).Wait(ctx, time.Hour); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWorkMayExitItsGoroutine(t *testing.T) {
	if err := Start(runtime.Goexit).Wait(t.Context(), time.Hour); err != nil {
		t.Error(err)
	}
}

func TestBusyGoroutinesShareTheProcessTime(t *testing.T) {
	for range 8 {
		spin(t)
	}
	before, meter := processTime(), shareMeter()
	for processTime()-before < 2*checkEvery {
		time.Sleep(time.Millisecond)
	}
	if share, whole := meter(), processTime()-before; share <= 0 || share > whole/2 {
		t.Errorf("one of eight is charged %s of %s", share, whole)
	}
}
