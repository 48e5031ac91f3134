package catalog

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// standardLayout completes a location that names only a folder.
const standardLayout = "/{{ .NormalizedKubernetesVersion }}-standalone{{ .StrictSuffix }}/{{ .ResourceKind }}{{ .KindSuffix }}.json"

// typeName keeps a manifest's own text from steering the path or the URL.
var typeName = regexp.MustCompile(`^(\w[\w.-]*/)?\w+ \w[\w-]*$`)

// variables are kubeconform's.
type variables struct {
	NormalizedKubernetesVersion, StrictSuffix           string
	ResourceKind, ResourceAPIVersion, Group, KindSuffix string
}

// A pattern is a Location that has been parsed.
type pattern struct {
	template *template.Template
	files    fs.FS
	version  string
}

func parsePattern(location Location, release *api.Release) (pattern, error) {
	text := location.Template
	if !strings.HasSuffix(text, "json") {
		text = strings.TrimSuffix(text, "/") + standardLayout
	}
	parsed, err := template.New("").Parse(text)
	if err == nil {
		err = parsed.Execute(io.Discard, variables{})
	}
	if err != nil || location.Template == "" {
		return pattern{}, fmt.Errorf("the schema location %q is not a valid template; it may use {{.Group}}, {{.ResourceKind}}, "+
			"{{.ResourceAPIVersion}}, {{.KindSuffix}}, {{.NormalizedKubernetesVersion}} and {{.StrictSuffix}}", display(location.Template))
	}
	if location.FS != nil && !isURL(text) && !fs.ValidPath(path.Clean(text)) {
		return pattern{}, fmt.Errorf("the schema location %q is outside the repository; only --schema-location may name such a path", location.Template)
	}
	version := "master"
	if release != nil {
		version = fmt.Sprintf("v%s.%d", release, release.Patch)
	}
	return pattern{template: parsed, files: location.FS, version: version}, nil
}

// expand returns the names to try for a kind: the strict schema, then the lax one.
func (p pattern) expand(apiVersion, kind string) []string {
	if !typeName.MatchString(apiVersion + " " + kind) {
		return nil
	}
	// As in kubeconform, the core group's name is its version.
	group, version, hasGroup := strings.Cut(apiVersion, "/")
	suffix := "-" + strings.Split(group, ".")[0]
	if hasGroup {
		suffix += "-" + version
	} else {
		version = group
	}
	var names []string
	for _, strictness := range []string{"-strict", ""} {
		var name strings.Builder
		if p.template.Execute(&name, variables{p.version, strictness, strings.ToLower(kind), version, group, strings.ToLower(suffix)}) == nil {
			names = append(names, name.String())
		}
	}
	return slices.Compact(names)
}
