package plain

import (
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// Together builds one unit from files that a deployer applies as they are.
func Together(files *snapshot.Files, names []string) *model.Unit {
	whole := &model.Unit{}
	for _, name := range names {
		if unit := build(files, name, usage{deployed: true}); unit != nil {
			whole.Objects = append(whole.Objects, unit.Objects...)
			whole.Documents = append(whole.Documents, unit.Documents...)
			whole.Problems = append(whole.Problems, unit.Problems...)
		}
	}
	return whole
}
