package templates

import (
	"slices"
	"text/template/parse"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Solver reads the conditions in one chart's templates, and works out the
// switches that open each branch. It only proposes: what it cannot read it takes
// to hold, and a render shows whether the branch is then reached.
type Solver struct {
	Set *Set
	// Values are the whole release's, and Chart leads to this chart's.
	Values map[string]any
	Chart  source.Path
	// Serves reports whether the cluster has an API, and MayServe whether it could.
	Serves, MayServe func(api string) bool

	// entered holds the defines whose branches have been listed. Once is enough.
	entered map[*Site]bool
	found   []Setting
	// steps bounds the reading of the helpers that conditions call.
	steps int
}

// A scope is the variables, and the dot, that a site sees.
type scope struct {
	name  string
	term  term
	outer *scope
}

func (s *scope) with(name string, value term) *scope { return &scope{name, value, s} }

func (s *scope) find(name string) term {
	for ; s != nil; s = s.outer {
		if s.name == name {
			return s.term
		}
	}
	return term{}
}

func scopeOf(argument term) *scope { return new(scope).with(dot, argument).with("$", argument) }

// Settings lists a setting for each branch of a template, and of the helpers that it
// calls, that the values leave out. All of them start from the given one.
func (s *Solver) Settings(program *Program, given Setting) []Setting {
	if s.entered == nil {
		s.entered = map[*Site]bool{}
	}
	if s.found = nil; given.flips() > 0 {
		s.found = append(s.found, given)
	}
	for _, b := range program.bodies {
		if b.name == rootName {
			s.walk(b.site.inner, scopeOf(term{isPath: true}), given)
		}
	}
	return s.found
}

func (s *Solver) walk(sites []*Site, in *scope, setting Setting) {
	for _, site := range sites {
		pipe := pipeOf(site.node)
		if call, isCall := site.node.(*parse.TemplateNode); isCall {
			s.enter(call.Name, s.pipe(pipe, in), setting)
		} else if site.Calls("include") {
			s.enterIncluded(pipe, in, setting)
		}
		if !site.isBlock() {
			in = s.declare(pipe, in)
			continue
		}
		condition := s.pipe(pipe, in)
		s.branch(site.inner, s.inside(site, condition, in), setting, condition, true)
		s.branch(site.otherwise, in, setting, condition, false)
	}
}

func (s *Solver) branch(sites []*Site, in *scope, setting Setting, condition term, want bool) {
	// A branch that fails is there to refuse its switches.
	if len(sites) == 0 || slices.ContainsFunc(sites, func(site *Site) bool { return site.Calls("fail") }) {
		return
	}
	s.steps = 0
	opened, isOpen := s.meet(condition, want, setting)
	if !isOpen {
		return
	}
	if opened.flips() > setting.flips() {
		s.found = append(s.found, opened)
	}
	s.walk(sites, in, opened)
}

// declare adds the variables that an action sets.
func (s *Solver) declare(pipe *parse.PipeNode, in *scope) *scope {
	if pipe == nil || len(pipe.Decl) == 0 {
		return in
	}
	return in.with(pipe.Decl[0].Ident[0], s.pipe(pipe, in))
}

// inside returns the scope of a block's first branch.
func (s *Solver) inside(block *Site, condition term, in *scope) *scope {
	if block.node.Type() == parse.NodeRange {
		condition = term{}
	}
	for _, variable := range block.declares {
		in = in.with(variable, condition)
	}
	if block.node.Type() == parse.NodeIf {
		return in
	}
	return in.with(dot, condition)
}

func (s *Solver) enterIncluded(pipe *parse.PipeNode, in *scope, setting Setting) {
	for _, command := range pipe.Cmds {
		for _, argument := range command.Args {
			if inner, isPipe := argument.(*parse.PipeNode); isPipe {
				s.enterIncluded(inner, in, setting)
			}
		}
		if functionOf(command) != "include" || len(command.Args) != 3 {
			continue
		}
		if name, isText := command.Args[1].(*parse.StringNode); isText && !s.entered[s.Set.bodies[name.Text]] {
			s.enter(name.Text, s.operand(command.Args[2], in), setting)
		}
	}
}

func (s *Solver) enter(name string, argument term, setting Setting) {
	if body := s.Set.bodies[name]; body != nil && !s.entered[body] {
		s.entered[body] = true
		s.walk(body.inner, scopeOf(argument), setting)
	}
}

func pipeOf(node parse.Node) *parse.PipeNode {
	switch node := node.(type) {
	case *parse.ActionNode:
		return node.Pipe
	case *parse.TemplateNode:
		return node.Pipe
	case *parse.IfNode:
		return node.Pipe
	case *parse.WithNode:
		return node.Pipe
	case *parse.RangeNode:
		return node.Pipe
	}
	return nil
}
