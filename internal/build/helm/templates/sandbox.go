package templates

import (
	"maps"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/Masterminds/sprig/v3"
)

// A Sandbox runs another tool's templates with Sprig's functions, all within the
// limits of one render. Nothing in it reads the clock, the environment or the
// network. It serves one goroutine.
type Sandbox struct {
	budget budget
	root   *template.Template
}

// A LimitError says which limit stopped a template.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// measured is called on each value before it is printed.
const measured = "_measured"

// NewSandbox returns a sandbox that has further functions, and text/template's options.
func NewSandbox(further template.FuncMap, options ...string) *Sandbox {
	s, functions, sprigs := &Sandbox{}, maps.Clone(library()), sprig.TxtFuncMap()
	for _, name := range []string{"fail", "toJson", "mustToJson", "fromJson"} {
		functions[name] = sprigs[name]
	}
	maps.Copy(functions, further)
	for name, function := range functions {
		functions[name] = s.budget.guard(name, function)
	}
	functions[measured] = func(value any) any { s.budget.measure(value); return value }
	s.root = template.New("").Funcs(functions).Option(options...)
	return s
}

// CheckYAML is for a function that parses YAML. It stops the template before
// aliases are expanded past the limit.
func (s *Sandbox) CheckYAML(text string) { s.budget.checkAliases(text) }

// Parse returns a template for one call of Run. Its tree may be edited until then.
func (s *Sandbox) Parse(text string) (*template.Template, error) {
	own, err := s.root.Clone()
	if err != nil {
		return nil, err
	}
	return own.Parse(text)
}

// Run returns what a template writes. Once it has failed with a LimitError, it always does.
func (s *Sandbox) Run(parsed *template.Template, data any) (output string, err error) {
	for _, defined := range parsed.Templates() {
		meter(defined.Root)
	}
	out, done := meteredWriter{budget: &s.budget}, make(chan struct{})
	// The budget stops a template by ending its goroutine.
	go func() {
		defer close(done)
		if s.budget.exceeded == "" {
			err = parsed.Execute(&out, data)
		}
	}()
	if <-done; s.budget.exceeded != "" {
		return "", LimitError(s.budget.exceeded)
	}
	return out.text.String(), err
}

// meter has every pass through a list write, which counts as a step.
func meter(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		if action, isAction := node.(*parse.ActionNode); isAction && len(action.Pipe.Decl) == 0 {
			call := &parse.CommandNode{NodeType: parse.NodeCommand, Pos: action.Pos, Args: []parse.Node{parse.NewIdentifier(measured).SetPos(action.Pos)}}
			action.Pipe.Cmds = append(action.Pipe.Cmds, call)
		} else if branch := BranchOf(node); branch != nil {
			meter(branch.List)
			meter(branch.ElseList)
		}
	}
	list.Nodes = append([]parse.Node{&parse.TextNode{NodeType: parse.NodeText}}, list.Nodes...)
}

// BranchOf returns the parts of an if, a range or a with, and nil for any other node.
func BranchOf(node parse.Node) *parse.BranchNode {
	switch node := node.(type) {
	case *parse.IfNode:
		return &node.BranchNode
	case *parse.RangeNode:
		return &node.BranchNode
	case *parse.WithNode:
		return &node.BranchNode
	}
	return nil
}

type meteredWriter struct {
	budget *budget
	text   strings.Builder
}

func (w *meteredWriter) Write(bytes []byte) (int, error) {
	w.budget.step(len(bytes))
	return w.text.Write(bytes)
}
