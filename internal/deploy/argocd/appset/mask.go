package appset

import (
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A masker finds what a Go template reads from a row. Each action that computes
// with something unknown becomes a placeholder, so that it neither fails nor
// takes a default that the real value would not.
type masker struct {
	row row
	// chains are the parameters that are read, and printed those that an action only prints.
	chains, printed []source.Path
	masked          bool
}

// mask edits a list. It reports false if something unknown decides which text
// there is. atRoot is false where the dot is no longer the row.
func (m *masker) mask(list *parse.ListNode, atRoot bool) bool {
	if list == nil {
		return true
	}
	for i, node := range list.Nodes {
		if branch := templates.BranchOf(node); branch != nil {
			if m.readsUnknown(branch.Pipe, atRoot) || !m.mask(branch.List, atRoot && node.Type() == parse.NodeIf) || !m.mask(branch.ElseList, atRoot) {
				return false
			}
		}
		action, isAction := node.(*parse.ActionNode)
		if !isAction {
			continue
		}
		unknown, name := m.readsUnknown(action.Pipe, atRoot), "template"
		if chain, isPlain := printedChain(action, atRoot); isPlain {
			name = dotted(chain)[1:]
			if _, isText := m.row.params.Get(chain...).Value.(string); isText || !unknown {
				// The text around a placeholder stays known.
				m.printed, m.masked = append(m.printed, chain), m.masked || unknown
				continue
			}
		}
		if unknown && len(action.Pipe.Decl) > 0 {
			return false
		} else if unknown {
			list.Nodes[i], m.masked = &parse.TextNode{NodeType: parse.NodeText, Text: []byte(placeholder(name))}, true
		}
	}
	return true
}

// printedChain returns the parameter of an action such as {{ .path.basename }}.
func printedChain(action *parse.ActionNode, atRoot bool) (source.Path, bool) {
	if commands := action.Pipe.Cmds; len(action.Pipe.Decl) == 0 && len(commands) == 1 && len(commands[0].Args) == 1 {
		chain, isRead := chainOf(commands[0].Args[0], atRoot)
		return chain, isRead && len(chain) > 0
	}
	return nil, false
}

// chainOf returns the path in the row that a node reads, if it reads the row.
func chainOf(node parse.Node, atRoot bool) (chain source.Path, isRead bool) {
	var names []string
	switch node := node.(type) {
	case *parse.DotNode:
		isRead = atRoot
	case *parse.FieldNode:
		names, isRead = node.Ident, atRoot
	case *parse.VariableNode:
		names, isRead = node.Ident[1:], node.Ident[0] == "$"
	}
	for _, name := range names {
		chain = append(chain, name)
	}
	return chain, isRead
}

func (m *masker) readsUnknown(node parse.Node, atRoot bool) (unknown bool) {
	switch node := node.(type) {
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			unknown = m.commandReadsUnknown(command.Args, atRoot) || unknown
		}
	case *parse.ChainNode:
		return m.readsUnknown(node.Node, atRoot)
	default:
		chain, isRead := chainOf(node, atRoot)
		return isRead && m.isUnknown(chain)
	}
	return unknown
}

// commandReadsUnknown sees through the functions that look up a key, so that
// {{ index . "name" }} does not read the whole row.
func (m *masker) commandReadsUnknown(arguments []parse.Node, atRoot bool) (unknown bool) {
	if name, isCall := arguments[0].(*parse.IdentifierNode); isCall && len(arguments) > 2 {
		holder, key := 1, 2
		if name.Ident == "dig" {
			holder, key = len(arguments)-1, 1
		}
		chain, isRead := chainOf(arguments[holder], atRoot)
		if text, isText := arguments[key].(*parse.StringNode); isText && isRead && slices.Contains([]string{"index", "get", "hasKey", "dig"}, name.Ident) {
			unknown, arguments = m.isUnknown(chain.Child(text.Text)), slices.Concat(arguments[:holder], arguments[holder+1:])
		}
	}
	for _, argument := range arguments {
		unknown = m.readsUnknown(argument, atRoot) || unknown
	}
	return unknown
}

func (m *masker) isUnknown(chain source.Path) bool {
	m.chains = append(m.chains, chain)
	existing := chain.Existing(m.row.params.Value)
	value := m.row.params.Get(existing...).Value
	if len(existing) == len(chain) {
		return isUnknown(value) || m.row.open && len(chain) == 0
	}
	return m.row.open || !source.IsCollection(value) && isUnknown(value)
}

// dotted writes a chain as a Go template does.
func dotted(chain source.Path) string {
	var text strings.Builder
	for _, name := range chain {
		fmt.Fprint(&text, ".", name)
	}
	return text.String()
}
