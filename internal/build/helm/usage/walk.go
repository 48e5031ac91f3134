package usage

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A walker runs templates on every branch at once.
type walker struct {
	*budget
	program  *program
	top      *ref
	uses     []Use
	recorded map[useKey]bool
	moves    []move
	moved    map[move]bool
	// contexts are the arguments that "tpl" gets with a text that is not constant.
	contexts memberSet
	firstTpl site
	// texts are the parsed arguments of "tpl".
	texts map[string]map[string]*parse.Tree
	// isText is set for the walk of one value in the contexts of a chart's walk.
	isText bool

	calls map[callKey]*call
	// queue holds the calls to walk again.
	queue     []*call
	boxes     map[origin]*box
	encodings map[*box]*encoding
	// encoding holds those whose contents are being used, as they may hold themselves.
	encoding map[*encoding]bool

	// node is the function or "template" action that is being evaluated.
	node parse.Node
	// printed is what the running template may have printed so far.
	printed value
	frame
}

// A frame is where the walk stands. Each construct restores it when it ends.
type frame struct {
	place
	running   *call
	dot       value
	variables []*variable
	// depth counts the branches and loops around this point of the template.
	depth int
	// output collects what the running template prints, and callerGuards counts
	// the guards that held before it began.
	output       *[]choice
	callerGuards int
}

// A place is what a use records of where the walk stands.
type place struct {
	at                 site
	guards             []Guard
	guessing, refusing bool
}

type variable struct {
	name string
	term
	depth int
}

// A site is a place in a template.
type site struct {
	file   *source.File
	offset int
}

// span covers the inside of the action around the site.
func (s site) span() source.Span {
	if s.file == nil {
		return source.Span{}
	}
	before, after := s.file.Text[:s.offset], s.file.Text[s.offset:]
	start := len(before)
	if open := strings.LastIndex(before, "{{"); open >= 0 {
		start -= len(strings.TrimLeft(before[open+2:], "- \t\n"))
	}
	inside, _, _ := strings.Cut(after, "}}")
	return s.file.Span(start, s.offset+len(strings.TrimRight(inside, "- \t\n")))
}

func newWalker(p *program, steps *budget) *walker {
	return &walker{
		budget: steps, program: p, top: &ref{}, recorded: map[useKey]bool{}, moved: map[move]bool{},
		texts: map[string]map[string]*parse.Tree{}, calls: map[callKey]*call{},
		boxes: map[origin]*box{}, encodings: map[*box]*encoding{}, encoding: map[*encoding]bool{},
	}
}

// guess runs a part of the walk in which no use is certain.
func (w *walker) guess(walk func()) {
	wasGuessing := w.guessing
	w.guessing = true
	walk()
	w.guessing = wasGuessing
}

// chart walks the files that Helm renders, and returns the "." that they get.
func (w *walker) chart(chart *helm.Chart, guards []Guard) value {
	if len(chart.Conditions) > 0 {
		guards = allOf(guards, []Guard{{Path: chart.Parent.Path.Child(chart.Conditions[0]...), Want: true}})
	}
	subcharts := map[string]value{}
	for _, subchart := range chart.Subcharts {
		subcharts[subchart.Key] = w.chart(subchart, guards)
	}
	values := value{w.top.at(chart.Path...)}
	name := chart.FullPath()
	w.frame = frame{}
	root := w.builtIn(name, false, map[string]value{
		"Values":    values,
		"Subcharts": w.builtIn(name+".Subcharts", false, subcharts),
		"Chart":     w.builtIn(name+".Chart", true, map[string]value{"Name": {chart.Key}}),
		"Template":  w.builtIn(name+".Template", true, map[string]value{"BasePath": {name + "/templates"}}),
		"Release":   opaque, "Capabilities": opaque, "Files": opaque,
	})
	w.readByHelm(chart)
	if chart.Absent || w.program.broken {
		w.use(values, Consumed)
	}
	for _, template := range chart.Templates {
		if !chart.Library && !strings.HasPrefix(path.Base(template.Name), "_") {
			w.frame = frame{place: place{guards: guards}}
			for _, body := range w.program.named(name + "/" + template.Name) {
				w.call(body, root, true)
			}
		}
	}
	return root
}

// readByHelm records the values that Helm itself reads for a dependency.
func (w *walker) readByHelm(chart *helm.Chart) {
	w.record(w.top.at(chart.Path...), Named, false)
	for _, condition := range chart.Conditions {
		w.record(w.top.at(chart.Parent.Path.Child(condition...)...), Consumed, false)
	}
	for _, tag := range chart.Tags {
		w.record(w.top.at("tags", tag), Consumed, false)
		w.record(w.top.at(chart.Parent.Path.Child("tags", tag)...), Consumed, false)
	}
	for _, imported := range chart.Imports {
		w.record(w.top.at(chart.Path.Child(imported.Child...)...), Consumed, false)
	}
}

func (w *walker) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		if w.spend(1); w.running.file != nil {
			w.at.offset = int(node.Position())
		}
		switch node := node.(type) {
		case *parse.TextNode:
			const longestName = 128
			if text := bytes.TrimSpace(node.Text); len(text) > longestName || len(text) > 0 && w.running.isFile {
				w.prints(term{value: opaque})
			} else if len(text) > 0 {
				w.prints(term{value: value{string(text)}})
			}
		case *parse.ActionNode:
			if result := w.pipeline(node.Pipe); len(node.Pipe.Decl) == 0 {
				w.prints(result)
			}
		case *parse.IfNode:
			w.branch(&node.BranchNode)
		case *parse.WithNode:
			w.branch(&node.BranchNode)
		case *parse.RangeNode:
			w.loop(node)
		case *parse.TemplateNode:
			argument := w.pipeline(node.Pipe).value
			w.node = node
			w.prints(w.include(value{node.Name}, argument))
		}
	}
}

// branch walks both arms of an "if" or a "with".
func (w *walker) branch(node *parse.BranchNode) {
	outer := w.frame
	w.refusing = fails(node.List)
	condition := w.pipeline(node.Pipe)
	w.use(condition.value, Tested)
	w.refusing = outer.refusing
	w.depth++
	inner, before := w.frame, w.printed
	var printed value
	if len(condition.value) > 0 { // else it asks for an argument that no caller gives
		if node.NodeType == parse.NodeWith {
			w.dot = condition.value
		}
		w.guards = allOf(outer.guards, condition.when(true))
		w.list(node.List)
		printed = w.printed
	}
	w.frame, w.printed = inner, before
	w.guards = allOf(outer.guards, condition.when(false))
	w.list(node.ElseList)
	w.frame, w.printed = outer, union(printed, w.printed)
}

// fails reports whether a list calls "fail" on every path through it.
func fails(list *parse.ListNode) bool {
	return slices.ContainsFunc(list.Nodes, func(node parse.Node) bool {
		action, isAction := node.(*parse.ActionNode)
		return isAction && slices.ContainsFunc(action.Pipe.Cmds, func(command *parse.CommandNode) bool { return calls(command, "fail") })
	})
}
