// Command generate writes the field table of each project from the source of
// its Go API types. It takes the names of the tables to write, or writes all.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const repositoryRoot = "../../../.."

func main() {
	log.SetFlags(0)
	failed := false
	for _, p := range projects {
		if len(os.Args) > 1 && !slices.Contains(os.Args[1:], p.table) {
			continue
		}
		if err := generate(&p); err != nil {
			log.Printf("%s: %v", p.table, err)
			failed = true
		}
	}
	if failed {
		os.Exit(1)
	}
}

func generate(p *project) error {
	kinds, merged := map[kind]root{}, merger{}
	for _, version := range p.releases {
		release, err := readRelease(p, p.module+"@"+version)
		if err != nil {
			return err
		}
		for _, name := range sortedKinds(release) {
			if newer, has := kinds[name]; has {
				merged.records(newer.recordType, release[name].recordType)
			} else {
				kinds[name] = release[name]
			}
		}
	}
	return os.WriteFile(filepath.Join("..", "tables", p.table+".tsv"), []byte(format(p, kinds)), 0o644)
}

var apiVersionFolder = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?$`)

// versionsOf lists the packages in a folder of a module that are named as API versions are.
func (r *reader) versionsOf(modulePath, folder string) (packages []string) {
	onDisk, _ := folderOf(path.Join(modulePath, folder), r.versions)
	entries, _ := os.ReadDir(onDisk) // an older release may not have the group yet
	for _, entry := range entries {
		if sources, _ := filepath.Glob(filepath.Join(onDisk, entry.Name(), "*.go")); len(sources) > 0 && apiVersionFolder.MatchString(entry.Name()) {
			packages = append(packages, path.Join(modulePath, folder, entry.Name()))
		}
	}
	return packages
}

var kubernetesTypes = sync.OnceValue(func() map[string]bool {
	table, err := os.ReadFile(filepath.Join(repositoryRoot, "internal/kube/api/fields.tsv"))
	if err != nil {
		log.Fatal(err)
	}
	names := map[string]bool{}
	for line := range strings.Lines(string(table)) {
		name, _, _ := strings.Cut(line, "\t")
		names[name] = true
	}
	return names
})

// kubernetesName returns the name of a type in Kubernetes' own tables, or "".
func kubernetesName(decl *declaration) string {
	name := fmt.Sprintf("%s.%s", path.Base(path.Dir(decl.pkg.path)), tableName(decl))
	if strings.HasPrefix(decl.pkg.path, "k8s.io/api") && kubernetesTypes()[name] {
		return name
	}
	return ""
}

func sortedKinds(kinds map[kind]root) []kind {
	return slices.SortedFunc(maps.Keys(kinds), func(a, b kind) int { return strings.Compare(a.apiVersion+" "+a.name, b.apiVersion+" "+b.name) })
}
