package remote

// An Absence says why a Store lacks something. The zero Absence is for what no
// fetch of this run has asked a server for.
type Absence struct {
	// Reason is worded for the user, and holds no credentials.
	Reason string
	// Lacks is what the server said that it does not have.
	Lacks Part
}

// A Part is a part of a reference.
type Part int

// What a server can lack.
const (
	// Nothing is for a server that gave no such answer: it is down, wants
	// credentials or sent something unusable.
	Nothing Part = iota
	// Name is the chart or file itself.
	Name
	// Version is the version or revision.
	Version
)

// Absence implements Store.
func (c *Cache) Absence(ref Ref) Absence {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.absences[ref.key()]
}

// Fail records why a download failed, for this run only. What the server says
// it lacks is then a miss, even if an earlier fetch brought it.
func (c *Cache) Fail(ref Ref, why Absence) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.absences[ref.key()] = why
	c.forget(ref)
}
