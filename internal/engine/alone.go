package engine

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/server"
)

// CheckAlone finds the faults that the manifests in a text have in themselves, such
// as unknown fields, as if a job deployed them. It builds nothing, and the engine
// need not have been told of the text. A build may yet mend such a fault, so this
// only foresees what Check finds.
func (e *Engine) CheckAlone(file *source.File, as *job.Job) (*Result, error) {
	if i := slices.IndexFunc(e.others, func(other *Engine) bool { return other.rank(as) == 0 }); i >= 0 {
		return e.others[i].CheckAlone(file, as)
	}
	if err := server.Emulate(e.env.API); err != nil {
		return nil, err
	}
	e.Plan() // in which CRDs are looked for
	unit := &model.Unit{Deployment: &as.Deployment, Documents: source.Parse(file)}
	for _, doc := range unit.Documents {
		for _, object := range model.Objects(doc.Fields(), doc) {
			if object.Kind() != "" && object.APIVersion() != "" && !model.IsPatch(object.Data) {
				object.Partial = true
				unit.Objects = append(unit.Objects, object)
			}
		}
	}
	out := e.suite.judge(e.ctx, e.server(e.env.Repo), unit)
	out.findings = slices.DeleteFunc(out.findings, func(f unitFinding) bool {
		return f.Span.File != file || !slices.Contains(ownFaults, f.Rule) || model.Placeholder(f.Span.Text()) != ""
	})
	return merge([]outcome{out}), nil
}
