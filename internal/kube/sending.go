package kube

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/kube/server"
)

// A sending is all that the way to the server changes in a verdict.
type sending struct {
	method model.Method
	// viaGoTypes is set when built-in objects pass through their Go types first,
	// which turns a null item into an empty one.
	viaGoTypes bool
}

func (j *Judge) sending(object *model.Object) sending {
	if j.unit.MethodOf(object) != model.ServerSide {
		return sending{} // a first client-side apply is a create
	}
	how := j.unit.Deployment
	return sending{method: model.ServerSide, viaGoTypes: how != nil && how.Deployer == model.Flux && !how.Apply.Release}
}

// add adds to the answer to a create what only this way of sending is refused for.
func (s sending) add(answer server.Answer, data map[string]any) server.Answer {
	if s.method == model.ServerSide {
		answer.Rejections = slices.Concat(answer.Rejections, slices.DeleteFunc(server.CheckApply(data), func(err *field.Error) bool {
			return s.viaGoTypes && err.Type == field.ErrorTypeRequired
		}))
	}
	return answer
}
