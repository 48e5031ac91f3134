package snapshot

import (
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// GitSettings returns an option's value in each subsection of a git config file.
// A file that is absent or broken has none.
func (r *Files) GitSettings(name, section, option string) []string {
	file, err := r.File(name)
	settings := config.New()
	if err != nil || config.NewDecoder(strings.NewReader(file.Text)).Decode(settings) != nil {
		return nil
	}
	var values []string
	for _, subsection := range settings.Section(section).Subsections {
		values = append(values, subsection.Option(option))
	}
	return values
}

// InAbsentSubmodule reports whether a path lies in a submodule that is not
// checked out, so that nothing is known of it.
func (r *Files) InAbsentSubmodule(name string) bool {
	return slices.ContainsFunc(r.GitSettings(".gitmodules", "submodule", "path"), func(module string) bool {
		module = path.Clean(module)
		return Within(module, name) && len(r.Below(module)) == 0
	})
}
