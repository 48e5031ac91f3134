package templates

import (
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// maxBlockDepth bounds blocks within blocks. Each "else if" is one level.
const maxBlockDepth = 5 * limits.Nesting

// A Site is one stretch of literal text, one action, or the body of a template.
type Site struct {
	// Span is all of a text, or the first line of an action.
	Span source.Span

	id   int
	node parse.Node
	// inner and otherwise are the two branches of a block.
	inner, otherwise []*Site
	// parent is the block that decides whether the site runs, and dot the one that set its dot.
	parent, dot *Site
	// bytes is the literal text that one pass through a body or loop can write.
	bytes int

	refs      []ref
	variables []string // those that refs start from
	declares  []string
	// changes holds the variables, and the dot, that the action assigns to or whose
	// maps it alters. A block's holds those of all that is in it.
	changes   []string
	functions []string
}

// InFile is false for a site in a string that was given to tpl.
func (s *Site) InFile() bool { return s.Span.File.Path != "" }

// Calls reports whether an action calls any of the functions.
func (s *Site) Calls(functions ...string) bool {
	return slices.ContainsFunc(s.functions, func(name string) bool { return slices.Contains(functions, name) })
}

// Copies reports whether an action prints what it reads unchanged, but for quotes.
func (s *Site) Copies() bool {
	return !slices.ContainsFunc(s.functions, func(name string) bool { return name != "quote" && name != "squote" && name != "default" }) &&
		!slices.ContainsFunc(s.variables, func(name string) bool { return name != "$" })
}

// A ref is a chain of constant steps from dot or from a variable.
type ref struct {
	root  string
	steps source.Path
}

const dot = "."

// A body is a file's own text, or one of its defines.
type body struct {
	name string
	site *Site
	// mentions are the constants in it that may name another body.
	mentions []string
	// guarded and traced are what Helm's engine is given in its place.
	guarded []byte
	traced  func() []byte
	// branches are in the order in which they start.
	branches []branch
}

// A siteReader turns one file's parse trees into sites.
type siteReader struct {
	set     *Set
	file    *source.File
	depth   int
	failure *ParseError
	// mentions are those of the body that is being read.
	mentions []string
}

func (r *siteReader) add(node parse.Node, span source.Span) *Site {
	site := &Site{Span: span, id: len(r.set.sites), node: node}
	r.set.sites = append(r.set.sites, site)
	return site
}

func (r *siteReader) body(name string, root *parse.ListNode) *body {
	r.mentions = nil
	site := r.add(root, r.restOfLine(int(root.Pos), len(r.file.Text)))
	site.inner = r.list(root, site, nil, nil)
	return &body{name: name, site: site, mentions: slices.Clone(slices.Compact(slices.Sorted(slices.Values(r.mentions))))}
}

// list reads the nodes of a branch, and adds their literal text to owner's count.
func (r *siteReader) list(list *parse.ListNode, owner, parent, dot *Site) []*Site {
	if list == nil {
		return nil
	}
	if r.depth++; r.depth > maxBlockDepth {
		message := fmt.Sprintf("blocks are nested deeper than the limit of %d levels", maxBlockDepth)
		r.failure = &ParseError{Span: parent.Span, Message: message, OverLimit: true}
		return nil
	}
	sites := make([]*Site, len(list.Nodes))
	for i, node := range list.Nodes {
		if text, isText := node.(*parse.TextNode); isText {
			sites[i] = r.add(node, r.file.Span(int(text.Pos), int(text.Pos)+len(text.Text)))
			owner.bytes += len(text.Text)
		} else {
			sites[i] = r.action(node, owner, dot)
		}
		sites[i].parent, sites[i].dot = parent, dot
	}
	r.depth--
	return sites
}

func (r *siteReader) action(node parse.Node, owner, dot *Site) *Site {
	site := r.add(node, r.actionSpan(int(node.Position())))
	switch node := node.(type) {
	case *parse.ActionNode:
		r.pipe(site, node.Pipe)
		if text, isConstant := constantText(node); isConstant {
			owner.bytes += len(text)
		}
	case *parse.TemplateNode:
		r.mentions = append(r.mentions, node.Name)
		r.pipe(site, node.Pipe)
	case *parse.IfNode:
		r.pipe(site, node.Pipe)
		site.inner, site.otherwise = r.list(node.List, owner, site, dot), r.list(node.ElseList, owner, site, dot)
	case *parse.WithNode:
		r.pipe(site, node.Pipe)
		site.inner, site.otherwise = r.list(node.List, owner, site, site), r.list(node.ElseList, owner, site, dot)
	case *parse.RangeNode:
		r.pipe(site, node.Pipe)
		site.inner, site.otherwise = r.list(node.List, site, site, site), r.list(node.ElseList, owner, site, dot)
	}
	for _, branch := range [][]*Site{site.inner, site.otherwise} {
		for _, inner := range branch {
			site.change(inner.changes...)
		}
	}
	return site
}

// actionSpan widens the position of an action's first operand to its braces.
func (r *siteReader) actionSpan(at int) source.Span {
	start := max(strings.LastIndex(r.file.Text[:at], "{{"), 0)
	return r.restOfLine(start, at+strings.Index(r.file.Text[at:], "}}")+len("}}"))
}

func (r *siteReader) restOfLine(start, limit int) source.Span {
	line, _, _ := strings.Cut(r.file.Text[start:limit], "\n")
	return r.file.Span(start, start+len(line))
}

// pipe notes what a pipeline reads, calls and declares.
func (r *siteReader) pipe(site *Site, pipe *parse.PipeNode) {
	if pipe == nil {
		return
	}
	for _, command := range pipe.Cmds {
		if lookup, isConstant := commandRef(command); isConstant {
			site.read(lookup)
			continue
		}
		if altering[functionOf(command)] && len(command.Args) > 1 {
			if altered, isConstant := refOf(command.Args[1]); isConstant {
				site.change(altered.root)
			}
		}
		for _, argument := range command.Args {
			r.operand(site, argument)
		}
	}
	for _, variable := range pipe.Decl {
		if site.declares = append(site.declares, variable.Ident[0]); pipe.IsAssign {
			site.change(variable.Ident[0])
		}
	}
}

// altering holds the functions that change the map which is their first argument.
var altering = setOf("set unset merge mustMerge mergeOverwrite mustMergeOverwrite")

func (s *Site) change(roots ...string) {
	for _, root := range roots {
		if !slices.Contains(s.changes, root) {
			s.changes = append(s.changes, root)
		}
	}
}

func (r *siteReader) operand(site *Site, node parse.Node) {
	if chain, isConstant := refOf(node); isConstant {
		site.read(chain)
		return
	}
	switch node := node.(type) {
	case *parse.PipeNode:
		r.pipe(site, node)
	case *parse.ChainNode:
		r.operand(site, node.Node)
	case *parse.StringNode:
		if r.mentions = append(r.mentions, node.Text); strings.Contains(node.Text, "/v") {
			r.set.apis = append(r.set.apis, node.Text)
		}
	case *parse.IdentifierNode:
		site.functions = append(site.functions, node.Ident)
		if !isFunction(node.Ident) && r.failure == nil {
			at := r.file.Span(int(node.Pos), int(node.Pos)+len(node.Ident))
			r.failure = &ParseError{Span: at, Message: unknownFunction(node.Ident)}
		}
	}
}

func (s *Site) read(chain ref) {
	// A variable that the action itself declares does not exist before it runs.
	if slices.Contains(s.declares, chain.root) {
		return
	}
	s.refs = append(s.refs, chain)
	if chain.root != dot && !slices.Contains(s.variables, chain.root) {
		s.variables = append(s.variables, chain.root)
	}
}

// refOf reads .a.b, $x.a, (.a).b and (index .a "b") alike.
func refOf(node parse.Node) (ref, bool) {
	switch node := node.(type) {
	case *parse.DotNode:
		return ref{root: dot}, true
	case *parse.FieldNode:
		return ref{root: dot}.with(node.Ident), true
	case *parse.VariableNode:
		return ref{root: node.Ident[0]}.with(node.Ident[1:]), true
	case *parse.ChainNode:
		inner, isConstant := refOf(node.Node)
		return inner.with(node.Field), isConstant
	case *parse.PipeNode:
		if len(node.Cmds) == 1 && len(node.Decl) == 0 {
			return commandRef(node.Cmds[0])
		}
	}
	return ref{}, false
}

func commandRef(command *parse.CommandNode) (ref, bool) {
	if len(command.Args) == 1 {
		return refOf(command.Args[0])
	}
	if name := functionOf(command); name != "index" && name != "get" {
		return ref{}, false
	}
	var steps source.Path
	for _, argument := range command.Args[2:] {
		switch argument := argument.(type) {
		case *parse.StringNode:
			steps = append(steps, argument.Text)
		case *parse.NumberNode:
			steps = append(steps, int(argument.Int64))
		default:
			return ref{}, false
		}
	}
	chain, isConstant := refOf(command.Args[1])
	return ref{root: chain.root, steps: chain.steps.Child(steps...)}, isConstant
}

func (r ref) with(keys []string) ref {
	r.steps = slices.Grow(slices.Clip(r.steps), len(keys))
	for _, key := range keys {
		r.steps = append(r.steps, key)
	}
	return r
}

// constantText returns what an action such as {{ "{{" }} prints. Dashboards and
// alert rules have thousands of them.
func constantText(action *parse.ActionNode) (string, bool) {
	commands := action.Pipe.Cmds
	text, isText := commands[0].Args[0].(*parse.StringNode)
	if !isText || len(commands) > 1 || len(commands[0].Args) > 1 {
		return "", false
	}
	return text.Text, true
}

// functionOf returns the function that a command calls, or "".
func functionOf(command *parse.CommandNode) string {
	if function, isCall := command.Args[0].(*parse.IdentifierNode); isCall {
		return function.Ident
	}
	return ""
}
