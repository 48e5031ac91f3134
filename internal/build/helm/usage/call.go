package usage

import (
	"maps"
	"slices"
	"strings"
	"text/template/parse"
)

// maxRecursion bounds how often a template is followed into itself.
const maxRecursion = 3

// A call is a template with what it is given.
type call struct {
	tree     *parse.Tree
	argument string
	// A call is walked again when its uses would be recorded differently.
	guessing bool
}

// include walks each template that a name may mean, and returns the output.
func (w *walker) include(name, argument value) term {
	var output []choice
	w.use(name, Consumed)
	names, wasGuessing := name.strings(), w.guessing
	for _, name := range names {
		bodies := w.program.named(name)
		if len(bodies) == 0 {
			w.use(argument, Consumed) // it may be in a library chart that is not at hand
		}
		w.guessing = wasGuessing || len(names) > 1 || len(bodies) > 1 || strings.Contains(name, gap)
		for _, body := range bodies {
			output = w.call(body, argument)
		}
	}
	w.guessing = wasGuessing
	return oneOf(opaque, output)
}

func (w *walker) call(body body, argument value) (output []choice) {
	this := call{body.tree, argument.fingerprint(), w.guessing}
	if w.finished[this] || slices.Contains(w.active, this) {
		return w.outputs[this]
	}
	depth := 0
	for _, active := range w.active {
		if active.tree == body.tree {
			depth++
		}
	}
	if depth >= maxRecursion {
		w.use(argument, Consumed)
		return nil
	}
	outer := w.frame
	w.active = append(w.active, this)
	w.finished[this] = !w.changesOlder(func() {
		w.at, w.dot, w.variables = site{file: body.file}, argument, nil
		w.output, w.callerGuards = &output, len(w.guards)
		w.bind("$", term{value: argument}, false)
		w.list(body.tree.Root)
	})
	w.active, w.frame = w.active[:len(w.active)-1], outer
	w.outputs[this] = output
	return output
}

// tpl walks a text that is known now, and keeps the context for the others.
func (w *walker) tpl(text, context value) {
	w.use(text, Consumed)
	for _, known := range text.strings() {
		if !strings.Contains(known, gap) {
			w.text(known, context)
			continue
		}
		if strings.Contains(known, "{{") {
			w.use(context, Consumed) // a template that is put together from parts
		}
		if w.frozen {
			w.nestedContext(context)
		}
		w.contexts = union(w.contexts, context)
	}
}

// nestedContext handles a value that runs another value. Every text is already
// tried in the chart's own contexts, so only a new one loses track.
func (w *walker) nestedContext(context value) {
	for _, member := range context {
		if b, isBox := member.(*box); !isBox || b.born > 0 {
			w.use(value{member}, Consumed)
		}
	}
}

// text walks a text as "tpl" would run it. One that does not parse, such as an
// alert's annotation with Prometheus' own variables, cannot be run at all.
func (w *walker) text(text string, context value) {
	trees, parsed := w.texts[text]
	if !parsed {
		var err error
		// It may yet be one piece of a template that is joined before it is run.
		if trees, err = parseText("tpl", text); err != nil && strings.Contains(text, ".Values") {
			w.use(context, Consumed)
			return
		}
		w.texts[text] = trees
	}
	wasGuessing := w.guessing
	w.guessing = true
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		w.call(body{tree: trees[name]}, context)
	}
	w.guessing = wasGuessing
}
