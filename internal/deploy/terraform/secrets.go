package terraform

import (
	"context"
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// secrets are what a root marks as sensitive. Any of its units may come to hold them.
type secrets []secret.Value

// StageName implements model.Stage.
func (secrets) StageName() string { return "conceal" }

// Secrets implements model.SecretHolder.
func (s secrets) Secrets() secret.Known { return secret.Known{Values: s} }

// guard gives a job all the secrets that the root has met.
func (r *root) guard(planned *job.Job) {
	build, known := planned.Build, r.secrets
	if planned.SecretLines = r.secretLines; len(known) > 0 {
		planned.Build = func(ctx context.Context) *model.Unit {
			unit := build(ctx).Copy()
			unit.Stages = append(unit.Stages, known)
			return unit
		}
	}
}

func (r *root) addSecret(value any, at source.Location) {
	if !slices.ContainsFunc(r.secrets, func(known secret.Value) bool { return known.Data == value }) {
		r.secrets = append(r.secrets, secret.Value{Data: value, Origin: at})
	}
}

// concealValue also keeps a string out of messages, wherever else it is used.
func (e expression) concealValue(seen map[reference]bool) {
	e.conceal(seen)
	if text, isText := dataOf(e.value()).(string); isText && text != "" && !isUnknown(text) {
		e.addSecret(text, e.location())
	}
}

// concealVariables keeps out of excerpts the variables that are sensitive, whose values
// are never read, and the variables and locals that are named like a secret.
func (m *module) concealVariables() {
	m.secretLines = append(m.secretLines, m.config.unparsed...)
	for _, name := range slices.Sorted(maps.Keys(m.config.variables)) {
		if m.config.variables[name].in(m).isSensitive() || secret.IsName(name) {
			m.concealVariable(name, map[reference]bool{})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.config.locals)) {
		if local, _ := m.localDefinition(name); secret.IsName(name) {
			local.concealValue(map[reference]bool{})
		}
	}
}

// concealVariable takes in every place that can set a variable.
func (m *module) concealVariable(name string, seen map[reference]bool) {
	if declared, isDeclared := m.config.variables[name]; isDeclared && declared.in(m).has("default") {
		declared.in(m).attribute("default").concealValue(seen)
	}
	if m.caller != nil {
		if m.caller.has(name) {
			m.caller.conceal(m.caller.block.Body.Attributes[name], seen)
			m.caller.attribute(name).concealValue(seen)
		}
		return
	}
	for _, file := range slices.Concat(m.automatic, m.variants) {
		if attribute := file.values[name]; attribute != nil {
			expression{scope: scope{module: m, file: file.file}, node: attribute.Expr}.concealValue(seen)
		}
	}
}

// A reference is a local or a variable of one module.
type reference struct {
	in         *module
	kind, name string
}

// conceal keeps an expression out of excerpts, with the locals and variables that it draws on.
func (e expression) conceal(seen map[reference]bool) {
	whole := e.node.Range()
	if span := e.file.Span(whole.Start.Byte, whole.End.Byte); !slices.Contains(e.secretLines, span) {
		e.secretLines = append(e.secretLines, span)
	}
	for _, traversal := range e.node.Variables() {
		used := reference{e.module, traversal.RootName(), attributeAt(traversal, 1)}
		if seen[used] {
			continue
		}
		seen[used] = true
		if local, defined := e.localDefinition(used.name); defined && used.kind == "local" {
			local.conceal(seen)
		} else if used.kind == "var" {
			e.concealVariable(used.name, seen)
		}
	}
}
