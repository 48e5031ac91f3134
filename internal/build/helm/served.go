package helm

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

var apiForm = regexp.MustCompile(`^([a-z0-9-]+(?:\.[a-z0-9-]+)+)/v\d\w*(?:/[A-Z]\w*)?$`)

// isAddedAPI reports whether text names an API that is not Kubernetes' own, as
// group/version or group/version/Kind.
func isAddedAPI(text string) bool {
	parts := apiForm.FindStringSubmatch(text)
	return parts != nil && !builtInGroups()[parts[1]]
}

var builtInGroups = sync.OnceValue(func() map[string]bool {
	groups := map[string]bool{}
	for _, kind := range api.Newest().Kinds() {
		group, _, _ := strings.Cut(kind.APIVersion, "/")
		groups[group] = true
	}
	return groups
})

// clusterAPIs lists the APIs that the templates name, and that the release's cluster
// has: a file defines one with a CRD, or holds an object that needs it. It goes by
// files, because a render cannot wait for the other units of its cluster.
func (r *Render) clusterAPIs() (served []string) {
	if r.Release.own.installerMayAdd || r.Release.seeksCRDs {
		return nil
	}
	for _, asked := range r.parsed.templates.AskedAPIs() {
		group, _, _ := strings.Cut(asked, "/")
		if isAddedAPI(asked) && slices.ContainsFunc(inventory.Containing(r.env.Repo, group), func(name string) bool {
			return snapshot.IsData(name) && (r.Release.InCluster == nil || r.Release.InCluster(name)) && showsAPI(r.env.Repo, name, asked)
		}) {
			served = append(served, asked)
		}
	}
	return served
}

type apisKey string

func showsAPI(files *snapshot.Files, name, asked string) bool {
	if strings.Contains("/"+name, "/templates/") {
		return false // another chart may ask just as this one does
	}
	return slices.Contains(snapshot.Fact(files, apisKey(name), func(files *snapshot.Files) (apis []string) {
		file, err := files.File(name)
		if err != nil || len(inventory.Of(files, name).Kinds().Defined) == 0 {
			return nil
		}
		for _, object := range objectsIn(source.Parse(file)) {
			if object.Name() != "" {
				apis = append(append(apis, object.APIVersion(), object.APIVersion()+"/"+object.Kind()), definedAPIs(object)...)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(apis)))
	}), asked)
}

// definedAPIs lists what a CRD adds to .Capabilities.
func definedAPIs(object *model.Object) (apis []string) {
	group, kind, isCRD := object.Defines()
	for _, version := range source.Get[[]any](object.Data, "spec", "versions") {
		if apiVersion := group + "/" + source.Get[string](version, "name"); isCRD && source.Get[bool](version, "served") {
			apis = append(apis, apiVersion, apiVersion+"/"+kind)
		}
	}
	return apis
}
