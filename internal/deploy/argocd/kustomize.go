package argocd

import (
	"context"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

func (s appSource) kustomize(tree deploy.Tree, dir string) *job.Job {
	settings := s.Get("kustomize")
	edits := settings.MapOf(map[string]deploy.Field{
		"namePrefix":        settings.Get("namePrefix"),
		"nameSuffix":        settings.Get("nameSuffix"),
		"namespace":         settings.Get("namespace"),
		"patches":           settings.Get("patches"),
		"components":        deploy.Components(tree, dir, settings),
		"images":            convertEach(settings.Get("images"), image),
		"replicas":          convertEach(settings.Get("replicas"), replicas),
		"commonAnnotations": s.expandValues(settings.Get("commonAnnotations")),
		"labels":            s.labels(settings),
	})
	request := tree.Request(dir)
	request.Substituted = s.app.Unsure
	return s.app.Kustomize(request, edits, s.Get("path"), func(_ context.Context, unit *model.Unit) {
		s.app.checkSizes(unit, unit.Objects)
	})
}

func convertEach(list deploy.Field, convert func(deploy.Field) deploy.Field) deploy.Field {
	var items []deploy.Field
	for _, item := range list.Items() {
		if converted := convert(item); converted.IsSet() {
			items = append(items, converted)
		}
	}
	return list.ListOf(items...)
}

// image converts [name=]image[:tag][@digest] to an entry of a kustomization.
func image(override deploy.Field) deploy.Field {
	entry := map[string]any{}
	name, rest, renamed := strings.Cut(override.Text(), "=")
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
