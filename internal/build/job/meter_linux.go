package job

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// startMeter gives the calling goroutine a thread of its own until stop, and
// returns a reader of that thread's clock, which any goroutine may call.
func startMeter() (meter func() time.Duration, stop func()) {
	runtime.LockOSThread()
	// This is how pthread_getcpuclockid names a thread's clock to the kernel.
	const perThread, scheduled = 4, 2
	clock := ^int32(unix.Gettid())<<3 | perThread | scheduled
	var start unix.Timespec
	if unix.ClockGettime(clock, &start) != nil {
		return shareMeter(), runtime.UnlockOSThread
	}
	return func() time.Duration {
		now := start
		_ = unix.ClockGettime(clock, &now) // it has been read once, and the thread lives until stop
		return time.Duration(now.Nano() - start.Nano())
	}, runtime.UnlockOSThread
}
