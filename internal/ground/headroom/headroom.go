// Package headroom makes the collector wait for more garbage between cycles.
// A run allocates gigabytes but keeps little, so by default it would spend a
// third of its time collecting. A larger GOGC would also multiply the memory of
// the runs that do keep a lot.
//
// It imports nothing, so it takes effect before Kubernetes' packages initialise.
package headroom

// The bytes are never touched, so they take no memory.
var reserved []byte //nolint:unused // The collector counts it; nothing reads it.

func init() { reserved = make([]byte, 80<<20) }
