package once

import (
	"sync"
	"weak"
)

// A Weak holds a large value that most runs need for a short while. It lets the
// value go once nothing else holds it. One that is then asked for again is kept.
type Weak[T any] struct {
	mu    sync.Mutex
	last  weak.Pointer[T]
	isOld bool
	kept  *T
}

// Get returns the value. What compute returns without isSound serves only this call.
func (w *Weak[T]) Get(compute func() (value *T, isSound bool)) *T {
	w.mu.Lock()
	defer w.mu.Unlock()
	if held := w.last.Value(); held != nil {
		return held
	}
	value, isSound := compute()
	if !isSound {
		return value
	}
	if w.last = weak.Make(value); w.isOld {
		w.kept = value
	}
	w.isOld = true
	return value
}
