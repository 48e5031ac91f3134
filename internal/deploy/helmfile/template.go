package helmfile

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A script is the text of a template.
type script struct {
	text string
	// file and offset place the text. Without a file, all of it lies at origin.
	file   *source.File
	offset int
	origin source.Origin
}

// at returns the place of so many bytes of the text, as far as their first line goes.
func (s script) at(start, length int) source.Origin {
	if s.file == nil {
		return s.origin
	}
	return source.OriginFunc(func(source.Path, source.Part) source.Location {
		from := s.offset + min(start, len(s.text))
		end := min(from+length, s.file.LineSpan(s.file.LineAt(from)).End)
		return source.Location{Span: s.file.Span(from, max(from, end)), Trust: source.Derived}
	})
}

// actionAt returns the place of the action that holds a node.
func (s script) actionAt(node parse.Node) source.Origin {
	inside := min(int(node.Position()), len(s.text))
	start := max(strings.LastIndex(s.text[:inside], "{{"), 0)
	return s.at(start, inside-start+strings.Index(s.text[inside:], "}}")+len("}}"))
}

// A definition is a named template.
type definition struct {
	script
	root *parse.ListNode
}

// A failure is where and why a template stops.
type failure struct {
	at  source.Origin
	why string
}

func (f *failure) Error() string { return f.why }

// A jump is a break or a continue on its way to the loop.
type jump parse.NodeType

func (jump) Error() string { return "a jump outside a loop" }

type variable struct {
	name  string
	value any
}

// A renderer walks a template's tree as text/template does, which cannot compute
// with unknown values. The functions are still called by text/template.
type renderer struct {
	*state
	script
	// dir is what the paths in the template are relative to.
	dir       string
	defined   map[string]definition
	out       *deploy.Draft
	variables []variable
	depth     int
	// lenient is set when a key that is not there may be set by something unknown.
	lenient bool
	gaps    *[]model.Finding
}

// parse returns a script's own tree, and adds those that it defines.
func (r *renderer) parse(text script) (definition, error) {
	trees, isParsed := r.parsed[text.text]
	if !isParsed {
		if strings.Count(text.text, "{{")+strings.Count(text.text, "(") > limits.TemplateActions {
			return definition{}, templates.LimitError(fmt.Sprintf("the template has more than the limit of %d actions", limits.TemplateActions))
		}
		tree := parse.New("")
		tree.Mode, trees = parse.SkipFuncCheck, map[string]*parse.Tree{}
		if _, err := tree.Parse(text.text, "", "", trees); err != nil {
			var line int
			_, _ = fmt.Sscanf(err.Error(), "template: :%d:", &line) // without one, the first line will do
			_, why, _ := strings.Cut(strings.TrimPrefix(err.Error(), "template: "), " ")
			return definition{}, &failure{text.at(source.NewFile("", []byte(text.text)).LineStart(line), len(text.text)), why}
		}
		r.parsed[text.text] = trees
	}
	for name, tree := range trees {
		r.defined[name] = definition{text, tree.Root}
	}
	if trees[""] == nil {
		return definition{script: text}, nil
	}
	return r.defined[""], nil
}

// invoke runs a template with variables of its own.
func (r *renderer) invoke(called definition, dot any, out *deploy.Draft) error {
	if r.depth > limits.Nesting {
		return templates.LimitError(fmt.Sprintf("templates call each other deeper than the limit of %d levels", limits.Nesting))
	}
	inner := *r
	inner.script, inner.out, inner.variables, inner.depth = called.script, out, []variable{{"$", dot}}, r.depth+1
	return inner.walk(called.root, dot)
}

func (r *renderer) walk(list *parse.ListNode, dot any) error {
	r.sandbox.Step(nil)
	for _, node := range nodesOf(list) {
		if err := r.execute(node, dot); err != nil {
			return err
		}
	}
	return nil
}

func nodesOf(list *parse.ListNode) []parse.Node {
	if list == nil {
		return nil
	}
	return list.Nodes
}

func (r *renderer) execute(node parse.Node, dot any) error {
	switch node := node.(type) {
	case *parse.TextNode:
		text, start := string(node.Text), r.offset+int(node.Pos)
		if r.sandbox.Step(text); r.script.file == nil {
			r.out.Put(text, r.origin)
		} else {
			r.out.Copy(text, r.script.file.Span(start, start+len(text)))
		}
	case *parse.ActionNode:
		value, err := r.pipeline(node.Pipe, dot)
		if err != nil || len(node.Pipe.Decl) > 0 {
			return err
		}
		if r.sandbox.Step(value); value == nil {
			value = "<no value>"
		} else if layout := layoutOf(node); layout != anyWord && strings.TrimSpace(fmt.Sprint(value)) == deploy.Unknown {
			r.out.Skip(r.actionAt(node), layout)
			return nil
		}
		r.out.Put(fmt.Sprint(value), r.originOf(node, value))
	case *parse.TemplateNode:
		argument, err := r.pipeline(node.Pipe, dot)
		if called, isDefined := r.defined[node.Name]; err == nil && isDefined {
			return r.invoke(called, argument, r.out)
		} else if err == nil {
			return &failure{r.actionAt(node), fmt.Sprintf("no template is called %q", node.Name)}
		}
		return err
	case *parse.BreakNode, *parse.ContinueNode:
		return jump(node.Type())
	case *parse.IfNode, *parse.WithNode, *parse.RangeNode:
		return r.branch(templates.BranchOf(node), dot)
	}
	return nil
}

func (r *renderer) branch(node *parse.BranchNode, dot any) error {
	defer func(count int) { r.variables = r.variables[:count] }(len(r.variables))
	value, err := r.pipeline(node.Pipe, dot)
	switch isTrue, _ := template.IsTrue(value); {
	case err != nil:
		return err
	case isUnknown(value):
		r.out.Skip(r.actionAt(node), r.skip(node.List), r.skip(node.ElseList))
		return nil
	case !isTrue:
		return r.walk(node.ElseList, dot)
	case node.NodeType == parse.NodeIf:
		return r.walk(node.List, dot)
	case node.NodeType == parse.NodeWith:
		return r.walk(node.List, value)
	}
	return r.loop(node, reflect.ValueOf(value))
}

func (r *renderer) loop(node *parse.BranchNode, over reflect.Value) error {
	count, element := 0, func(i int) (key, value any) { return i, i }
	switch fields, isMap := over.Interface().(map[string]any); {
	case isMap:
		keys := slices.Sorted(maps.Keys(fields))
		count, element = len(keys), func(i int) (key, value any) { return keys[i], fields[keys[i]] }
	case over.Kind() == reflect.Slice:
		count, element = over.Len(), func(i int) (key, value any) { return i, over.Index(i).Interface() }
	case over.CanInt():
		count = int(over.Int())
	default:
		return &failure{r.actionAt(node), "range cannot go through a " + over.Kind().String()}
	}
	outer, names := len(r.variables), node.Pipe.Decl
	for i := range count {
		key, value := element(i)
		r.variables = r.variables[:outer]
		for j, name := range names {
			r.assign(name.Ident[0], []any{key, value}[j+2-len(names)])
		}
		if err := r.walk(node.List, value); err == jump(parse.NodeBreak) { //nolint:errorlint // a jump is never wrapped
			break
		} else if err != nil && err != jump(parse.NodeContinue) { //nolint:errorlint // as above
			return err
		}
	}
	return nil
}

// skip returns the layout of text that may or may not be written, and forgets
// what its actions may change.
func (r *renderer) skip(list *parse.ListNode) string {
	var text strings.Builder
	for _, node := range nodesOf(list) {
		action, isAction := node.(*parse.ActionNode)
		written, isText := node.(*parse.TextNode)
		switch branch := templates.BranchOf(node); {
		case isText:
			text.Write(written.Text)
		case branch != nil:
			text.WriteString(r.skip(branch.List) + r.skip(branch.ElseList))
		case isAction && len(action.Pipe.Decl) > 0:
			if r.lenient = true; action.Pipe.IsAssign { // "set" may have added keys
				r.assign(action.Pipe.Decl[0].Ident[0], deploy.Unknown)
			}
		case isAction:
			text.WriteString(layoutOf(action))
		default:
			text.WriteString(anyWord)
		}
	}
	return text.String()
}

const anyWord = "x"

// layoutOf returns text of the shape that an action writes: lines if it indents, and else a word.
func layoutOf(action *parse.ActionNode) string {
	if words := action.Pipe.Cmds[len(action.Pipe.Cmds)-1].Args; len(words) > 1 {
		width, isNumber := words[1].(*parse.NumberNode)
		if start, indents := map[string]string{"indent": "", "nindent": "\n"}[words[0].String()]; indents && isNumber {
			return start + strings.Repeat(" ", int(min(width.Uint64, limits.Nesting))) + anyWord + "\n"
		}
	}
	return anyWord
}

func (r *renderer) lookup(name string) *variable {
	for i, v := range slices.Backward(r.variables) {
		if v.name == name {
			return &r.variables[i]
		}
	}
	return &variable{value: deploy.Unknown} // it is declared in text that was skipped
}

func (r *renderer) assign(name string, value any) { r.lookup(name).value = value }
