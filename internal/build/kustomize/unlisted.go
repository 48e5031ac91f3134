package kustomize

import (
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// markUnlisted finds the files that are written for a patch to complete, such as
// apps/old/sync.yaml where a kustomization lists apps/web/sync.yaml and gives
// every object of its kind the same defaults.
func markUnlisted(plan *job.Plan, all []*kustomization) {
	var byBase map[string][]string
	for _, k := range all {
		defaults := defaultsOf(plan.Repo, k)
		if len(defaults) == 0 {
			continue
		}
		if byBase == nil {
			byBase = map[string][]string{}
			for _, name := range plan.Repo.Names() {
				if snapshot.IsData(name) && plan.Role(name) == job.Plain {
					byBase[path.Base(name)] = append(byBase[path.Base(name)], name)
				}
			}
		}
		for _, resource := range source.Get[[]any](k.Value, "resources") {
			written, _ := resource.(string)
			listed := path.Join(k.dir.path, written)
			for _, name := range byBase[path.Base(listed)] {
				if plan.Role(name) == job.Plain && differInOneFolder(name, listed) && lacksDefaults(plan.Repo, name, defaults) {
					plan.Roles[name] = job.Unlisted
				}
			}
		}
	}
}

// defaultsOf gives, by kind, the fields of spec that a kustomization's patches set
// in objects of any name.
func defaultsOf(files *snapshot.Files, k *kustomization) map[string][]string {
	defaults := map[string][]string{}
	for _, entry := range source.Get[[]any](k.Value, "patches") {
		kind := source.Get[string](entry, "target", "kind")
		if kind == "" || source.Get[string](entry, "target", "name") != "" {
			continue
		}
		file := source.NewFile(k.path, []byte(source.Get[string](entry, "patch")))
		if name := source.Get[string](entry, "path"); name != "" {
			var err error
			if file, err = files.File(path.Join(k.dir.path, name)); err != nil {
				continue // which the build reports
			}
		}
		for _, doc := range source.Parse(file) {
			for field := range source.Get[map[string]any](doc.Data, "spec") {
				defaults[kind] = append(defaults[kind], field)
			}
		}
	}
	return defaults
}

func differInOneFolder(a, b string) bool {
	left, right := strings.Split(a, "/"), strings.Split(b, "/")
	if len(left) != len(right) {
		return false
	}
	differences := 0
	for i := range left {
		if left[i] != right[i] {
			differences++
		}
	}
	return differences == 1
}

func lacksDefaults(files *snapshot.Files, name string, defaults map[string][]string) bool {
	file, err := files.File(name)
	return err == nil && slices.ContainsFunc(source.Parse(file), func(doc *source.Document) bool {
		return slices.ContainsFunc(defaults[source.Get[string](doc.Data, "kind")], func(field string) bool {
			return source.Get[any](doc.Data, "spec", field) == nil
		})
	})
}
