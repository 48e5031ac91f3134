// Package lint is the engine: it discovers a repository's files, plans the jobs,
// builds the units that bear on the targets, and runs the analyzers on them.
package lint

import (
	"context"
	"errors"
)

// Run checks a repository.
func Run(context.Context, Options) (*Result, error) { return nil, errors.ErrUnsupported }
