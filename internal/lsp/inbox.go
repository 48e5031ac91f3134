package lsp

import (
	"context"
	"slices"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
)

// An inbox passes messages from the goroutine that reads to the one that works.
type inbox struct {
	mu sync.Mutex
	// tasks are in order of arrival. The first stays until it is done.
	tasks []*task
	// interrupt cancels what the worker is doing of its own accord.
	interrupt context.CancelFunc
}

type task struct {
	message *jsonrpc2.Request
	run     func()
	cancel  context.CancelCauseFunc
}

func newInbox() *inbox { return &inbox{interrupt: func() {}} }

func (b *inbox) add(ctx context.Context, message *jsonrpc2.Request, run func(context.Context)) {
	ctx, cancel := context.WithCancelCause(ctx)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tasks = append(b.tasks, &task{message: message, run: func() { run(ctx) }, cancel: cancel})
	b.interrupt()
}

// cancel ends the context of some requests. They are still run, and so answered.
func (b *inbox) cancel(cause error, isMeant func(*jsonrpc2.Request) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, t := range b.tasks {
		if !t.message.Notif && isMeant(t.message) {
			t.cancel(cause)
		}
	}
}

// runNext runs the first task. If there is none it runs idle, with a context that
// ends when one arrives.
func (b *inbox) runNext(ctx context.Context, idle func(context.Context)) {
	b.mu.Lock()
	if len(b.tasks) == 0 {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		b.interrupt = cancel
		b.mu.Unlock()
		idle(ctx)
		return
	}
	first := b.tasks[0]
	b.mu.Unlock()
	first.run()
	first.cancel(nil)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tasks = slices.Delete(b.tasks, 0, 1)
}
