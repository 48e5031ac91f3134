// Package once keeps the results of work that several goroutines ask for.
package once

import "sync"

// A Map computes the value of each key once. It is safe for concurrent use.
type Map[K comparable, V any] struct{ values sync.Map }

// Get returns a key's value. The first caller computes it, and the others wait.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	value, known := m.values.Load(key)
	if !known {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}

// Typed is Get for a map whose keys each have values of a type of their own.
func Typed[T any](m *Map[any, any], key any, compute func() T) T {
	value, _ := m.Get(key, func() any { return compute() }).(T) // a nil interface has no type
	return value
}
