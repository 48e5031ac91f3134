package templates

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

// The functions that emitted templates call. A chart cannot call them itself,
// because Helm does not define them.
const (
	hookEnter      = "kvalEnter"
	hookLeave      = "kvalLeave"
	hookRound      = "kvalRound"
	hookPrint      = "kvalPrint"
	hookMeasure    = "kvalMeasure"
	hookAliases    = "kvalAliases"
	hookBrackets   = "kvalBrackets"
	hookPrepare    = "kvalPrepare"
	hookHasActions = "kvalHasActions"
	hookFilled     = "kvalFilled"
	hookPruned     = "kvalPruned"
	hookIncluded   = "kvalIncluded"
	hookText       = "kvalText"
	hookAction     = "kvalAction"
	hookCalled     = "kvalCalled"
)

// argumentChecks holds the hook that sees the argument of each of Helm's own
// functions that could use up memory. Helm does not export them for wrapping.
var argumentChecks = map[string]string{
	"toYaml": hookMeasure, "mustToYaml": hookMeasure, "toYamlPretty": hookMeasure,
	"toJson": hookMeasure, "mustToJson": hookMeasure, "toToml": hookMeasure, "mustToToml": hookMeasure,
	"fromYaml": hookAliases, "fromYamlArray": hookAliases, "fromToml": hookBrackets,
}

// counted lists the common functions whose result is a string that has been
// charged to the budget, so that printing it needs no further call.
var counted = []string{"nindent", "indent", "quote", "include", "toYaml", "trimSuffix", "printf"}

type emitter struct {
	bytes.Buffer
	traced   bool
	branches []branch
}

// emit writes a body out again, with the calls that enforce the limits and, if
// traced, those that record every step.
func emit(b *body, traced bool) ([]byte, []branch) {
	e := &emitter{traced: traced}
	if b.name != rootName {
		e.action("define " + strconv.Quote(b.name))
	}
	if parse.IsEmptyTree(b.site.node) {
		// An empty body must stay empty, or it would replace another definition.
		e.WriteString(b.site.node.String())
	} else {
		e.hook("if "+hookEnter, b.site, dot)
		e.list(b.site.inner)
		e.action(hookLeave)
		e.action("end")
	}
	if b.name != rootName {
		e.action("end")
	}
	return bytes.Clone(e.Bytes()), e.branches
}

func (e *emitter) action(text string) { e.WriteString("{{" + text + "}}") }

func (e *emitter) hook(name string, site *Site, arguments ...string) {
	e.action(strings.Join(append([]string{name, strconv.Itoa(site.id)}, arguments...), " "))
}

func (e *emitter) list(sites []*Site) {
	for _, site := range sites {
		if text, isText := site.node.(*parse.TextNode); isText {
			e.text(site, text.Text)
			continue
		}
		if e.traced {
			e.hook(hookAction, site, append([]string{dot}, site.variables...)...)
		}
		e.node(site)
	}
}

func (e *emitter) text(site *Site, text []byte) {
	e.Write(text)
	if bytes.HasSuffix(text, []byte("{")) {
		e.WriteString(` {{- ""}}`) // keeps the brace apart from those that follow
	}
	if e.traced {
		e.hook(hookText, site)
	}
}

func (e *emitter) node(site *Site) {
	switch node := site.node.(type) {
	case *parse.ActionNode:
		e.WriteString("{{")
		e.pipe(node.Pipe)
		last := functionOf(node.Pipe.Cmds[len(node.Pipe.Cmds)-1])
		_, isConstant := constantText(node)
		if len(node.Pipe.Decl) == 0 && (e.traced || !isConstant && !slices.Contains(counted, last)) {
			e.WriteString("|" + hookPrint)
		}
		e.WriteString("}}")
	case *parse.TemplateNode:
		e.WriteString("{{template " + strconv.Quote(node.Name) + " ")
		if node.Pipe != nil {
			e.pipe(node.Pipe)
		}
		e.WriteString("}}")
		if e.traced {
			e.action(hookCalled)
		}
	case *parse.IfNode:
		e.block("if", site, node.Pipe)
	case *parse.WithNode:
		e.block("with", site, node.Pipe)
	case *parse.RangeNode:
		e.block("range", site, node.Pipe)
	default:
		e.WriteString(node.String())
	}
}

func (e *emitter) block(keyword string, site *Site, pipe *parse.PipeNode) {
	e.WriteString("{{" + keyword + " ")
	e.pipe(pipe)
	e.WriteString("}}")
	if keyword == "range" {
		e.hook(hookRound, site)
	}
	at, switches := len(e.branches), switchesOf(site, pipe)
	if len(switches) > 0 {
		e.branches = append(e.branches, branch{start: e.Len(), switches: switches})
	}
	if e.list(site.inner); len(switches) > 0 {
		e.branches[at].end = e.Len()
	}
	if len(site.otherwise) > 0 {
		e.action("else")
		e.list(site.otherwise)
	}
	e.action("end")
}

func (e *emitter) pipe(pipe *parse.PipeNode) {
	for i, variable := range pipe.Decl {
		e.WriteString(variable.Ident[0])
		switch {
		case i < len(pipe.Decl)-1:
			e.WriteString(", ")
		case pipe.IsAssign:
			e.WriteString(" = ")
		default:
			e.WriteString(" := ")
		}
	}
	for i, command := range pipe.Cmds {
		if i > 0 {
			e.WriteByte('|')
		}
		if i > 0 && mayCompareCollections(command) {
			e.WriteString(hookMeasure + "|")
		}
		e.command(command)
	}
}

func (e *emitter) command(command *parse.CommandNode) {
	function := functionOf(command)
	if function == "tpl" && len(command.Args) == 3 {
		e.tpl(command.Args[1], command.Args[2])
		return
	}
	check := argumentChecks[function]
	if check != "" {
		e.WriteString(check)
	} else {
		e.operand(command.Args[0])
	}
	for i, argument := range command.Args[1:] {
		e.WriteByte(' ')
		switch {
		case function == "tpl" && i == 0:
			e.through(hookPrepare, argument)
		case mayCompareCollections(command):
			e.through(hookMeasure, argument)
		default:
			e.operand(argument)
		}
	}
	if check != "" {
		e.WriteString("|" + function)
	}
}

func (e *emitter) through(hook string, argument parse.Node) {
	e.WriteString("(" + hook + " ")
	e.operand(argument)
	e.WriteByte(')')
}

// mayCompareCollections recognises an eq or ne that could be given two maps or
// lists. Its error prints both, without end if one holds itself.
func mayCompareCollections(command *parse.CommandNode) bool {
	if function := functionOf(command); function != "eq" && function != "ne" {
		return false
	}
	return !slices.ContainsFunc(command.Args[1:min(len(command.Args), 3)], func(operand parse.Node) bool {
		kind := operand.Type()
		return kind == parse.NodeString || kind == parse.NodeNumber || kind == parse.NodeBool
	})
}

// tpl calls Helm's function only for text that holds an action, because each
// call copies every template of the chart.
func (e *emitter) tpl(text, scope parse.Node) {
	e.WriteString(hookFilled + " (and (" + hookHasActions + " ")
	e.operand(text)
	e.WriteString(") (tpl (" + hookPrepare + " (" + hookFilled + " nil)) ")
	e.operand(scope)
	e.WriteString("))")
}

func (e *emitter) operand(node parse.Node) {
	switch node := node.(type) {
	case *parse.PipeNode:
		e.WriteByte('(')
		e.pipe(node)
		e.WriteByte(')')
	case *parse.ChainNode:
		e.operand(node.Node)
		e.WriteString("." + strings.Join(node.Field, "."))
	default:
		e.WriteString(node.String())
	}
}
