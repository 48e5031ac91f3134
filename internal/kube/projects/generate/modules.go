package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// toolchain only downloads. The go command refuses to hand over a module that
// asks for a later Go than its own, even one that nobody will compile.
const toolchain = "GOTOOLCHAIN=go1.27.3"

// A module is a Go module whose source is on disk.
type module struct {
	Path, Version, Dir, GoMod, Error string
}

func goJSON(into any, args ...string) error {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), toolchain)
	// A failed download still prints its JSON, with the reason in it.
	output, err := command.Output()
	if json.Unmarshal(output, into) != nil {
		return fmt.Errorf("go %s: %w", strings.Join(args, " "), err)
	}
	return nil
}

var downloaded = map[string]*module{}

// download takes PATH@VERSION.
func download(query string) (*module, error) {
	if downloaded[query] == nil {
		downloaded[query] = &module{}
		if err := goJSON(downloaded[query], "mod", "download", "-json", query); err != nil {
			return nil, err
		}
	}
	if found := downloaded[query]; found.Error == "" {
		return found, nil
	}
	return nil, fmt.Errorf("downloading %s: %s", query, downloaded[query].Error)
}

// requirements gives the version of each module that a go.mod file requires.
func requirements(goMod string) (map[string]string, error) {
	var file struct{ Require []module }
	err := goJSON(&file, "mod", "edit", "-json", goMod)
	versions := map[string]string{}
	for _, required := range file.Require {
		versions[required.Path] = required.Version
	}
	return versions, err
}

// versionsFor says which version of each module to read for one release of a
// project. Kubernetes' own types are those that the product links.
func versionsFor(release string, instead []string) (map[string]string, error) {
	main, err := download(release)
	if err != nil {
		return nil, err
	}
	versions, err := requirements(main.GoMod)
	if err != nil {
		return nil, err
	}
	linked, err := requirements(filepath.Join(repositoryRoot, "go.mod"))
	for path, version := range linked {
		if strings.HasPrefix(path, "k8s.io/") {
			versions[path] = version
		}
	}
	for _, query := range append([]string{release}, instead...) {
		path, version, _ := strings.Cut(query, "@")
		versions[path] = version
	}
	return versions, err
}

// folderOf returns the folder that holds a package's source.
func folderOf(importPath string, versions map[string]string) (string, error) {
	for path := importPath; strings.Contains(path, "/"); path = path[:strings.LastIndex(path, "/")] {
		if version, required := versions[path]; required {
			found, err := download(path + "@" + version)
			if err != nil {
				return "", err
			}
			return filepath.Join(found.Dir, importPath[len(path):]), nil
		}
	}
	return "", fmt.Errorf("no required module holds %s", importPath)
}
