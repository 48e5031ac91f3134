package snapshot

import (
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
)

// keptRevisions is how many updates a result outlives once nothing asks for it.
const keptRevisions = 8

// Update moves the tree on to a state that differs at the given paths, and drops
// the results that read what changed. Nothing may use the tree meanwhile.
func (r *Files) Update(base fs.FS, changed []string) {
	r.base = base
	r.revision++
	stale, rediscover := map[read]bool{}, false
	var moved []string
	for _, name := range changed {
		r.texts.Delete(name)
		stale[read{name, content}] = true
		info, err := fs.Lstat(base, name)
		if isEdit := err == nil && info.Mode().IsRegular() && r.lists(name); !isEdit {
			moved = append(moved, name)
		}
		rediscover = rediscover || len(moved) > 0 || path.Base(name) == ".gitignore"
	}
	if rediscover {
		before := r.names
		r.Untracked().Discover(r.named)
		for _, name := range slices.Concat(moved, lacking(before, r.names), lacking(r.names, before)) {
			r.markMoved(stale, name, before)
		}
	}
	r.drop(stale)
	r.sweep()
}

// Retract drops the results that assumed a name. Nothing may use the tree meanwhile.
func (r *Files) Retract(name string) { r.drop(map[read]bool{{name, assumption}: true}) }

// lacking returns the names of one sorted list that another does not have.
func lacking(names, other []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, has := slices.BinarySearch(other, name)
		return has
	})
}

// markMoved marks what a file's coming or going changes.
func (t *tree) markMoved(stale map[read]bool, name string, before []string) {
	t.texts.Delete(name)
	stale[read{name, content}], stale[read{name, presence}], stale[read{name, listing}] = true, true, true
	for name != "." {
		name = path.Dir(name)
		stale[read{name, listing}] = true
		if len(below(before, name)) == 0 || len(below(t.names, name)) == 0 {
			stale[read{name, presence}] = true
		}
	}
}

// drop removes the results that made a stale read, and those that used them.
func (t *tree) drop(stale map[read]bool) {
	var pending []*result
	t.eachResult(func(r *result) {
		if r.madeAny(stale) {
			pending = append(pending, r)
		}
	})
	for users := t.users(); len(pending) > 0; {
		// Facts wait until all else is gone, so that they are computed from what holds.
		facts := map[*result]bool{}
		for ; len(pending) > 0; pending = pending[1:] {
			if r := pending[0]; r.recompute != nil {
				facts[r] = true
			} else if t.results.CompareAndDelete(r.key, r) {
				pending = append(pending, users[r]...)
			}
		}
		maps.DeleteFunc(facts, func(fact *result, _ bool) bool { return !fact.renew() })
		if len(facts) > 0 {
			users = t.users() // renewing one fact may have used the old value of another
		}
		for changed := range facts {
			pending = append(pending, users[changed]...)
		}
	}
}

func (t *tree) users() map[*result][]*result {
	users := map[*result][]*result{}
	t.eachResult(func(r *result) {
		for _, used := range r.uses.members {
			users[used] = append(users[used], r)
		}
	})
	return users
}

func (r *result) madeAny(stale map[read]bool) bool {
	for one := range stale {
		if r.reads.has(one) {
			return true
		}
	}
	return false
}

// renew computes a Fact again, and reports whether it changed.
func (r *result) renew() bool {
	r.reads, r.uses = set[read]{}, set[*result]{}
	before, now := r.value(), r.recompute()
	r.value = func() any { return now }
	return !reflect.DeepEqual(before, now)
}

// sweep removes the results that nothing has needed for a while. Their keys may
// never come up again, as when they hold a file's old text.
func (t *tree) sweep() {
	live := map[*result]bool{}
	var mark func(*result)
	mark = func(r *result) {
		if !live[r] {
			live[r] = true
			for _, used := range r.uses.members {
				mark(used)
			}
		}
	}
	t.eachResult(func(r *result) {
		if t.revision-r.lastAsked.Load() <= keptRevisions {
			mark(r)
		}
	})
	t.eachResult(func(r *result) {
		if !live[r] {
			t.results.Delete(r.key)
		}
	})
}

func (t *tree) eachResult(visit func(*result)) {
	t.results.Range(func(_, stored any) bool {
		visit(stored.(*result))
		return true
	})
}
