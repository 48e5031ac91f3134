//go:build !linux

package job

import "time"

func startMeter() (meter func() time.Duration, stop func()) { return shareMeter(), func() {} }
