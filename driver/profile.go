package driver

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"runtime/pprof"
)

// profiled runs work under the profilers whose files are named.
func profiled(cpuFile, memFile string, work func() error) error {
	var cpu, mem bytes.Buffer
	if cpuFile != "" {
		if err := pprof.StartCPUProfile(&cpu); err != nil {
			return err
		}
	}
	err := work()
	var failures []error
	if cpuFile != "" {
		pprof.StopCPUProfile()
		failures = append(failures, os.WriteFile(cpuFile, cpu.Bytes(), 0o666))
	}
	if memFile != "" {
		failures = append(failures, pprof.Lookup("allocs").WriteTo(&mem, 0), os.WriteFile(memFile, mem.Bytes(), 0o666))
	}
	return cmp.Or(errors.Join(failures...), err)
}
