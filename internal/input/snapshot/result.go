package snapshot

// A Result is a handle on one entry of the memo, for asking what it depends on.
// Handles can be compared, and the zero one stands for no entry.
type Result struct{ entry *result }

// Result returns the entry that this view reads for.
func (r *Files) Result() Result {
	if r == nil {
		return Result{}
	}
	return Result{r.reader}
}

// ResultOf returns the entry for a key, without computing one.
func (r *Files) ResultOf(key any) Result {
	stored, _ := r.results.Load(key)
	entry, _ := stored.(*result)
	return Result{entry}
}

// IsZero reports whether there is no entry.
func (r Result) IsZero() bool { return r.entry == nil }

// Key returns the entry's key.
func (r Result) Key() any { return r.entry.key }

// Value returns what was computed, or nil for no entry.
func (r Result) Value() any {
	if r.IsZero() {
		return nil
	}
	return r.entry.value()
}

// Reads are the names that a result has asked about, by what it asked.
type Reads struct{ Content, Presence, Listing []string }

// Dependencies returns, in no order, what the result has read and used so far.
func (r Result) Dependencies() (reads Reads, uses []Result) {
	r.entry.mu.Lock()
	defer r.entry.mu.Unlock()
	for _, made := range r.entry.reads.members {
		switch made.aspect {
		case content:
			reads.Content = append(reads.Content, made.name)
		case presence:
			reads.Presence = append(reads.Presence, made.name)
		case listing:
			reads.Listing = append(reads.Listing, made.name)
		case assumption:
		}
	}
	for _, used := range r.entry.uses.members {
		uses = append(uses, Result{used})
	}
	return reads, uses
}
