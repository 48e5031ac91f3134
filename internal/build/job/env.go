package job

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// Env is what every builder works with. Its Repo is the view of one memoised
// result, so an Env is handed down and never shared between results.
type Env struct {
	Repo   *snapshot.Files
	Remote remote.Store
	// API is the Kubernetes release that is being checked for.
	API *api.Release
	// VersionChosen is false when that is only the default.
	VersionChosen bool
	// BuildTime bounds the processor time of one build or render.
	BuildTime time.Duration
	// Workers is the number of builds that may run at once.
	Workers int
}

// InParallel calls do for each index below count, until the context ends. A panic
// is passed on to the caller, which could not recover it in another goroutine.
func (e Env) InParallel(ctx context.Context, count int, do func(i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	var failure atomic.Pointer[string]
	for range min(max(e.Workers, 1), count) {
		group.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.CompareAndSwap(nil, new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
					next.Store(int64(count))
				}
			}()
			for i := next.Add(1) - 1; i < int64(count) && ctx.Err() == nil; i = next.Add(1) - 1 {
				do(int(i))
			}
		})
	}
	if group.Wait(); failure.Load() != nil {
		panic(*failure.Load())
	}
}

// Memo is snapshot.Memo for a result that is computed with an Env.
func Memo[T any](env Env, key any, compute func(Env) T) T {
	return snapshot.Memo(env.Repo, key, func(files *snapshot.Files) T { return compute(env.Over(files)) })
}

// Over returns the Env with another view of the repository.
func (e Env) Over(files *snapshot.Files) Env {
	e.Repo = files
	return e
}
