// Package remote keeps the charts, git trees and files that a repository refers
// to but does not hold. Builders only ever look in the cache; the network is
// used by the fetch command alone.
package remote

import "io/fs"

// A Store answers from the cache, and remembers what it lacked so that a fetch
// can download exactly that. It is safe for concurrent use.
type Store interface {
	// Chart returns a chart's archive.
	Chart(ref Chart) (archive []byte, cached bool)
	// Git returns a revision's files, confined to that tree.
	Git(ref Git) (tree fs.FS, cached bool)
	// File returns what an http or https URL holds.
	File(url string) (content []byte, cached bool)
	// Absence says why something is not cached.
	Absence(ref Ref) Absence
	// IsVoid reports that the store holds nothing and no fetch will fill it, so
	// that it is not worth working out what to ask for.
	IsVoid() bool
}

// A Chart is a reference to a packaged chart.
type Chart struct {
	// Repository is a chart repository's http(s) URL, "oci://host/path" without
	// the chart's name, or "@name" for a repository in Helm's own list. With an
	// empty Name it is the URL of the archive itself.
	Repository string
	Name       string
	// Version is exact, a semver range, an OCI digest, or empty for the latest.
	Version string
	Choice
}

// A Git is a reference to one revision of a git repository.
type Git struct {
	URL string
	// Revision is a branch, tag or commit, or empty for the default branch.
	Revision string
	Choice
}

// Empty is a Store that holds nothing.
type Empty struct{}

// Chart implements Store.
func (Empty) Chart(Chart) ([]byte, bool) { return nil, false }

// Git implements Store.
func (Empty) Git(Git) (fs.FS, bool) { return nil, false }

// File implements Store.
func (Empty) File(string) ([]byte, bool) { return nil, false }

// Absence implements Store.
func (Empty) Absence(Ref) Absence { return Absence{} }

// IsVoid implements Store.
func (Empty) IsVoid() bool { return true }
