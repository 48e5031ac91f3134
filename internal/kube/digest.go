package kube

import "hash/maphash"

var digestSeed = maphash.MakeSeed()

// digest identifies decoded data within one process, whatever its key order.
func digest(data any) uint64 {
	var sum uint64
	switch data := data.(type) {
	case string:
		return maphash.String(digestSeed, data)
	case map[string]any:
		for key, value := range data {
			sum += maphash.Comparable(digestSeed, [2]uint64{maphash.String(digestSeed, key), digest(value)})
		}
		return maphash.Comparable(digestSeed, [2]uint64{'{', sum})
	case []any:
		for _, item := range data {
			sum = maphash.Comparable(digestSeed, [2]uint64{sum, digest(item)})
		}
		return maphash.Comparable(digestSeed, [2]uint64{'[', sum})
	}
	return maphash.Comparable(digestSeed, data)
}
