package job

import (
	"context"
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

// InParallel calls do for each index below count, until the context ends.
func (e Env) InParallel(ctx context.Context, count int, do func(i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(max(e.Workers, 1), count) {
		group.Go(func() {
			for i := next.Add(1) - 1; i < int64(count) && ctx.Err() == nil; i = next.Add(1) - 1 {
				do(int(i))
			}
		})
	}
	group.Wait()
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
