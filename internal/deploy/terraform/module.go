package terraform

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A root is a folder that no other calls, with all that its evaluation has met. It is
// evaluated while planning, on one goroutine.
type root struct {
	repo *snapshot.Files
	dir  string
	// automatic are the tfvars files that are always loaded, and variants the others.
	automatic, variants []*tfvars

	problems []model.Finding
	// secretLines are those that feed something sensitive.
	secretLines []source.Span
	secrets     secrets
	// read lists the files that have been read, and replaced those among them that
	// are no manifests in their own right.
	read, replaced map[string]bool
	called         int
	templatesOpen  int
}

func (r *root) report(finding model.Finding) {
	if !slices.ContainsFunc(r.problems, func(f model.Finding) bool { return f.Span == finding.Span && f.Message == finding.Message }) {
		r.problems = append(r.problems, finding)
	}
}

// inputs are one way to set a root's variables.
type inputs struct {
	// variant is the file given to -var-file, if one is.
	variant *tfvars
	// assumes is set when a variable that a run may set otherwise has its default.
	assumes bool
}

// A module is a folder as one call, or as the root, evaluates it.
type module struct {
	*root
	inputs
	config *config
	// caller is the module block, and is nil in the root.
	caller *body

	functions map[string]function.Function
	// evaluated holds the locals and variables, by reference.
	evaluated map[string]cty.Value
	twin      *module
}

func (r *root) newModule(dir string, given inputs, caller *body) *module {
	m := &module{root: r, inputs: given, config: configIn(r.repo, dir), caller: caller, evaluated: map[string]cty.Value{}}
	m.functions = m.newFunctions()
	return m
}

// assuming returns the module as it is with the root's defaults.
func (m *module) assuming() *module {
	if m.assumes {
		return m
	}
	if m.twin == nil {
		m.twin = m.newModule(m.config.dir, inputs{variant: m.variant, assumes: true}, nil)
		if m.caller != nil {
			caller := *m.caller
			caller.module = caller.assuming()
			m.twin.caller = &caller
		}
	}
	return m.twin
}

// visit calls back with each instance of each resource in the module and below it.
func (m *module) visit(deploys func(dir string) bool, each func(body)) {
	for _, name := range m.config.files {
		m.read[name] = true
	}
	for _, problem := range m.config.problems {
		m.report(problem)
	}
	m.concealVariables()
	for _, declared := range m.config.resources {
		declared.in(m).concealSensitive()
		for _, instance := range declared.in(m).instances() {
			each(instance)
		}
	}
	for _, declared := range m.config.calls {
		dir := path.Join(m.config.dir, declared.source())
		if !deploys(dir) || m.isWithin(dir) {
			continue
		}
		for _, call := range declared.in(m).instances() {
			if m.called++; m.called > limits.Includes {
				message := fmt.Sprintf("not followed: modules are called more often than the limit of %d times", limits.Includes)
				m.report(declared.in(m).attribute("source").textField().Finding(model.RuleLimit, message))
				return
			}
			m.newModule(dir, m.inputs, &call).visit(deploys, each)
		}
	}
}

// isWithin reports whether a folder is this module's or a caller's.
func (m *module) isWithin(dir string) bool {
	return m.config.dir == dir || m.caller != nil && m.caller.isWithin(dir)
}

// address is the block's name in Terraform's own output, but for the keys of instances.
func (b body) address() string {
	if b.caller == nil {
		return addressOf(b.block)
	}
	return b.caller.address() + "." + addressOf(b.block)
}

// home is the root's file that leads to the block.
func (b body) home() string {
	if b.caller == nil {
		return b.file.Path
	}
	return b.caller.home()
}

// What path.module starts with, and what path.root is. As placeholders, they make
// any value that holds them unknown.
const (
	modulePath = "${path.module}"
	rootPath   = "${path.root}"
)

// ownPath is path.module. It means the same in any module that it is passed to.
func (m *module) ownPath() string {
	if m.caller == nil {
		return modulePath
	}
	return m.caller.ownPath() + "/" + path.Clean(declaration{block: m.caller.block}.source())
}

// resolve returns the repository path of a file that the module names. Any but an
// anchored one is relative to the root module, which may be in another repository.
func (m *module) resolve(name string) (resolved string, anchored, known bool) {
	rest, anchored := strings.CutPrefix(name, modulePath)
	rest, rooted := strings.CutPrefix(rest, rootPath)
	resolved = path.Join(m.dir, rest)
	return resolved, anchored, model.Placeholder(rest) == "" && (anchored || rooted || !path.IsAbs(rest)) && !strings.HasPrefix(resolved, "../")
}
