package templates

import (
	"runtime"
	"slices"
	"text/template"
	"text/template/parse"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Helm's engine parses every template on every render, and most of that text is
// switched off. So a branch whose switch is off in the values is left out. Its
// condition stays: if it holds after all, the render starts again with all the text.

// A branch is the text that a block guards, as offsets in body.guarded.
type branch struct {
	start, end int
	// switches are values of the chart that must all be on for it to run.
	switches []source.Path
}

// switchesOf lists the values that a condition such as "and .Values.a .Values.b" needs.
func switchesOf(site *Site, pipe *parse.PipeNode) []source.Path {
	if len(pipe.Cmds) != 1 {
		return nil
	}
	operands := pipe.Cmds[0].Args
	if functionOf(pipe.Cmds[0]) == "and" {
		operands = operands[1:]
	} else if len(operands) > 1 {
		return nil
	}
	var switches []source.Path
	for _, operand := range operands {
		chain, isConstant := refOf(operand)
		fromTop := chain.root == "$" || chain.root == dot && site.dot == nil
		if isConstant && fromTop && chain.steps.HasPrefix(source.Path{"Values"}) {
			switches = append(switches, chain.steps[1:])
		}
	}
	return switches
}

// appendPruned adds the guarded text without the branches that the values switch off.
func (own *body) appendPruned(text []byte, values any) []byte {
	isOff := func(path source.Path) bool {
		value, _ := path.Lookup(values)
		isOn, _ := template.IsTrue(value)
		return !isOn
	}
	copied := 0
	for _, b := range own.branches {
		if b.start >= copied && slices.ContainsFunc(b.switches, isOff) {
			text = append(append(text, own.guarded[copied:b.start]...), "{{"+hookPruned+"}}"...)
			copied = b.end
		}
	}
	return append(text, own.guarded[copied:]...)
}

// reachPruned ends a pass that has come to a branch which was left out.
func (p *pass) reachPruned() string {
	p.needsAll = true
	runtime.Goexit()
	return ""
}
