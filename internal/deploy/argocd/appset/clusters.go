package appset

import (
	"context"
	"encoding/base64"
	"slices"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

const (
	secretType  = "argocd.argoproj.io/secret-type"
	localName   = "in-cluster"
	localServer = "https://kubernetes.default.svc"
)

// clusters gives a row for each cluster Secret in the repository that is selected.
// If none surely is, the clusters are taken to be registered some other way.
func (e *expander) clusters(ctx context.Context, settings deploy.Field, outer row) (rows []row, ok bool) {
	selector := settings.Get("selector")
	if !e.surveying {
		rows = e.registered(ctx, selector)
	}
	isLocal := func(r row) bool { return r.params.Get("server").Text() == localServer }
	switch {
	case !slices.ContainsFunc(rows, func(r row) bool { return !r.uncertain }):
		params := map[string]any{}
		for _, name := range []string{"name", "nameNormalized", "server", "project", "metadata"} {
			params[name] = placeholder(name)
		}
		standIn := e.unknown(settings, "no Secret that is deployed with it registers a cluster that it selects")[0]
		standIn.params, standIn.open = settings.Derive(params), false
		rows = append(rows, standIn)
	case len(selector.Get("matchLabels").Map())+len(selector.Get("matchExpressions").Items()) == 0 && !slices.ContainsFunc(rows, isLocal):
		// A Secret that is not here may give the local cluster another name, and labels.
		local := settings.Derive(map[string]any{"name": localName, "nameNormalized": localName, "server": localServer, "project": "", "metadata": placeholder("metadata")})
		rows = append(rows, row{params: local, label: settings.Derive("the local cluster"), uncertain: true})
	}
	if rows, ok = e.withValues(rows, settings, outer); ok && settings.Get("flatList").MayBeTrue() {
		return []row{inOneList(rows, settings)}, true
	}
	return rows, ok
}

func (e *expander) registered(ctx context.Context, selector deploy.Field) (rows []row) {
	secrets, files, isNear := e.set.FindLabelled(ctx, "Secret", secretType, "cluster")
	e.Files = append(e.Files, files...)
	named := map[string]bool{}
	for _, secret := range secrets {
		metadata, name := deploy.FieldOf(secret).Get("metadata"), entryOf(secret, "name")
		matches, sure := selects(selector, flatten(metadata.Get("labels")), false)
		if !matches || named[name.Text()] {
			continue
		}
		named[name.Text()] = true
		normalized := name.Derive(normalize(name.Text()))
		if isUnknown(name.Value) {
			normalized, named[name.Text()] = name.Derive(placeholder("nameNormalized")), false
		}
		params := metadata.MapOf(map[string]deploy.Field{
			"name": name, "nameNormalized": normalized, "server": entryOf(secret, "server"), "project": entryOf(secret, "project"),
			"metadata": metadata.MapOf(map[string]deploy.Field{"labels": metadata.Get("labels"), "annotations": metadata.Get("annotations")}),
		})
		rows = append(rows, row{
			params: e.inDialect(params), label: metadata.Get("name"), files: files,
			// One far away may be another Argo CD's.
			uncertain: !sure || !isNear || secret.Partial,
			textMaps:  []source.Path{{"metadata", "labels"}, {"metadata", "annotations"}},
		})
	}
	return rows
}

// entryOf reads one of the entries of a cluster's Secret that are no credentials.
func entryOf(secret *model.Object, key string) deploy.Field {
	plain, encoded := deploy.FieldOf(secret).Get("stringData", key), deploy.FieldOf(secret).Get("data", key)
	text := plain.Text()
	if decoded, err := base64.StdEncoding.DecodeString(encoded.Text()); !plain.IsSet() && err == nil {
		text = string(decoded)
	}
	if isUnknown(text) || text == "" && (key != "project" || encoded.IsSet()) {
		text = placeholder(key)
	}
	return plain.Or(encoded).Derive(text)
}

// inOneList is the single row of a generator with flatList.
func inOneList(rows []row, settings deploy.Field) row {
	whole := row{label: settings}
	var clusters []deploy.Field
	for _, r := range rows {
		clusters = append(clusters, r.params)
		whole.files, whole.uncertain = r.files, whole.uncertain || r.uncertain
	}
	whole.params = settings.MapOf(map[string]deploy.Field{"clusters": settings.ListOf(clusters...)})
	return whole
}
