package model

// A Target is a file or folder to report on, relative to the repository root and
// free of links.
type Target struct {
	Path string
	// Deleted is set for a path that git knows and that is no longer there.
	Deleted bool
}

// A ValueSet is a chart folder and the values files to render it with, lowest
// precedence first. Paths are relative to the repository root.
type ValueSet struct {
	Chart string
	Files []string
	// Sets are expressions of Helm's --set, which go over the files.
	Sets []string
	// IsSole is set for values that take the place of all the chart's other sets.
	IsSole bool
}

// Counts say what a run checked and what it did not.
type Counts struct {
	// Builds counts kustomize builds and chart renders.
	Builds int
	// Objects counts every object met; the other two are parts of it.
	Objects, WithoutSchema, Skipped int
}

// Add adds the counts of a part of the run.
func (c *Counts) Add(part Counts) {
	c.Builds += part.Builds
	c.Objects += part.Objects
	c.WithoutSchema += part.WithoutSchema
	c.Skipped += part.Skipped
}
