package unusedvalues

import (
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// A level is one map of the values, with what its unread keys are compared to.
// Each part is worked out once, as a map may have thousands of them.
type level struct {
	reads usage.Reads
	// keys are those that are read by name, sorted.
	keys  func() []string
	index func() suggest.Index
	// isOnlyTested is set when a template asks if the map is empty, and reads none of its keys.
	isOnlyTested func() bool
}

func (c check) levelAt(path source.Path, reads usage.Reads) level {
	keys := sync.OnceValue(reads.Keys)
	return level{
		reads: reads, keys: keys,
		index:        sync.OnceValue(func() suggest.Index { return suggest.NewIndex(keys()) }),
		isOnlyTested: sync.OnceValue(func() bool { return c.fillsTestedMap(path, reads) }),
	}
}

func (l level) has(key string) bool {
	_, found := slices.BinarySearch(l.keys(), key)
	return found
}

// sameStem returns the key that starts most like another, as "replicaCount" does
// for "replicas", or "".
func (l level) sameStem(key string) string {
	const shortest = 4
	for length := len(key); length >= shortest; length-- {
		at, _ := slices.BinarySearch(l.keys(), key[:length])
		if at == len(l.keys()) || !strings.HasPrefix(l.keys()[at], key[:length]) {
			continue
		}
		if best := l.keys()[at]; length >= min(len(key), len(best))-1 {
			return best
		}
		break
	}
	return ""
}

// byLastKey groups the paths that are read by name.
func byLastKey(reads usage.Reads) map[string][]source.Path {
	paths := map[string][]source.Path{}
	for _, path := range reads.Paths() {
		paths[path.Key()] = append(paths[path.Key()], path)
	}
	return paths
}
