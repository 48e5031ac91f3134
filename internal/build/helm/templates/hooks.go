package templates

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// noValue is what text/template prints for nil, and Helm then removes.
const noValue = "<no value>"

func (p *pass) functions() template.FuncMap {
	functions := template.FuncMap{
		hookEnter:      p.enter,
		hookLeave:      p.leave,
		hookRound:      p.round,
		hookPrint:      p.print,
		hookPrepare:    p.prepare,
		hookHasActions: func(text string) bool { p.pending = text; return strings.Contains(text, "{{") },
		hookPruned:     p.reachPruned,
		hookIncluded:   p.reachLeftOut,
		hookFilled:     p.filled,
		"fail":         func(message string) string { p.refuse(Refused, message); return "" },
		"required":     p.required,
		hookBrackets:   p.checkBrackets,
		hookAliases:    p.checkAliases,
		hookMeasure:    func(value any) any { p.spend(p.measure(value)); return value },
	}
	for name, function := range library() {
		if !free[name] {
			functions[name] = p.guard(name, function)
		}
	}
	functions["deepCopy"], functions["mustDeepCopy"] = p.deepCopy, p.deepCopy
	maps.Copy(functions, p.input.Functions)
	if p.recorder == nil {
		return functions
	}
	functions[hookText] = func(id int) string { p.step(0); p.recorder.text(p.set.sites[id]); return "" }
	functions[hookCalled] = func() string { p.spend(p.recorder.called()); return "" }
	functions[hookAction] = func(id int, roots ...any) string {
		p.step(0)
		p.recorder.action(p.reach(id), roots)
		return ""
	}
	return functions
}

func (p *pass) reach(id int) *Site {
	site := p.set.sites[id]
	if site.InFile() {
		p.at.Store(site)
	}
	return site
}

// enter reports whether a template's body is to run.
func (p *pass) enter(id int, dot any) bool {
	if p.depth == 0 {
		// Helm runs each file with its name in the top scope.
		p.template, _ = fieldsOf(fieldsOf(dot)["Template"])["Name"].(string)
		if p.skip(p.template) || !p.input.runs(p.template) {
			return false
		}
		if p.started[p.template] = true; p.input.Scope != nil {
			p.input.Scope(p.template, fieldsOf(dot))
		}
	}
	if p.depth++; p.depth > limits.Nesting {
		p.stop(overCalls)
	}
	caller := p.at.Load()
	p.step(p.reach(id).bytes)
	if p.recorder != nil {
		p.recorder.enter(caller)
	}
	return true
}

func (p *pass) leave() string {
	p.depth--
	if p.recorder != nil {
		p.at.Store(p.recorder.leave(p.template))
	}
	return ""
}

func (p *pass) round(id int) string {
	p.step(p.reach(id).bytes)
	return ""
}

// print passes on what an action prints. As a reflect.Value it stays addressable,
// which decides whether its String method is found.
func (p *pass) print(value reflect.Value) reflect.Value {
	if value.IsValid() {
		p.spend(p.measure(value.Interface()))
	}
	if p.recorder != nil {
		p.recorder.print(printed(value))
	}
	return value
}

func printed(value reflect.Value) string {
	switch value = reflect.Indirect(value); {
	case !value.IsValid():
		return ""
	case value.CanAddr() && value.Addr().Type().Implements(reflect.TypeFor[fmt.Stringer]()):
		value = value.Addr()
	}
	return strings.ReplaceAll(fmt.Sprint(value.Interface()), noValue, "")
}

// prepare gives a string that is passed to tpl the same hooks as a file.
func (p *pass) prepare(text string) (string, error) {
	// If the string fails, every call above it quotes it.
	p.step(len(text) * max(p.depth/2, 1))
	if prepared, known := p.prepared[text]; known {
		return prepared, nil
	}
	sites := len(p.set.sites)
	program, failure := p.set.Parse(&source.File{Text: text, External: true})
	if failure != nil && failure.OverLimit {
		p.stop(failure.Message)
	} else if failure != nil {
		return "", failure
	}
	p.spend((len(p.set.sites) - sites) * int(reflect.TypeFor[Site]().Size()))
	var prepared []byte
	for _, b := range program.bodies {
		if p.recorder != nil {
			prepared = append(prepared, b.traced()...)
		} else {
			prepared = append(prepared, b.guarded...)
		}
	}
	p.prepared[text] = string(prepared)
	return p.prepared[text], nil
}

// filled returns what tpl made, or else the text that was to be given to it.
func (p *pass) filled(made any) string {
	if text, isMade := made.(string); isMade {
		return text
	}
	return strings.ReplaceAll(p.pending, noValue, "")
}

func (p *pass) required(message string, value any) any {
	if text, isText := value.(string); value != nil && (!isText || text != "") {
		return value
	}
	p.refuse(Unset, message)
	return Awaited
}

func (p *pass) refuse(kind FailureKind, message string) {
	p.spend(len(message))
	site := p.at.Load()
	if !slices.ContainsFunc(p.refused, func(f Failure) bool { return f.Template == p.template }) {
		p.refused = append(p.refused, Failure{Kind: kind, Template: p.template, Message: message, Site: site})
	}
	if p.recorder != nil && !slices.ContainsFunc(p.recorder.refusals, func(f Failure) bool { return f.Site == site && f.Template == p.template }) {
		failure := Failure{Kind: kind, Template: p.template, Message: message, Site: site, Action: p.recorder.current()}
		p.recorder.refusals = append(p.recorder.refusals, failure)
	}
}
