package templates

import (
	"path"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Most of a chart's helpers, and of a library's, are never called, yet Helm's engine
// would parse them on every render. So a pass is given only the bodies whose names
// stand in a template that runs, in a body that it is given, or in the values. If it
// then asks for another, the render starts again with them all.

var quoted = regexp.MustCompile(`"([^"\s]+)"`)

// reachable returns the bodies that the pass may need.
func (p *pass) reachable() map[*body]bool {
	named, reached := map[string][]*body{}, map[*body]bool{}
	var pending []*body
	p.input.Chart(func(name string, program *Program, _ source.Path) []byte {
		for _, b := range program.bodies {
			key := b.name
			if b.name == rootName {
				key = path.Base(name)
			}
			if named[key] = append(named[key], b); b.name == rootName && p.input.runs(name) && !p.skip(name) && !strings.HasPrefix(key, "_") {
				pending, reached[b] = append(pending, b), true
			}
		}
		return nil
	})
	mention := func(text string) {
		for _, key := range []string{text, path.Base(text)} {
			for _, b := range named[key] {
				pending, reached[b] = append(pending, b), true
			}
			delete(named, key)
		}
	}
	eachText(fieldsOf(p.input.Top["Values"]), func(text string) {
		if strings.Contains(text, "{{") {
			for _, found := range quoted.FindAllStringSubmatch(text, -1) {
				mention(found[1])
			}
		}
	})
	for ; len(pending) > 0; pending = pending[1:] {
		for _, text := range pending[0].mentions {
			mention(text)
		}
	}
	return reached
}

func eachText(value any, visit func(string)) {
	switch value := value.(type) {
	case string:
		visit(value)
	case []any:
		for _, item := range value {
			eachText(item, visit)
		}
	case map[string]any:
		for _, field := range value {
			eachText(field, visit)
		}
	}
}

// text leaves out what the pass cannot need. Parsing is half of a render.
func (p *pass) text(name string, program *Program, values source.Path) []byte {
	var text []byte
	for _, b := range program.bodies {
		switch isLeftOut := p.reached != nil && !p.reached[b]; {
		case isLeftOut && b.name != rootName:
			p.leftOut[b.name] = true
		case isLeftOut && len(program.bodies) == 1:
			p.leftOut[name] = true
		case isLeftOut:
			// The file is there for its defines, and must not pass for an empty one.
			text = append(text, "{{if "+hookIncluded+"}}{{end}}"...)
		case p.recorder != nil:
			text = append(text, b.traced()...)
		case p.prunes:
			text = b.appendPruned(text, source.Get[any](fieldsOf(p.input.Top["Values"]), values...))
		default:
			text = append(text, b.guarded...)
		}
	}
	if text == nil && !p.leftOut[name] && len(program.bodies) < 2 {
		return []byte{}
	}
	return text
}

// asksForLeftOut reports whether the engine failed for want of a body that it was not given.
func (p *pass) asksForLeftOut(err error) bool {
	message := err.Error()
	if !strings.Contains(message, "no template") && !strings.Contains(message, "not defined") {
		return false
	}
	for name := range p.leftOut {
		if strings.Contains(message, strconv.Quote(name)) {
			return true
		}
	}
	return false
}

// reachLeftOut ends a pass that includes a file whose own text was left out. Helm
// also runs each file by itself, which is no such call.
func (p *pass) reachLeftOut() bool {
	if p.depth > 0 {
		p.needsBodies = true
		runtime.Goexit()
	}
	return false
}
