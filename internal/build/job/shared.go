package job

import "slices"

// Shared holds, once, inputs that many jobs have: the files of a cluster's folder
// may have written any of the hundreds of objects in it.
type Shared struct {
	Files []string
	// Further are the inputs that those files' own job shares.
	Further []*Shared
}

// AllInputs lists the job's inputs with the shared ones, which may be slow.
func (j *Job) AllInputs() []string {
	inputs, seen := slices.Clone(j.Inputs), map[*Shared]bool{}
	for queue := slices.Clone(j.Shared); len(queue) > 0; queue = queue[1:] {
		if shared := queue[0]; !seen[shared] {
			seen[shared], inputs, queue = true, append(inputs, shared.Files...), append(queue, shared.Further...)
		}
	}
	return inputs
}
