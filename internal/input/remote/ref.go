package remote

import (
	"fmt"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/secret"
)

// A Ref is a Chart, a Git or a File. Its String is free of credentials.
type Ref interface {
	fmt.Stringer
	// key is the same for references that must give the same content.
	key() string
	// unchosen is the reference as a cache from before Choice holds it.
	unchosen() Ref
}

// A File is a reference to what an http or https URL holds.
type File struct {
	URL string
	// Optional is set where "not found" is an answer rather than a failure.
	Optional bool
	// Spare is set for a file that the user has not named, and can do without. It is
	// fetched last, and only if it is still wanted then.
	Spare bool
	// Fixed is set for a file that never changes once it is published.
	Fixed bool
}

func (c Chart) String() string {
	name := c.Repository
	if c.Name != "" {
		name = strings.TrimSuffix(name, "/") + "/" + c.Name
	}
	return strings.TrimSpace(secret.Address(name) + " " + c.Wanted(c.Version))
}

func (g Git) String() string {
	return strings.TrimSpace(secret.Address(g.URL) + " " + g.Wanted(g.Revision))
}

func (f File) String() string { return secret.Address(f.URL) }

func (c Chart) key() string {
	return fmt.Sprintf("chart %q %q %q", strings.TrimSuffix(c.Repository, "/"), c.Name, c.Version) + c.Choice.key()
}

func (g Git) key() string { return fmt.Sprintf("git %q %q", g.URL, g.Revision) + g.Choice.key() }

func (f File) key() string { return fmt.Sprintf("file %q", f.URL) }

func (c Chart) unchosen() Ref {
	if c.By == ByTag && c.Version == "latest" {
		c.Version = ""
	}
	c.Choice = Choice{}
	return c
}

func (g Git) unchosen() Ref { return Git{URL: g.URL, Revision: g.Revision} }

func (f File) unchosen() Ref { return f }
