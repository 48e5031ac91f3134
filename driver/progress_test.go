package driver

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgress(t *testing.T) {
	for runTime, want := range map[time.Duration]string{
		progressDelay / 2:                    "",
		progressDelay + progressInterval*3/2: eraseLine + "checking: 3 of 8" + eraseLine + "checking: 3 of 8" + eraseLine,
	} {
		synctest.Test(t, func(t *testing.T) {
			var bar progress
			var terminal strings.Builder
			stop := bar.show(&terminal)
			bar.update(3, 8)
			time.Sleep(runTime)
			stop()
			if terminal.String() != want {
				t.Errorf("after %s: got %q, want %q", runTime, &terminal, want)
			}
		})
	}
}
