package usage

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"text/template/parse"
)

// A call is a template with what it is given. It is walked once, and again
// whenever a cell that it has read grows.
type call struct {
	body
	argument, result cell
	// choices are what it can print, and under which guards.
	choices []choice
	// caller and place are those of the first call.
	caller *call
	place
	// isFile is set when the output goes to Helm, not to another template.
	isFile        bool
	stale, active bool
}

// A callKey tells calls apart. Those with the same single argument, as "." most
// often is, are one call. Any other belongs to the expression that makes it.
type callKey struct {
	tree     *parse.Tree
	argument any
	from     origin
	// A call is walked again when its uses would be recorded differently.
	guessing, isFile bool
}

// include walks each template that a name may mean, and returns the output.
func (w *walker) include(name, argument value) term {
	var printed memberSet
	var choices []choice
	w.use(name, Consumed)
	names, wasGuessing := name.strings(), w.guessing
	for _, name := range names {
		bodies := w.named(name)
		if len(bodies) == 0 {
			printed.add(gap)
			if w.mayBeAbsent(name) {
				w.use(argument, Consumed)
			}
		}
		w.guessing = wasGuessing || len(names) > 1 || len(bodies) > 1 || hasGap(name)
		for _, body := range bodies {
			called := w.call(body, argument, false)
			printed.add(w.watch(&called.result)...)
			choices = called.choices
		}
	}
	w.guessing = wasGuessing
	return oneOf(printed.value, choices)
}

func (w *walker) named(name string) []body {
	if hasGap(name) {
		w.spend(len(w.program.definers))
	}
	return w.program.named(name)
}

// mayBeAbsent reports whether a template that is not defined may be in a chart
// that is not at hand. Behind a switch in a complete chart, it is a leftover. In a
// value, it is most often meant for another program, as Alertmanager's are.
func (w *walker) mayBeAbsent(name string) bool {
	if w.isText {
		return slices.ContainsFunc(w.program.absent, func(chart string) bool { return strings.Contains(name, chart) })
	}
	return len(w.program.absent) > 0 || len(w.guards) == 0
}

func (w *walker) call(body body, argument value, isFile bool) *call {
	key := callKey{tree: body.tree, guessing: w.guessing, isFile: isFile}
	if len(argument) == 1 {
		key.argument = argument[0]
	} else {
		key.from = origin{call: w.running, node: w.node}
	}
	called := w.calls[key]
	if called == nil {
		if called = w.recursion(body.tree); called == nil {
			w.spend(stepsPerUse)
			called = &call{body: body, caller: w.running, place: w.place, isFile: isFile, stale: true}
		}
		w.calls[key] = called
	}
	if w.grow(&called.argument, argument); called.stale && !called.active {
		w.run(called)
	}
	return called
}

// recursion returns the call that stands for all deeper ones of a template that
// has called itself, or nil.
func (w *walker) recursion(tree *parse.Tree) (inner *call) {
	for above := w.running; above != nil; above = above.caller {
		w.spend(1)
		if above.tree == tree && inner != nil {
			return inner
		} else if above.tree == tree {
			inner = above
		}
	}
	return nil
}

func (w *walker) run(c *call) {
	outer, printed, node := w.frame, w.printed, w.node
	var choices []choice
	c.stale, c.active = false, true
	w.frame = frame{place: c.place, running: c, output: &choices, callerGuards: len(c.guards)}
	if c.file != nil { // else it is a text, whose uses are placed at its "tpl"
		w.at = site{file: c.file}
	}
	w.dot, w.printed = w.watch(&c.argument), nothing
	w.bind("$", term{value: w.dot}, false)
	w.list(c.tree.Root)
	w.grow(&c.result, w.printed)
	c.active, c.choices = false, choices
	w.frame, w.printed, w.node = outer, printed, node
}

// settle walks calls again until none has read a cell that has grown since.
func (w *walker) settle() {
	for ; len(w.queue) > 0; w.queue = w.queue[1:] {
		if next := w.queue[0]; next.stale {
			w.run(next)
		}
	}
}

// tpl walks a text that is known now, and keeps the context for the others. An
// encoded value comes out in the same shape.
func (w *walker) tpl(text, context value) value {
	encoded, other := splitEncoded(text)
	result := encoded
	if len(other) > 0 {
		result = union(encoded, opaque)
	}
	if len(encoded) == 0 {
		w.use(other, Consumed)
	} else {
		w.guess(func() { w.use(other, Consumed) })
	}
	for _, known := range text.strings() {
		switch {
		case !hasGap(known):
			w.text(known, context)
		case strings.Contains(known, "{{"):
			w.use(context, Consumed) // a template that is put together from parts
		case w.isText:
			// Every text is tried in the chart's own contexts, so only a new one loses track.
			w.use(slices.DeleteFunc(slices.Clone(context), w.contexts.has), Consumed)
		default:
			w.contexts.add(context...)
			w.firstTpl = cmp.Or(w.firstTpl, w.at)
		}
	}
	return result
}

// text walks a text as "tpl" would run it. One that does not parse, such as an
// alert's annotation with Prometheus' own variables, cannot be run at all.
func (w *walker) text(text string, context value) {
	if !strings.Contains(text, "{{") {
		return
	}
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
	w.guess(func() {
		for _, name := range slices.Sorted(maps.Keys(trees)) {
			w.call(body{tree: trees[name]}, context, true)
		}
	})
}
