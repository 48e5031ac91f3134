package usage

import (
	"bytes"
	"math"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// maxSteps bounds one walk. Past it, every value counts as read.
const maxSteps = 500_000

// A walker runs templates on every branch at once.
type walker struct {
	program  *program
	top      *ref
	uses     []Use
	recorded map[useKey]bool
	contexts value
	// finished holds the calls that need not be walked again, and active those
	// that are under way.
	finished map[call]bool
	active   []call
	// outputs holds what each call that has been walked can print.
	outputs map[call][]choice
	steps   int
	// texts are the parsed arguments of "tpl".
	texts map[string]map[string]*parse.Tree
	// frozen is set when the boxes in reach belong to another walk.
	frozen bool

	// clock dates boxes and variables. oldestChange is the birth of the oldest
	// that has grown, and whatever is added to one born before settleBefore
	// counts as read.
	clock, oldestChange, settleBefore int

	frame
}

// A frame is where the walk stands. Each construct restores it when it ends.
type frame struct {
	at        site
	dot       value
	variables []*variable
	guards    []Guard
	// output collects what the running template prints, and callerGuards counts
	// the guards that held before it began.
	output       *[]choice
	callerGuards int

	guessing, refusing bool
}

type variable struct {
	name string
	term
	born int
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

func newWalker(p *program) *walker {
	return &walker{
		program: p, top: &ref{}, recorded: map[useKey]bool{}, finished: map[call]bool{}, outputs: map[call][]choice{},
		texts: map[string]map[string]*parse.Tree{}, oldestChange: math.MaxInt,
	}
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
	root := value{&box{fields: map[string]value{
		"Values":    values,
		"Subcharts": {&box{fields: subcharts}},
		"Chart":     {&box{fields: map[string]value{"Name": {chart.Key}}}},
		"Template":  {&box{fields: map[string]value{"BasePath": {chart.FullPath() + "/templates"}}}},
	}}}
	w.frame = frame{}
	w.readByHelm(chart)
	if chart.Absent || w.program.broken {
		w.use(values, Consumed)
	}
	for _, template := range chart.Templates {
		if !chart.Library && !strings.HasPrefix(path.Base(template.Name), "_") {
			w.frame = frame{guards: guards}
			for _, body := range w.program.named(chart.FullPath() + "/" + template.Name) {
				w.call(body, root)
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
		if w.steps++; w.steps > maxSteps {
			w.record(w.top, Consumed, false)
			return
		}
		w.at.offset = int(node.Position())
		switch node := node.(type) {
		case *parse.TextNode:
			if text := bytes.TrimSpace(node.Text); len(text) > 0 {
				w.prints(term{value: value{string(text)}})
			}
		case *parse.ActionNode:
			if result := w.pipeline(node.Pipe); len(node.Pipe.Decl) == 0 {
				w.use(result.value, Printed)
				w.prints(result)
			}
		case *parse.IfNode:
			w.branch(&node.BranchNode)
		case *parse.WithNode:
			w.branch(&node.BranchNode)
		case *parse.RangeNode:
			w.loop(node)
		case *parse.TemplateNode:
			w.prints(w.include(value{node.Name}, w.pipeline(node.Pipe).value))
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
	inner := w.frame
	if node.NodeType == parse.NodeWith {
		w.dot = condition.value
	}
	w.guards = allOf(outer.guards, condition.when(true))
	w.list(node.List)
	w.frame = inner
	w.guards = allOf(outer.guards, condition.when(false))
	w.list(node.ElseList)
	w.frame = outer
}

// fails reports whether a list calls "fail" on every path through it.
func fails(list *parse.ListNode) bool {
	return slices.ContainsFunc(list.Nodes, func(node parse.Node) bool {
		action, isAction := node.(*parse.ActionNode)
		return isAction && slices.ContainsFunc(action.Pipe.Cmds, func(command *parse.CommandNode) bool {
			function, isFunction := command.Args[0].(*parse.IdentifierNode)
			return isFunction && function.Ident == "fail"
		})
	})
}

// loop walks a "range" until a pass changes nothing outside it. What still
// grows on the third pass, as a path that is followed step by step does,
// counts as read in full.
func (w *walker) loop(node *parse.RangeNode) {
	const passes = 3
	outer, settleBefore := w.frame, w.settleBefore
	ranged := w.commands(node.Pipe).value
	w.use(ranged, Ranged)
	for pass, changed := 1, true; changed && pass <= passes; pass++ {
		if pass == passes {
			w.settleBefore = w.clock + 1
		}
		changed = w.changesOlder(func() {
			w.dot = w.lookup(ranged, gap)
			for i, declared := range node.Pipe.Decl {
				bound := w.dot
				if i < len(node.Pipe.Decl)-1 {
					bound = opaque
				}
				w.bind(declared.Ident[0], term{value: bound}, node.Pipe.IsAssign)
			}
			w.list(node.List)
			w.frame = outer
		})
	}
	w.settleBefore = settleBefore
	w.list(node.ElseList)
	w.frame = outer
}

// changesOlder runs a part of the walk, and reports whether it changed a box or
// a variable that was there before.
func (w *walker) changesOlder(walk func()) bool {
	start, earlier := w.clock, w.oldestChange
	w.oldestChange = math.MaxInt
	walk()
	changed := w.oldestChange <= start
	w.oldestChange = min(w.oldestChange, earlier)
	return changed
}
