package usage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var formatVerb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

// function applies a template function. One that is not known here reads all of
// its arguments in full.
func (w *walker) function(name string, arguments []term) term {
	if plain, isStrict := strings.CutPrefix(name, "must"); isStrict && plain != "" {
		name = strings.ToLower(plain[:1]) + plain[1:]
	}
	values := make([]value, len(arguments))
	for i, argument := range arguments {
		values[i] = argument.value
	}
	if made := w.construct(name, values); made != nil {
		return term{value: made}
	}
	if len(arguments) == 0 {
		return term{value: opaque}
	}
	if name == "include" && len(values) == 2 {
		return w.include(values[0], values[1])
	}
	if result, known := w.logic(name, arguments, values); known {
		return result
	}
	if result := w.access(name, values); result != nil {
		return term{value: result}
	}
	return w.consume(arguments)
}

// consume reads the arguments in full. The result may still be a template, if
// one of them is.
func (w *walker) consume(arguments []term) term {
	result := opaque
	for _, argument := range arguments {
		w.use(argument.value, Consumed)
		if slices.ContainsFunc(argument.strings(), func(text string) bool { return strings.Contains(text, "{{") }) {
			result = value{gap + "{{" + gap}
		}
	}
	return term{value: result}
}

// construct covers the functions that make a map or a list.
func (w *walker) construct(name string, values []value) value {
	b := w.newBox()
	switch name {
	case "dict":
		for i := 0; i+1 < len(values); i += 2 {
			w.use(values[i], Consumed)
			for _, key := range values[i].strings() {
				if strings.Contains(key, gap) {
					b.rest = union(b.rest, values[i+1])
				} else {
					b.fields[key] = union(b.fields[key], values[i+1])
				}
			}
		}
	case "list", "tuple":
		b.rest = union(values...)
	case "concat", "deepCopy":
		b.merged = union(values...)
	case "append", "push", "prepend":
		if len(values) != 2 {
			return nil
		}
		b.merged, b.rest = values[0], values[1]
	default:
		return nil
	}
	return value{b}
}

// logic covers the functions that test values and choose between them.
func (w *walker) logic(name string, arguments []term, values []value) (result term, known bool) {
	first, last := arguments[0], arguments[len(arguments)-1]
	switch name {
	case "and":
		result = term{value: union(values...), ifFalse: first.when(false)}
		for _, argument := range arguments {
			result.ifTrue = allOf(result.ifTrue, argument.when(true))
		}
	case "or", "coalesce":
		result = term{value: union(values...), ifTrue: withFallbacks(first.when(true), union(values[1:]...))}
		for _, argument := range arguments {
			result.ifFalse = allOf(result.ifFalse, argument.when(false))
		}
	case "default":
		result = term{value: union(values...), ifTrue: withFallbacks(last.when(true), union(values[:len(values)-1]...)), ifFalse: last.when(false)}
	case "ternary":
		choices := withChoice(withChoice(nil, first, last.when(true)), arguments[len(arguments)/2], last.when(false))
		result = oneOf(union(values[:len(values)-1]...), choices)
	case "not", "empty":
		result = first.negated()
	case "eq":
		return w.equality(arguments), true
	case "ne":
		return w.equality(arguments).negated(), true
	case "gt":
		result = w.consume(arguments)
		if least, isNumber := last.literal.(float64); isNumber && first.subject() != nil {
			result.ifTrue = []Guard{{Path: first.subject(), Want: Above(least)}}
		}
		return result, true
	case "int", "int64", "float64", "lower", "upper", "toString", "trim":
		result = oneOf(w.consume(arguments).value, first.choices)
		result.converted = cmp.Or(first.converted, first.only())
		return result, true
	case "required":
		w.use(first.value, Consumed)
		w.use(last.value, Required)
		return last, true
	case "kindIs", "kindOf", "typeIs", "typeIsLike", "typeOf":
		form := Inspected
		if len(values) == 2 && slices.Equal(first.value, value{"string"}) {
			form = AskedIfText
		}
		w.use(union(values...), form)
		return term{value: opaque}, true
	default:
		return term{}, false
	}
	for _, tested := range values {
		w.use(tested, Tested)
	}
	return result, true
}

func (w *walker) equality(arguments []term) term {
	result := w.consume(arguments)
	for i, argument := range arguments[:min(2, len(arguments))] {
		other := arguments[min(1-i, len(arguments)-1)]
		if want, isBool := other.literal.(bool); isBool {
			result.ifTrue, result.ifFalse = argument.when(want), argument.when(!want)
		} else if text, isFixed := other.constant(); isFixed && other.literal == nil {
			result.ifTrue, result.ifFalse = argument.equalTo(text)
		}
	}
	return result
}

// access covers the functions that reach into values, change them or run them.
// It returns nil for any other, and for a call that Helm would refuse.
func (w *walker) access(name string, values []value) value {
	first, last, count := values[0], values[len(values)-1], len(values)
	switch {
	case name == "index" || name == "get":
		return w.index(first, values[1:]...)
	case name == "dig" && count >= 3:
		return union(w.index(last, values[:count-2]...), values[count-2])
	case name == "hasKey":
		w.index(first, values[1:]...)
		return opaque
	case name == "pluck":
		b := w.newBox()
		b.rest = w.index(union(values[1:]...), first)
		return value{b}
	case name == "first" || name == "last":
		return w.lookup(first, gap)
	case name == "keys" || name == "len":
		w.use(union(values...), Ranged)
		return opaque
	case name == "omit" || name == "pick" || name == "unset" || name == "rest" || name == "initial" || name == "reverse":
		w.use(union(values[1:]...), Consumed)
		if name == "unset" {
			return first
		}
		return w.construct("deepCopy", values[:1])
	case name == "set" && count == 3:
		w.set(first, values[1], last)
		return first
	case name == "merge" || name == "mergeOverwrite":
		return w.merge(first, union(values[1:]...))
	case name == "toYaml" || name == "toYamlPretty" || name == "toJson" || name == "toPrettyJson" || name == "toRawJson":
		w.use(first, Serialized)
		return opaque
	case name == "tpl" && count == 2:
		w.tpl(first, last)
		return opaque
	case name == "print" || name == "printf":
		w.use(union(values...), Consumed)
		return printed(name, values)
	}
	return nil
}

// printed follows the names that templates put together, such as
// print $.Template.BasePath "/config.yaml".
func printed(name string, values []value) value {
	parts := make([]string, len(values))
	for i, v := range values {
		if parts[i] = gap; len(v.strings()) == 1 {
			parts[i] = v.strings()[0]
		}
	}
	text := strings.Join(parts, "")
	if name == "printf" {
		rest := parts[1:]
		text = formatVerb.ReplaceAllStringFunc(parts[0], func(verb string) string {
			if verb != "%s" && verb != "%v" || len(rest) == 0 {
				rest = nil
				return gap
			}
			part := rest[0]
			rest = rest[1:]
			return part
		})
	}
	// Text that is doubled again and again must not fill the memory.
	const longest = 1 << 12
	if len(text) > longest {
		return value{gap + "{{" + gap}
	}
	return value{text}
}
