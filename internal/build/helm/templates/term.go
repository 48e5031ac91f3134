package templates

import (
	"fmt"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// maxSolverSteps bounds the work on one condition. Past it, the rest is taken to hold.
const maxSolverSteps = 500

// A term is what the solver knows of an operand. The zero term is not known.
type term struct {
	// path leads from the top scope.
	path   source.Path
	isPath bool
	// constant is a string or a boolean.
	constant any
	// function is what makes the term of its operands. For dict they are keys and values.
	function string
	operands []term
}

func (s *Solver) pipe(pipe *parse.PipeNode, in *scope) (result term) {
	if pipe == nil {
		return term{}
	}
	for i, command := range pipe.Cmds {
		if chain, isConstant := commandRef(command); isConstant && i == 0 {
			result = in.find(chain.root).child(chain.steps)
			continue
		} else if len(command.Args) == 1 && functionOf(command) == "" {
			result = s.operand(command.Args[0], in)
			continue
		}
		call := term{function: functionOf(command)}
		if method, _ := refOf(command.Args[0]); method.steps.Key() == "Has" && method.steps.Parent().Key() == "APIVersions" {
			call.function = hasAPI
		}
		for _, argument := range command.Args[1:] {
			call.operands = append(call.operands, s.operand(argument, in))
		}
		if i > 0 {
			call.operands = append(call.operands, result)
		}
		result = call
	}
	return result
}

// hasAPI stands for the method of .Capabilities. No function can have the name.
const hasAPI = "APIVersions.Has"

func (s *Solver) operand(node parse.Node, in *scope) term {
	if chain, isConstant := refOf(node); isConstant {
		return in.find(chain.root).child(chain.steps)
	}
	switch node := node.(type) {
	case *parse.PipeNode:
		return s.pipe(node, in)
	case *parse.StringNode:
		return term{constant: node.Text}
	case *parse.BoolNode:
		return term{constant: node.True}
	}
	return term{}
}

func (t term) child(steps source.Path) term {
	switch {
	case len(steps) == 0:
		return t
	case t.isPath:
		return term{path: t.path.Child(steps...), isPath: true}
	case t.function == "dict":
		for i := 0; i+1 < len(t.operands); i += 2 {
			if t.operands[i].constant == steps[0] {
				return t.operands[i+1].child(steps[1:])
			}
		}
	}
	return term{}
}

// meet adds to a setting what makes a term true, or false.
func (s *Solver) meet(t term, want bool, setting Setting) (Setting, bool) {
	if s.steps++; s.steps > maxSolverSteps {
		return setting, true
	}
	if path, isValue := s.valuePath(t); isValue {
		return s.meetValue(path, want, setting)
	} else if t.constant != nil {
		return setting, isTrue(t.constant) == want
	} else if len(t.operands) == 0 {
		return setting, true
	}
	switch t.function {
	case "not", "empty":
		return s.meet(t.operands[0], !want, setting)
	case "and", "or", "coalesce", "default":
		if (t.function == "and") == want {
			return s.meetAll(t.operands, want, setting)
		}
		return s.meetAny(t.operands, want, setting)
	case "eq", "ne":
		return s.meetEqual(t.operands, (t.function == "eq") == want, setting)
	case "trim":
		return s.meet(t.operands[0], want, setting)
	case "include":
		if name, _ := t.operands[0].constant.(string); s.Set.bodies[name] != nil && len(t.operands) == 2 {
			return s.meetOutput(s.Set.bodies[name].inner, scopeOf(t.operands[1]), want, setting)
		}
	case hasAPI:
		if api, isText := t.operands[0].constant.(string); isText && (s.Serves(api) || !s.MayServe(api)) {
			return setting, s.Serves(api) == want
		} else if isText {
			return setting.Join(Setting{{API: api, Value: want, IsFlipped: want}})
		}
	}
	return setting, true
}

func isTrue(value any) bool {
	truth, _ := template.IsTrue(value)
	return truth
}

// valuePath returns the release's value that a term stands for.
func (s *Solver) valuePath(t term) (source.Path, bool) {
	if !t.isPath || len(t.path) < 2 || t.path[0] != "Values" {
		return nil, false
	} else if t.path[1] == "global" && source.Get[any](s.Values, t.path[1:]...) != nil {
		return t.path[1:], true // the parent's wins
	}
	return s.Chart.Child(t.path[1:]...), true
}

// meetValue flips a boolean. Any other value is the installer's to choose.
func (s *Solver) meetValue(path source.Path, want bool, setting Setting) (Setting, bool) {
	value, _ := path.Lookup(s.Values)
	_, isSwitch := value.(bool)
	if value == nil && path.Key() == "enabled" {
		isSwitch = source.Get[map[string]any](s.Values, path.Parent()...) != nil
	}
	if !isSwitch {
		return setting, isTrue(value) == want
	}
	return setting.Join(Setting{{Path: path, Value: want, IsFlipped: isTrue(value) != want}})
}

func (s *Solver) meetAll(terms []term, want bool, setting Setting) (_ Setting, isMet bool) {
	for _, t := range terms {
		if setting, isMet = s.meet(t, want, setting); !isMet {
			return nil, false
		}
	}
	return setting, true
}

// meetAny takes the first term that needs the fewest switches.
func (s *Solver) meetAny(terms []term, want bool, setting Setting) (best Setting, isMet bool) {
	for _, t := range terms {
		if met, holds := s.meet(t, want, setting); holds && (!isMet || met.flips() < best.flips()) {
			best, isMet = met, true
		}
	}
	return best, isMet
}

// meetEqual reads a comparison with constants.
func (s *Solver) meetEqual(operands []term, want bool, setting Setting) (Setting, bool) {
	at := slices.IndexFunc(operands, func(t term) bool { return t.constant == nil })
	if at < 0 || at > 1 || len(operands) < 2 || operands[1-at].constant == nil {
		return setting, true
	}
	subject, constant := operands[at], operands[1-at].constant
	if slices.Contains([]string{"toString", "lower"}, subject.function) && len(subject.operands) == 1 {
		subject = subject.operands[0]
	}
	path, isValue := s.valuePath(subject)
	current, isText := source.Get[any](s.Values, path...).(string)
	switch word := fmt.Sprint(constant); {
	case isValue && isText && want:
		return setting.Join(Setting{{Path: path, Value: word, IsFlipped: current != word}})
	case isValue && isText && current != word:
		if slices.ContainsFunc(setting, func(one Switch) bool { return slices.Equal(one.Path, path) && one.Value == word }) {
			return nil, false
		}
	case isValue && isText:
		// No other word is known, unless the way here has chosen one.
		return setting, slices.ContainsFunc(setting, func(one Switch) bool { return slices.Equal(one.Path, path) && one.Value != word })
	case word == "true", word == "false" && isValue:
		return s.meet(subject, want == (word == "true"), setting)
	}
	return setting, true
}

// meetOutput makes a helper write something, or nothing.
func (s *Solver) meetOutput(sites []*Site, in *scope, want bool, setting Setting) (Setting, bool) {
	for _, site := range sites {
		pipe := pipeOf(site.node)
		var met Setting
		var isMet bool
		switch {
		case site.isBlock():
			met, isMet = s.meetBlockOutput(site, in, want, setting)
		case site.node.Type() == parse.NodeText && strings.TrimSpace(site.Span.Text()) != "":
			return setting, want
		case pipe == nil || len(pipe.Decl) > 0:
			in = s.declare(pipe, in)
			continue
		default:
			met, isMet = s.meet(s.pipe(pipe, in), want, setting)
		}
		if isMet == want {
			return met, isMet
		} else if isMet {
			setting = met
		}
	}
	return setting, !want
}

func (s *Solver) meetBlockOutput(block *Site, in *scope, want bool, setting Setting) (best Setting, isMet bool) {
	condition := s.pipe(pipeOf(block.node), in)
	try := func(sites []*Site, in *scope, isTaken bool) {
		met, holds := s.meet(condition, isTaken, setting)
		if holds {
			met, holds = s.meetOutput(sites, in, want, met)
		}
		if holds && (!isMet || met.flips() < best.flips()) {
			best, isMet = met, true
		}
	}
	try(block.inner, s.inside(block, condition, in), true)
	try(block.otherwise, in, false)
	return best, isMet
}
