package usage

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/once"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A body is a template file or a definition in one.
type body struct {
	tree *parse.Tree
	// file is nil for a text that is passed to "tpl".
	file *source.File
}

// A namedFile is one template file under Helm's name for it.
type namedFile struct {
	name string
	file *source.File
}

// A program is the templates of a chart and its subcharts, which share their names.
type program struct {
	// definers keeps every file that defines a name, since which one wins depends
	// on the subcharts that are switched on.
	definers map[string][]namedFile
	// parsed holds the trees of each file, by name.
	parsed *once.Map[namedFile, map[string]*parse.Tree]
	// broken is set when a template does not parse, so that it may read anything.
	broken bool
	// texts look like templates and may reach "tpl": files outside templates/,
	// and the string constants that the walk of the chart meets.
	texts map[string]bool
	// absent names the dependencies that are not at hand.
	absent []string
}

func parseChart(root *helm.Chart) *program {
	p := &program{definers: map[string][]namedFile{}, texts: map[string]bool{}}
	p.dropTrees()
	for _, chart := range Charts(root) {
		if chart.Absent {
			p.absent = append(p.absent, chart.Name)
		}
		for _, template := range chart.Templates {
			p.add(namedFile{chart.FullPath() + "/" + template.Name, template.File})
		}
		if slices.ContainsFunc(Charts(chart), mayReadFiles) {
			p.addFiles(chart.Files())
		}
	}
	return p
}

func (p *program) add(u namedFile) {
	trees, err := parseText(u.name, u.file.Text)
	p.broken = p.broken || err != nil
	for name := range p.parsed.Get(u, func() map[string]*parse.Tree { return trees }) {
		// Each subchart may bring its own copy of one library.
		if !slices.ContainsFunc(p.definers[name], func(other namedFile) bool { return other.file.Text == u.file.Text }) {
			p.definers[name] = append(p.definers[name], u)
		}
	}
}

// dropTrees frees the trees, which are several times the size of their text. The
// few files that a value calls through "tpl" are parsed again.
func (p *program) dropTrees() { p.parsed = new(once.Map[namedFile, map[string]*parse.Tree]) }

func mayReadFiles(chart *helm.Chart) bool {
	return slices.ContainsFunc(chart.Templates, func(template helm.Template) bool { return strings.Contains(template.File.Text, "Files") })
}

// addFiles leaves out those that only quote templates: a README, and any that does
// not parse, as the comments of a values file seldom do.
func (p *program) addFiles(files map[string][]byte) {
	for name, data := range files {
		if !bytes.Contains(data, []byte("{{")) || strings.HasPrefix(name, "README") {
			continue
		}
		if _, err := parseText(name, string(data)); err == nil {
			p.texts[string(data)] = true
		}
	}
}

func parseText(name, text string) (map[string]*parse.Tree, error) {
	tree, trees := parse.New(name), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	_, err := tree.Parse(text, "", "", trees)
	return trees, err
}

// named returns the bodies that a name may mean. Its gaps stand for any text.
func (p *program) named(name string) (bodies []body) {
	if !hasGap(name) {
		return p.bodies(name)
	}
	pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(name, gap)), gap, ".*") + "$")
	for _, candidate := range slices.Sorted(maps.Keys(p.definers)) {
		if pattern.MatchString(candidate) {
			bodies = append(bodies, p.bodies(candidate)...)
		}
	}
	return bodies
}

func (p *program) bodies(name string) (bodies []body) {
	for _, u := range p.definers[name] {
		trees := p.parsed.Get(u, func() map[string]*parse.Tree {
			trees, _ := parseText(u.name, u.file.Text) // add has seen the error
			return trees
		})
		bodies = append(bodies, body{trees[name], u.file})
	}
	return bodies
}
