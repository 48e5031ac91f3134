package snapshot

import (
	"sync"
	"sync/atomic"
)

// A read is one question that a result asked of the files.
type read struct {
	name   string
	aspect aspect
}

type aspect uint8

const (
	// content is what a file holds.
	content aspect = iota
	// presence is whether a file or folder is there.
	presence
	// listing is which files lie below a folder.
	listing
	// assumption is no file, but a name that Assume and Retract agree on.
	assumption
)

// A result is one entry of the memo.
type result struct {
	key   any
	value func() any
	// recompute is set for a Fact.
	recompute func() any
	// lastAsked is the revision in which something last asked for it.
	lastAsked atomic.Int64

	mu    sync.Mutex
	reads set[read]
	uses  set[*result]
}

// Memo returns the result for a key, computing it if the memo has none. Give the
// key a type of its own, and put in it all that compute takes from its caller.
//
// compute must read only through the view that it is given. The result may keep
// that view: what it reads later, as when it locates a finding, counts too.
func Memo[T any](files *Files, key any, compute func(*Files) T) T {
	return lookUp(files, key, compute, false)
}

// Fact is Memo for plain data that many files decide and few edits change, such
// as the list of charts. An update computes it again at once, and keeps the
// results that used it if it comes out the same.
func Fact[T any](files *Files, key any, compute func(*Files) T) T {
	return lookUp(files, key, compute, true)
}

func lookUp[T any](files *Files, key any, compute func(*Files) T, isFact bool) T {
	stored, known := files.results.Load(key)
	if !known {
		view := &Files{tree: files.tree, reader: &result{key: key}}
		run := func() any { return compute(view) }
		if view.reader.value = sync.OnceValue(run); isFact {
			view.reader.recompute = run
		}
		stored, _ = files.results.LoadOrStore(key, view.reader)
	}
	found := stored.(*result)
	found.lastAsked.Store(files.revision)
	files.reader.use(found)
	value, _ := found.value().(T) // a nil interface has no type
	return value
}

// Use makes this view's result depend on the one that another view belongs to.
func (r *Files) Use(other *Files) {
	if other != nil && other.reader != nil {
		r.reader.use(other.reader)
	}
}

// Assume makes this view's result depend on something that is not a file. It is
// kept until Retract is called with the same name.
func (r *Files) Assume(name string) { r.record(name, assumption) }

// Untracked returns a view whose reads no result depends on.
func (r *Files) Untracked() *Files {
	if r.reader == nil {
		return r
	}
	return &Files{tree: r.tree}
}

func (r *Files) record(name string, what aspect) {
	if r.reader == nil {
		return
	}
	r.reader.mu.Lock()
	defer r.reader.mu.Unlock()
	r.reader.reads.add(read{name, what})
}

func (r *result) use(other *result) {
	if r == nil || r == other {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.uses.add(other)
}

// Asked reports whether this view's result, or one that it used, looked for a file.
func (r *Files) Asked(name string) bool {
	seen := map[*result]bool{nil: true}
	for pending := []*result{r.reader}; len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; !seen[next] {
			seen[next] = true
			next.mu.Lock()
			asked := next.madeAny(map[read]bool{{name, content}: true, {name, presence}: true})
			pending = append(pending, next.uses.members...)
			if next.mu.Unlock(); asked {
				return true
			}
		}
	}
	return false
}
