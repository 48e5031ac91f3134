package job

import (
	"syscall"
	"time"
)

func processTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess()                               // it is a constant
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user) // a process may always read its own
	ticks := func(t syscall.Filetime) int64 { return int64(t.HighDateTime)<<32 | int64(t.LowDateTime) }
	return time.Duration(ticks(kernel)+ticks(user)) * 100 * time.Nanosecond
}
