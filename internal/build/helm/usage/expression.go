package usage

import (
	"cmp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A term is the value of an expression, with what would make it true or false.
type term struct {
	value
	ifTrue, ifFalse []Guard
	// literal is the bool or float64 that the expression spells, if any.
	literal any
	// converted is the value that it is but for its type or letter case, if any.
	converted *ref
	// choices are set for a helper's output and for a variable that is assigned again.
	choices []choice
}

// when returns settings under which the term is as wanted, as far as they are known.
func (t term) when(want bool) []Guard {
	guards := t.ifFalse
	if want {
		guards = t.ifTrue
	}
	if r := t.only(); r != nil && guards == nil && !slices.Contains(r.path, any(Any)) {
		return []Guard{{Path: r.path, Want: want}}
	}
	return guards
}

func (t term) negated() term {
	return term{value: opaque, ifTrue: t.when(false), ifFalse: t.when(true)}
}

// subject returns the path of the value that comparing the term tests, or nil.
func (t term) subject() source.Path {
	if r := cmp.Or(t.converted, t.only()); r != nil && !slices.Contains(r.path, any(Any)) {
		return r.path
	}
	return nil
}

// pipeline evaluates a pipeline and binds the variable that it declares.
func (w *walker) pipeline(pipe *parse.PipeNode) term {
	if pipe == nil {
		return term{value: opaque}
	}
	result := w.commands(pipe)
	for _, declared := range pipe.Decl {
		w.bind(declared.Ident[0], result, pipe.IsAssign)
	}
	return result
}

func (w *walker) commands(pipe *parse.PipeNode) (piped term) {
	for i, command := range pipe.Cmds {
		if key, of := asksForKey(command); i == 0 && of != nil {
			w.index(w.operand(of).value, w.operand(key).value)
			piped = term{value: opaque}
			continue
		}
		arguments := make([]term, 0, len(command.Args)-1+min(i, 1))
		for _, argument := range command.Args[1:] {
			arguments = append(arguments, w.operand(argument))
		}
		if i > 0 {
			arguments = append(arguments, piped)
		}
		piped = w.apply(command.Args[0], arguments)
	}
	return piped
}

// asksForKey matches "has KEY (keys MAP)", which reads one key as "hasKey" does.
func asksForKey(command *parse.CommandNode) (key, of parse.Node) {
	if len(command.Args) != 3 || !calls(command, "has", "mustHas") {
		return nil, nil
	}
	list, isPipe := command.Args[2].(*parse.PipeNode)
	if !isPipe || len(list.Decl) > 0 || len(list.Cmds) != 1 || len(list.Cmds[0].Args) != 2 || !calls(list.Cmds[0], "keys") {
		return nil, nil
	}
	return command.Args[1], list.Cmds[0].Args[1]
}

func calls(command *parse.CommandNode, names ...string) bool {
	function, isFunction := command.Args[0].(*parse.IdentifierNode)
	return isFunction && slices.Contains(names, function.Ident)
}

func (w *walker) apply(head parse.Node, arguments []term) term {
	if function, isFunction := head.(*parse.IdentifierNode); isFunction {
		return w.function(function, arguments)
	}
	result := w.operand(head)
	if len(arguments) > 0 { // a method, as in .Files.Get
		return w.consume(append(arguments, result))
	}
	return result
}

func (w *walker) operand(node parse.Node) term {
	switch node := node.(type) {
	case *parse.DotNode:
		return term{value: w.dot}
	case *parse.BoolNode:
		return term{value: opaque, literal: node.True}
	case *parse.NumberNode:
		if node.IsInt && node.Int64 >= 0 && node.Int64 < maxUnrolled {
			return term{value: value{position(node.Int64)}, literal: node.Float64}
		}
		return term{value: opaque, literal: node.Float64}
	case *parse.StringNode:
		if !w.isText && strings.Contains(node.Text, "{{") {
			w.program.texts[node.Text] = true
		}
		return term{value: value{node.Text}}
	case *parse.FieldNode:
		return w.fields(term{value: w.dot}, node.Ident)
	case *parse.ChainNode:
		return w.fields(w.operand(node.Node), node.Field)
	case *parse.VariableNode:
		if found := w.variable(node.Ident[0]); found != nil {
			return w.fields(found.term, node.Ident[1:])
		}
	case *parse.PipeNode:
		return w.pipeline(node)
	case *parse.IdentifierNode:
		return w.function(node, nil)
	}
	return term{value: opaque}
}

func (w *walker) fields(base term, names []string) term {
	for _, name := range names {
		switch name {
		case "AsMap": // this and the next are the methods of .Values
		case "Table", "PathValue", "YAML":
			base = w.consume([]term{base})
		default:
			base = term{value: w.lookup(base.value, name)}
		}
	}
	return base
}

func (w *walker) variable(name string) *variable {
	w.spend(len(w.variables) / 16)
	for _, candidate := range slices.Backward(w.variables) {
		if candidate.name == name {
			return candidate
		}
	}
	return nil
}

// bind declares a variable or assigns to it. An assignment that may be skipped
// adds to what the variable may be.
func (w *walker) bind(name string, bound term, assign bool) {
	switch existing := w.variable(name); {
	case !assign || existing == nil:
		w.variables = append(w.variables, &variable{name, bound, w.depth})
	case existing.depth == w.depth:
		existing.term = bound
	default:
		choices := withChoice(withChoice(nil, existing.term, nil), bound, w.guards)
		existing.term = oneOf(w.widen(existing.value, bound.value), choices)
	}
}
