package flux

import (
	"maps"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// commonMetadata is the step that puts labels and annotations on an object. Unlike
// kustomize's, it leaves selectors and pod templates alone.
type commonMetadata struct {
	common deploy.Field
	object *model.Object
}

func addCommonMetadata(unit *model.Unit, common deploy.Field) {
	if len(common.Map()) == 0 {
		return
	}
	for i, object := range unit.Objects {
		unit.Objects[i], _ = deploy.Rewritten(object, commonMetadata{common, object}) // it cannot fail
	}
}

// Apply implements deploy.Rewrite. What has the wrong type is left to be reported.
func (m commonMetadata) Apply(data map[string]any) (map[string]any, error) {
	metadata := maps.Clone(source.Get[map[string]any](data, "metadata"))
	if metadata == nil {
		return data, nil
	}
	for _, field := range []string{"labels", "annotations"} {
		own, isMap := metadata[field].(map[string]any)
		if added := m.common.Get(field).Map(); len(added) > 0 && (isMap || metadata[field] == nil) {
			merged := map[string]any{}
			maps.Copy(merged, own)
			maps.Copy(merged, added)
			metadata[field] = merged
		}
	}
	data = maps.Clone(data)
	data["metadata"] = metadata
	return data, nil
}

// Locate implements deploy.Rewrite.
func (m commonMetadata) Locate(_ map[string]any, path source.Path, part source.Part) source.Location {
	if len(path) > 1 && path[0] == "metadata" && m.common.Get(path[1:]...).IsSet() {
		if _, isOwn := path.Lookup(m.object.Data); len(path) > 2 || !isOwn {
			return m.common.Origin.Locate(path[1:], part)
		}
	}
	return m.object.Origin.Locate(path, part)
}

// Before implements deploy.Rewrite.
func (commonMetadata) Before(path source.Path) source.Path { return path }
