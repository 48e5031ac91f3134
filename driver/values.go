package driver

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// tryValues gives the values of -f and --set to each chart among the paths.
func (s *session) tryValues(flags *inputFlags) error {
	if len(flags.valuesFiles)+len(flags.sets) == 0 {
		return nil
	}
	var files []string
	for _, written := range flags.valuesFiles {
		name, inside := s.workspace.Inside(written)
		if !inside {
			return fmt.Errorf("--values: %s is outside the repository", written)
		}
		if _, err := s.saved.Bytes(name); err != nil {
			return flagError("values", readError(written, err))
		}
		files = append(files, name)
	}
	var sets []model.ValueSet
	for _, target := range s.workspace.Targets {
		if _, err := fs.Stat(s.saved, path.Join(target.Path, "Chart.yaml")); err == nil {
			sets = append(sets, model.ValueSet{Chart: target.Path, Files: files, Sets: flags.sets, IsSole: true})
		}
	}
	if len(sets) == 0 {
		return errors.New("-f and --set give values to a chart, so name its folder among the paths")
	}
	s.options.ValueSets = slices.Concat(s.options.ValueSets, sets)
	return nil
}
