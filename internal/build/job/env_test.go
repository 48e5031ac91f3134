package job

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestInParallelRunsAsManyAsThereAreWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers, count = 3, 10
		var started atomic.Int64
		release := make(chan struct{})
		go Env{Workers: workers}.InParallel(t.Context(), count, func(int) {
			started.Add(1)
			<-release
		})
		if synctest.Wait(); started.Load() != workers {
			t.Errorf("%d calls ran at once, want %d", started.Load(), workers)
		}
		close(release)
		if synctest.Wait(); started.Load() != count {
			t.Errorf("%d calls ran in all, want %d", started.Load(), count)
		}
	})
}

func TestInParallelStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	Env{Workers: 1}.InParallel(ctx, 10, func(int) {
		calls++
		cancel()
	})
	if calls != 1 {
		t.Errorf("%d calls ran, want 1", calls)
	}
}
