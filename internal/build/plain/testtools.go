package plain

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A testUse is what a test tool does with a file. The greater one wins.
type testUse int

const (
	notInTest testUse = iota
	// compared files are patterns, or the input of a policy, and reach no cluster.
	compared
	// refused files are applied by a step that expects an error.
	refused
	// applied files are merged into the object if an earlier step has made it.
	applied
)

// A testTool's settings name files in these fields.
type testTool struct {
	group  string
	fields map[string]testUse
}

var testTools = []testTool{
	{"chainsaw.kyverno.io/", map[string]testUse{
		"assert.file": compared, "error.file": compared, "delete.file": compared,
		"apply.file": applied, "create.file": applied, "patch.file": applied, "update.file": applied,
	}},
	{"cli.kyverno.io/", map[string]testUse{
		"resources": compared, "targetResources": compared, "results.patchedResource": compared,
		"results.patchedResources": compared, "results.generatedResource": compared,
	}},
	{"test.gatekeeper.sh/", map[string]testUse{"cases.object": compared, "cases.inventory": compared}},
}

// KUTTL and Chainsaw also find a test's files by their names alone.
var (
	stepName      = regexp.MustCompile(`^\d+-.*\.ya?ml$`)
	errorsName    = regexp.MustCompile(`^\d+-errors\.ya?ml$`)
	assertionName = regexp.MustCompile(`^\d+-(assert(-.*)?|.*-assert)\.ya?ml$`)
)

// findTestUses returns the files that belong to tests of operators and policies.
func findTestUses(files *snapshot.Files) map[string]testUse {
	uses, numbered := map[string]testUse{}, map[string]bool{}
	for _, name := range files.Names() {
		// A file of errors alone may as well hold a site's error pages.
		if base := path.Base(name); assertionName.MatchString(base) || errorsName.MatchString(base) && inventory.TestFolder(name) != "" {
			numbered[path.Dir(name)] = true
		}
	}
	for _, name := range inventory.With(files, inventory.TestSettings) {
		file, err := files.File(name)
		if err != nil {
			continue
		}
		for _, tool := range testTools {
			if strings.Contains(file.Text, tool.group) {
				tool.addNamed(uses, files, file)
			}
		}
	}
	for dir := range numbered {
		addSteps(uses, files, dir)
	}
	return uses
}

// addSteps takes the numbered files of a folder that no settings have named.
func addSteps(uses map[string]testUse, files *snapshot.Files, dir string) {
	for _, name := range files.Below(dir) {
		switch base := path.Base(name); {
		case path.Dir(name) != dir || uses[name] != notInTest:
		case assertionName.MatchString(base), errorsName.MatchString(base):
			uses[name] = compared
		case stepName.MatchString(base):
			uses[name] = applied
		}
	}
}

func (t testTool) addNamed(uses map[string]testUse, files *snapshot.Files, settings *source.File) {
	dir := path.Dir(settings.Path)
	for _, doc := range source.Parse(settings) {
		if !strings.HasPrefix(source.Get[string](doc.Data, "apiVersion"), t.group) {
			continue
		}
		source.Walk(doc.Data, nil, func(field source.Path, value any) {
			written, isText := value.(string)
			use := t.useOf(field)
			if !isText || use == notInTest {
				return
			}
			if use == applied && expectsError(source.Get[any](doc.Data, field.Parent().Child("expect")...)) {
				use = refused
			}
			for _, name := range matching(files, path.Join(dir, written)) {
				// A test may also try a manifest that is deployed for real.
				if snapshot.Within(dir, name) || strings.Contains(path.Base(name), "assert") {
					uses[name] = max(uses[name], use)
				}
			}
		})
	}
}

// expectsError reports whether a Chainsaw operation's checks look at its error.
func expectsError(checks any) (expects bool) {
	source.Walk(checks, nil, func(field source.Path, _ any) { expects = expects || strings.Contains(field.Key(), "$error") })
	return expects
}

// useOf goes by a field's last two keys.
func (t testTool) useOf(field source.Path) testUse {
	var keys []string
	for _, step := range field {
		if key, isKey := step.(string); isKey {
			keys = append(keys, key)
		}
	}
	return t.fields[strings.Join(keys[max(len(keys)-2, 0):], ".")]
}

func matching(files *snapshot.Files, pattern string) []string {
	if !strings.Contains(pattern, "*") {
		return []string{pattern}
	}
	return slices.DeleteFunc(slices.Clone(files.Below(path.Dir(pattern))), func(name string) bool {
		matches, _ := path.Match(pattern, name) // a bad pattern matches nothing
		return !matches
	})
}
