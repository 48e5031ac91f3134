package engine

import (
	"io/fs"
	"slices"

	"github.com/kval-lint/kval-lint/internal/change"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// compare compares the repository with Options.Base, if there is one.
func (e *Engine) compare() error {
	if e.options.Base == nil || e.suite.change != nil {
		return nil
	}
	options := e.options
	options.FS, options.Base = e.options.Base, nil
	// What the change adds is not missing from the base.
	isNew := func(name string) bool {
		_, err := fs.Lstat(options.FS, name)
		return err != nil
	}
	options.Targets = slices.DeleteFunc(slices.Clone(options.Targets), func(target model.Target) bool { return isNew(target.Path) })
	options.ValueSets = slices.DeleteFunc(slices.Clone(options.ValueSets), func(set model.ValueSet) bool {
		return isNew(set.Chart) || slices.ContainsFunc(set.Files, isNew)
	})
	base, err := newEngine(e.ctx, options)
	if err != nil {
		return err
	}
	e.suite.change = change.Compare(e.ctx, base, e)
	return nil
}
