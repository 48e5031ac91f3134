package helmfile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// isUnknown reports whether a value is a text with an unknown part.
func isUnknown(value any) bool {
	text, _ := value.(string)
	return strings.Contains(text, deploy.Unknown)
}

func holdsUnknown(value any) (found bool) {
	source.Walk(value, nil, func(_ source.Path, part any) { found = found || isUnknown(part) })
	return found || isUnknown(value)
}

func (r *renderer) pipeline(pipe *parse.PipeNode, dot any) (value any, err error) {
	if pipe == nil {
		return nil, nil
	}
	var piped []any
	for _, command := range pipe.Cmds {
		if value, err = r.command(command.Args, dot, piped); err != nil {
			_, isPlaced := errors.AsType[*failure](err)
			if _, isOver := errors.AsType[templates.LimitError](err); !isPlaced && !isOver {
				err = &failure{r.actionAt(command), err.Error()}
			}
			return nil, err
		}
		piped = []any{value}
	}
	for _, name := range pipe.Decl {
		if pipe.IsAssign {
			r.assign(name.Ident[0], value)
		} else {
			r.variables = append(r.variables, variable{name.Ident[0], value})
		}
	}
	return value, nil
}

func (r *renderer) command(words []parse.Node, dot any, piped []any) (any, error) {
	if name, isCall := words[0].(*parse.IdentifierNode); isCall && (name.Ident == "and" || name.Ident == "or") {
		return r.decide(name.Ident == "or", words[1:], dot, piped)
	}
	var arguments []any
	for i := 1; i < len(words); i++ {
		argument, err := r.command(words[i:i+1], dot, nil)
		if err != nil {
			return nil, err
		}
		arguments = append(arguments, argument)
	}
	arguments = append(arguments, piped...)
	switch word := words[0].(type) {
	case *parse.IdentifierNode:
		return r.call(word, arguments)
	case *parse.PipeNode:
		return r.pipeline(word, dot)
	case *parse.FieldNode:
		return r.fields(dot, word.Ident, arguments)
	case *parse.VariableNode:
		return r.fields(r.lookup(word.Ident[0]).value, word.Ident[1:], arguments)
	case *parse.ChainNode:
		holder, err := r.command([]parse.Node{word.Node}, dot, nil)
		if err != nil {
			return nil, err
		}
		return r.fields(holder, word.Field, arguments)
	case *parse.DotNode:
		return dot, nil
	case *parse.StringNode:
		return word.Text, nil
	case *parse.BoolNode:
		return word.True, nil
	case *parse.NumberNode:
		if word.IsInt && !strings.Contains(word.Text, ".") {
			return int(word.Int64), nil
		}
		return word.Float64, nil
	}
	return nil, nil
}

// decide is "and" or "or", which stop at the first argument that settles them.
func (r *renderer) decide(stopAt bool, words []parse.Node, dot any, piped []any) (value any, err error) {
	for i := range len(words) + len(piped) {
		if i == len(words) {
			value = piped[0]
		} else if value, err = r.command(words[i:i+1], dot, nil); err != nil {
			return nil, err
		}
		if isTrue, _ := template.IsTrue(value); isUnknown(value) {
			return deploy.Unknown, nil
		} else if isTrue == stopAt {
			break
		}
	}
	return value, nil
}

func (r *renderer) fields(holder any, names []string, arguments []any) (_ any, err error) {
	for i, name := range names {
		fields, isMap := holder.(map[string]any)
		switch value, found := fields[name]; {
		case found:
			holder = value
		case isUnknown(holder), r.lenient && (isMap || holder == nil):
			return deploy.Unknown, nil
		case isMap, holder == nil:
			return nil, missingKey(name, names[:i], fields)
		default:
			given := []any{holder}
			if i == len(names)-1 {
				given = append(given, arguments...)
			}
			if holder, err = r.sandbox.Call("."+name, given...); err != nil {
				return nil, err
			}
		}
	}
	return holder, nil
}

func missingKey(name string, above []string, fields map[string]any) error {
	message := fmt.Sprintf("there is no key %q", name)
	if len(above) > 0 {
		message += " in ." + strings.Join(above, ".")
	}
	return errors.New(message + didYouMean(name, slices.Sorted(maps.Keys(fields))))
}

func didYouMean(name string, candidates []string) string {
	if match, found := suggest.Nearest(name, candidates); found {
		return fmt.Sprintf("; did you mean %q?", match.Name)
	}
	return ""
}

// originOf leads to the state value that an action only prints, or else to the action.
func (r *renderer) originOf(action *parse.ActionNode, printed any) source.Origin {
	var names []string
	switch word := action.Pipe.Cmds[0].Args[0].(type) {
	case *parse.FieldNode:
		names = word.Ident
	case *parse.VariableNode:
		names = word.Ident[1:]
	}
	if len(names) > 0 && names[0] == "Environment" {
		names = names[1:]
	}
	if len(names) > 1 && (names[0] == "Values" || names[0] == "StateValues") && !isUnknown(printed) {
		written := r.values.writer(names[1:])
		if written.IsSet() && !source.IsCollection(written.Value) && fmt.Sprint(written.Value) == strings.Trim(fmt.Sprint(printed), "\"'\n") {
			return written.Place()
		}
	}
	return r.actionAt(action)
}
