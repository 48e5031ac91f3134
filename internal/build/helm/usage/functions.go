package usage

import (
	"cmp"
	"slices"
	"strings"
	"text/template/parse"
)

// function applies a template function. One that is not known here reads all of
// its arguments in full.
func (w *walker) function(node *parse.IdentifierNode, arguments []term) term {
	name := node.Ident
	w.node = node
	if plain, isStrict := strings.CutPrefix(name, "must"); isStrict && plain != "" {
		name = strings.ToLower(plain[:1]) + plain[1:]
	}
	values := make([]value, len(arguments))
	for i, argument := range arguments {
		values[i] = argument.value
		w.spend(1 + len(argument.value))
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
	if result, known := w.access(name, values); known {
		return term{value: result}
	}
	return w.textual(name, arguments, values)
}

// textual covers the functions that make text or read it.
func (w *walker) textual(name string, arguments []term, values []value) term {
	first, last := values[0], values[len(values)-1]
	switch name {
	case "toYaml", "toYamlPretty", "toJson", "toPrettyJson", "toRawJson":
		return term{value: w.encode(first)}
	case "fromYaml", "fromYamlArray", "fromJson", "fromJsonArray":
		return term{value: w.decode(first)}
	case "indent", "nindent":
		return term{value: w.respace(arguments)}
	case "sha1sum", "sha256sum", "sha512sum", "adler32sum":
		// A checksum changes with every key, and gives none of them a meaning.
		_, other := splitEncoded(first)
		return w.consume([]term{{value: other}})
	case "tpl":
		return term{value: w.tpl(first, last)}
	case "print", "printf":
		w.consume(arguments)
		return term{value: w.formatted(name, values)}
	case "fail":
		w.consume(arguments)
		return term{value: nothing}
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
			result = value{pieced}
		}
	}
	return term{value: result}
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
		w.defaulted(last, first)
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
		if name == "trim" {
			result = oneOf(w.respace(arguments), first.choices)
		} else {
			result = oneOf(w.consume(arguments).value, first.choices)
		}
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
		w.use(last.value, form)
		w.consume(arguments[:len(arguments)-1])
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

// defaulted records a value that "default" replaces by true, or by another value.
func (w *walker) defaulted(given, fallback term) {
	text, _ := fallback.constant()
	other := fallback.only()
	if given.only() == nil || text != "true" && other == nil {
		return
	}
	if use := w.record(given.only(), Defaulted, true); use != nil && other != nil {
		use.Fallback = other.path
	}
}
