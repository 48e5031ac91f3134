package usage

import (
	"context"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
)

// stepsPerUse is the charge for something that is kept, so that the limit
// bounds memory as well as time.
const stepsPerUse = 40

// A budget counts work in steps, which are the same on every machine.
type budget struct {
	ctx              context.Context
	steps, nextCheck int
}

// exhausted is the panic that unwinds a walk.
type exhausted struct{}

func (b *budget) spend(steps int) {
	const checkEvery = 1 << 12
	if b.steps += steps; b.steps < b.nextCheck {
		return
	}
	if b.steps > limits.UsageSteps || b.ctx.Err() != nil {
		b.steps = limits.UsageSteps + 1
		panic(exhausted{})
	}
	b.nextCheck = min(b.steps+checkEvery, limits.UsageSteps)
}

// allows runs some work, and reports whether it ended within the budget.
func (b *budget) allows(work func()) (ended bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != (exhausted{}) {
			panic(cause)
		}
	}()
	work()
	return true
}
