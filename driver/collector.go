package driver

// headroom makes the collector wait for that much more garbage between cycles.
// A run allocates gigabytes but keeps little, so by default it would spend a
// third of its time collecting. A larger GOGC would also multiply the memory of
// the runs that do keep a lot. The bytes are never touched, so they take none.
var headroom []byte

func reserveHeadroom() {
	if headroom == nil {
		headroom = make([]byte, 80<<20)
	}
}
