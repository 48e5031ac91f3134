package usage

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A body is a template file or a definition in one.
type body struct {
	tree *parse.Tree
	// file is nil for a text that is passed to "tpl".
	file *source.File
}

// A program is the templates of a chart and its subcharts, which share their names.
type program struct {
	// bodies keeps every definition of a name, since which one wins depends on
	// the subcharts that are switched on.
	bodies map[string][]body
	// broken is set when a template does not parse, so that it may read anything.
	broken bool
	// texts look like templates and may reach "tpl": files outside templates/,
	// and the string constants that the walk of the chart meets.
	texts map[string]bool
	// absent names the dependencies that are not at hand.
	absent []string
}

func parseChart(root *helm.Chart) *program {
	p := &program{bodies: map[string][]body{}, texts: map[string]bool{}}
	for _, chart := range Charts(root) {
		if chart.Absent {
			p.absent = append(p.absent, chart.Name)
		}
		usesFiles := false
		for _, template := range chart.Templates {
			trees, err := parseText(chart.FullPath()+"/"+template.Name, template.File.Text)
			p.broken = p.broken || err != nil
			usesFiles = usesFiles || strings.Contains(template.File.Text, "Files")
			for name, tree := range trees {
				p.bodies[name] = append(p.bodies[name], body{tree, template.File})
			}
		}
		if usesFiles || len(chart.Subcharts) > 0 {
			p.addFiles(chart.Files())
		}
	}
	return p
}

func (p *program) addFiles(files map[string][]byte) {
	for name, data := range files {
		// A README quotes templates, but is not run as one.
		if bytes.Contains(data, []byte("{{")) && !strings.HasPrefix(name, "README") {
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
func (p *program) named(name string) []body {
	if !hasGap(name) {
		return p.bodies[name]
	}
	pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(name, gap)), gap, ".*") + "$")
	var bodies []body
	for _, candidate := range slices.Sorted(maps.Keys(p.bodies)) {
		if pattern.MatchString(candidate) {
			bodies = append(bodies, p.bodies[candidate]...)
		}
	}
	return bodies
}
