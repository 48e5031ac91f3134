package runner

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/kval-lint/kval-lint/internal/build/job"
)

// kyaml keeps one OpenAPI schema for the whole process, reads it without a lock,
// and replaces it for a kustomization with an openapi field. So runs of kustomize
// take turns with it, and all other code reads the copy that builtin returns.
var schemaShares = semaphore.NewWeighted(everyShare)

const everyShare = math.MaxInt32

// stuckShares counts the shares of the runs that are not expected to end.
var stuckShares atomic.Int64

// ErrNoTurn says that a run needs the schema, and one that does not end has it.
var ErrNoTurn = errors.New("another build does not give up kustomize's schema")

// A turn is the number of shares that a run holds: one if it leaves the schema as
// it is, and all if it replaces it.
type turn int64

// takeSchema waits until a run may use kyaml's schema. No clock ends the wait,
// since its length depends on the load: only a run that is stuck does.
func takeSchema(ctx context.Context, replaces bool) (turn, error) {
	builtin()
	shares := int64(1)
	if replaces {
		shares = everyShare
	}
	if !schemaShares.TryAcquire(shares) {
		waiting, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		go func() {
			for stuckShares.Load()+shares <= everyShare {
				select {
				case <-waiting.Done():
					return
				case <-time.After(time.Second):
				}
			}
			stop(ErrNoTurn)
		}()
		if schemaShares.Acquire(waiting, shares) != nil {
			return 0, context.Cause(waiting)
		}
	}
	if replaces {
		// A reset makes new maps, which leaves those of the copy as they are.
		openapi.ResetOpenAPI()
	}
	return turn(shares), nil
}

func (t turn) release() {
	defer schemaShares.Release(int64(t))
	if t == everyShare {
		openapi.ResetOpenAPI()
		openapi.Schema()
	}
}

// watch counts a run that was left behind as stuck, from when it has used so much
// processor time until it ends.
func (t turn) watch(task *job.Task, longest time.Duration) {
	if task.Wait(context.Background(), longest) != nil {
		stuckShares.Add(int64(t))
		<-task.Done()
		stuckShares.Add(-int64(t))
	}
}
