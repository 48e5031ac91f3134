package job

import (
	"runtime/metrics"
	"time"
)

// shareMeter stands in where a thread's clock cannot be read. Go gives its busy
// goroutines equal turns, so each is charged an equal share of the process's time.
func shareMeter() func() time.Duration {
	busy := []metrics.Sample{{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"}}
	last, spent := processTime(), time.Duration(0)
	return func() time.Duration {
		metrics.Read(busy)
		others := int64(busy[0].Value.Uint64()+busy[1].Value.Uint64()) - 1 // all but the one that asks
		now := processTime()
		spent, last = spent+(now-last)/time.Duration(max(others, 1)), now
		return spent
	}
}
