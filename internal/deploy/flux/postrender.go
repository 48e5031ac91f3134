package flux

import (
	"context"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// postRender takes a rendered chart the rest of the way to the server.
func (r helmRelease) postRender(ctx context.Context, unit *model.Unit) {
	refuseRepeatedKeys(unit)
	unit.Objects = slices.DeleteFunc(slices.Clone(unit.Objects), r.isIdleHook)
	for _, renderer := range r.Spec().Get("postRenderers").Items() {
		settings := renderer.Get("kustomize")
		edits := settings.MapOf(patchEdits(settings, r.Version() != "v2"))
		if len(edits.Map()) == 0 || len(unit.Objects) == 0 {
			continue
		}
		patched := r.Site.Overlays.Build(ctx, kustomize.Request{
			Name: unit.Name, Objects: unit.Objects, At: renderer.At().Span, Fields: edits.Map(), Origin: edits.Origin, Substituted: true,
		})
		unit.Objects, unit.Problems = patched.Objects, append(unit.Problems, patched.Problems...)
		// A chart that did not render in full may have more for a patch to match.
		if render, _ := model.StageOf[*helm.Render](unit); render != nil && !render.Incomplete && unit.IsWhole() {
			unit.Stages = append(unit.Stages, patched.Stages...)
		}
	}
	addCommonMetadata(unit, r.Spec().Get("commonMetadata"))
}

// refuseRepeatedKeys stands for the post-renderer that labels the objects of every
// release, whose parser is stricter than Helm's.
func refuseRepeatedKeys(unit *model.Unit) {
	render, isRendered := model.StageOf[*helm.Render](unit)
	if !isRendered || render.Incomplete {
		return
	}
	for _, repeat := range render.RepeatedKeys() {
		unit.Problems = slices.DeleteFunc(unit.Problems, func(f model.Finding) bool { return f.Rule == repeat.Rule && f.Span == repeat.Span })
		repeat.Rule, repeat.Explained = model.RuleSyntax, false
		repeat.Message += "; Flux post-renders every release with a parser that refuses this"
		unit.Problems = append(unit.Problems, repeat)
	}
}

// hookActions holds the section of the spec that can switch off the hooks of each event.
var hookActions = map[string]string{"install": "install", "upgrade": "upgrade", "rollback": "rollback", "delete": "uninstall"}

// isIdleHook reports a hook that none of the release's actions runs.
func (r helmRelease) isIdleHook(object *model.Object) bool {
	events, isHook := deploy.Annotation(object, "helm.sh/hook")
	return isHook && !slices.ContainsFunc(strings.Split(events, ","), func(event string) bool {
		_, when, _ := strings.Cut(strings.ToLower(strings.TrimSpace(event)), "-")
		return hookActions[when] == "" || !r.Spec().Get(hookActions[when], "disableHooks").MayBeTrue()
	})
}
