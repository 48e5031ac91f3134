package inventory

import (
	"path"
	"regexp"
	"strings"

	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A Mention is a line of a script that names a YAML or JSON file.
type Mention struct{ Script, Line string }

type mentionsKey struct{}

var dataName = regexp.MustCompile(`[\w.-]+\.(ya?ml|json|env)\b`)

// Mentions returns the lines of shell scripts and Makefiles that hold a file's base
// name, in the scripts that lie beside it or name its folder too. Scripts build
// their paths from variables, so nothing closer can be asked for.
func Mentions(files *snapshot.Files, name string) (found []Mention) {
	dir := path.Dir(name)
	for _, mention := range snapshot.Fact(files, mentionsKey{}, findMentions)[path.Base(name)] {
		script, err := files.File(mention.Script)
		if err == nil && (path.Dir(mention.Script) == dir || strings.Contains(script.Text, "/"+path.Base(dir)) || strings.Contains(script.Text, " "+dir)) {
			found = append(found, mention)
		}
	}
	return found
}

func findMentions(files *snapshot.Files) map[string][]Mention {
	mentions := map[string][]Mention{}
	for _, name := range files.Names() {
		if FormatOf(name) != Script {
			continue
		}
		script, err := files.File(name)
		if err != nil {
			continue
		}
		for line := range strings.Lines(script.Text) {
			if !strings.Contains(line, ".y") && !strings.Contains(line, ".json") && !strings.Contains(line, ".env") {
				continue
			}
			for _, base := range dataName.FindAllString(line, -1) {
				mentions[base] = append(mentions[base], Mention{name, line})
			}
		}
	}
	return mentions
}
