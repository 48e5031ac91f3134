package argocd

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func (s appSource) kustomize(tree deploy.Tree, dir string) *job.Job {
	settings, own := s.Get("kustomize"), s.app.Site.KustomizationIn(tree, dir)
	annotations := settings.Get("commonAnnotations")
	if settings.Get("commonAnnotationsEnvsubst").MayBeTrue() {
		annotations = s.expandValues(annotations)
	}
	edits := settings.MapOf(map[string]deploy.Field{
		"namePrefix":        settings.Get("namePrefix"),
		"nameSuffix":        settings.Get("nameSuffix"),
		"namespace":         settings.Get("namespace"),
		"patches":           settings.Get("patches"),
		"components":        newComponents(deploy.Components(tree, dir, settings), own.Get("components")),
		"images":            settings.Get("images").Each(s.image),
		"replicas":          settings.Get("replicas").Each(replicas),
		"commonAnnotations": annotations,
		"labels":            s.labels(settings),
	})
	request := tree.Request(dir)
	request.Substituted = s.app.Unsure || strings.Contains(s.expandEnv(strings.Join(settings.Get("images").Texts(), " ")), "${")
	return s.app.Kustomize(request, edits, s.Get("path"), func(_ context.Context, unit *model.Unit) {
		if !s.app.Unsure {
			unit.Problems = append(unit.Problems, refusedEdits(settings, own)...)
		}
	})
}

// newComponents leaves out those that the kustomization lists already, as "kustomize edit" does.
func newComponents(components, own deploy.Field) deploy.Field {
	return components.ListOf(slices.DeleteFunc(components.Items(), func(component deploy.Field) bool {
		return slices.Contains(own.Texts(), component.Text())
	})...)
}

// refusedEdits returns the labels and annotations that "kustomize edit add" fails on.
func refusedEdits(settings, own deploy.Field) (findings []model.Finding) {
	refuseRepeats := func(field, force, what string, existing deploy.Field) {
		for _, key := range settings.Get(field).Keys() {
			if existing.Get(key).IsSet() && !settings.Get(force).MayBeTrue() {
				finding := model.At(settings.Get(field, key).KeyAt(), model.RuleInvalidValue, fmt.Sprintf("the kustomization already has the %s %q, so Argo CD fails to add it", what, key))
				finding.Notes = append(finding.Notes, source.Related{Span: existing.Get(key).KeyAt().Span, Message: "sets it"})
				finding.Help = fmt.Sprintf("set %s to override it", force)
				findings = append(findings, finding)
			}
		}
	}
	refuseRepeats("commonAnnotations", "forceCommonAnnotations", "annotation", own.Get("commonAnnotations"))
	inTemplates := settings.Get("labelIncludeTemplates")
	switch {
	case settings.Get("labelWithoutSelector").MayBeTrue():
		for _, entry := range own.Get("labels").Items() {
			if !entry.Get("includeSelectors").MayBeTrue() && entry.Get("includeTemplates").MayBeTrue() == inTemplates.MayBeTrue() {
				refuseRepeats("commonLabels", "forceCommonLabels", "label", entry.Get("pairs"))
			}
		}
	case inTemplates.Value == true && len(settings.Get("commonLabels").Map()) > 0:
		findings = append(findings, inTemplates.Finding(model.RuleInvalidValue, `kustomize refuses "labelIncludeTemplates" without "labelWithoutSelector"`))
	default:
		refuseRepeats("commonLabels", "forceCommonLabels", "label", own.Get("commonLabels"))
	}
	return findings
}

// image converts [name=]image[:tag][@digest] to an entry of a kustomization.
func (s appSource) image(override deploy.Field) deploy.Field {
	entry := map[string]any{}
	name, rest, renamed := strings.Cut(s.expandEnv(override.Text()), "=")
	if !renamed {
		rest = name
	}
	rest, digest, hasDigest := strings.Cut(rest, "@")
	if hasDigest {
		entry["digest"] = digest
	}
	if colon := strings.LastIndex(rest, ":"); colon > strings.LastIndex(rest, "/") {
		rest, entry["newTag"] = rest[:colon], rest[colon+1:]
	}
	entry["name"] = rest
	if renamed {
		entry["name"], entry["newName"] = name, rest
	}
	return override.Derive(entry)
}

// replicas drops an entry whose count is not known. Argo CD takes one in quotes too.
func replicas(entry deploy.Field) deploy.Field {
	count := entry.Get("count")
	if number, err := strconv.ParseInt(count.Text(), 10, 64); err == nil {
		count = count.Derive(number)
	}
	if _, isNumber := count.Value.(int64); !isNumber {
		return entry.Derive(nil)
	}
	return entry.MapOf(map[string]deploy.Field{"name": entry.Get("name"), "count": count})
}

func (s appSource) labels(settings deploy.Field) deploy.Field {
	pairs := s.expandValues(settings.Get("commonLabels"))
	if !pairs.IsSet() {
		return pairs
	}
	return pairs.ListOf(pairs.MapOf(map[string]deploy.Field{
		"pairs":            pairs,
		"includeSelectors": pairs.Derive(!settings.Get("labelWithoutSelector").MayBeTrue()),
		"includeTemplates": pairs.Derive(settings.Get("labelIncludeTemplates").MayBeTrue()),
	}))
}

func (s appSource) expandValues(pairs deploy.Field) deploy.Field {
	if len(pairs.Map()) == 0 {
		return pairs.Derive(nil)
	}
	entries := map[string]deploy.Field{}
	for key := range pairs.Map() {
		entries[key] = pairs.Get(key)
		if text := entries[key].Text(); strings.Contains(text, "$") {
			entries[key] = entries[key].Derive(s.expandEnv(text))
		}
	}
	return pairs.MapOf(entries)
}
