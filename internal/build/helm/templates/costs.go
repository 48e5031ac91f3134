package templates

import (
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// shallow holds the functions that take maps and lists without going through
// them. All others could write one out, so their arguments are measured first.
var shallow = setOf(`list tuple dict get set unset hasKey pluck keys values pick omit dig default empty coalesce
	all any ternary compact mustCompact typeOf typeIs typeIsLike kindOf kindIs append push mustAppend mustPush
	prepend mustPrepend first mustFirst rest mustRest last mustLast initial mustInitial reverse mustReverse
	slice mustSlice concat chunk mustChunk`)

// free holds the commonest functions that build nothing and keep nothing.
var free = setOf(`default empty coalesce ternary get hasKey kindIs typeIs kindOf typeOf contains hasPrefix hasSuffix
	trunc trim trimSuffix trimPrefix semverCompare`)

// copying holds the functions whose result is as large as their arguments.
var copying = setOf(`toStrings sortAlpha mustFromJson`)

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

// guard wraps a function so that it is charged for its result, and is never
// called with arguments that would make that too large.
func (b *budget) guard(name string, function any) any {
	inner := reflect.ValueOf(function)
	call := inner.Call
	if inner.Type().IsVariadic() {
		call = inner.CallSlice
	}
	return reflect.MakeFunc(inner.Type(), func(arguments []reflect.Value) []reflect.Value {
		given := 0
		for _, argument := range arguments {
			if shallow[name] {
				b.spend(heldBytes(argument))
			} else {
				given += b.measure(argument.Interface())
			}
		}
		b.afford(growth(name, arguments, float64(given)))
		if copying[name] {
			b.spend(itemBytes * given)
		}
		results := call(arguments)
		b.spend(ownBytes(results[0]))
		return results
	}).Interface()
}

// ownBytes is the size of a value without what it refers to.
func ownBytes(value reflect.Value) int {
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	if kind := value.Kind(); kind == reflect.Slice || kind == reflect.Map {
		return itemBytes * value.Len()
	} else if kind == reflect.String {
		return value.Len()
	}
	return 0
}

// heldBytes is the text that a list or map may keep alive by taking an argument.
// Methods such as .Files.Get make text that nothing else charges for.
func heldBytes(argument reflect.Value) int {
	total := 0
	switch argument := argument.Interface().(type) {
	case string:
		total = len(argument)
	case []any:
		for _, item := range argument[:min(len(argument), maxArguments)] {
			total += ownBytes(reflect.ValueOf(item))
		}
	}
	return total
}

// maxArguments is how many of a variadic function's arguments heldBytes looks at.
const maxArguments = 16

var formatWidth = regexp.MustCompile(`%[^a-zA-Z%]*?(\d{3,}|\*)`)

// growth bounds the result of the functions that can multiply their input,
// which has the given size.
func growth(name string, arguments []reflect.Value, given float64) float64 {
	number := func(i int) float64 { return float64(arguments[i].Int()) }
	length := func(i int) float64 { return float64(arguments[i].Len()) }
	count := func(i int, part string) float64 { return float64(strings.Count(arguments[i].String(), part)) }
	switch name {
	case "repeat":
		return number(0) * length(1)
	case "indent", "nindent":
		return given + number(0)*(count(1, "\n")+1)
	case "randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes":
		return number(0)
	case "until":
		return itemBytes * math.Abs(number(0))
	case "untilStep":
		return itemBytes * rounds(number(0), number(1), number(2))
	case "seq":
		return 4 * itemBytes * seqRounds(arguments[0].Interface().([]int))
	case "replace":
		return given + count(2, arguments[0].String())*length(1)
	case "regexReplaceAll", "mustRegexReplaceAll", "regexReplaceAllLiteral", "mustRegexReplaceAllLiteral":
		return replacedBytes(arguments[0].String(), arguments[1].String(), arguments[2].String())
	case "wrapWith":
		return given + length(1)*length(2)/max(number(0), 1)
	case "join":
		return given + length(0)*float64(ownBytes(arguments[1])/itemBytes)
	case "split", "splitList":
		return 4 * itemBytes * count(1, arguments[0].String())
	case "splitn":
		return 4 * itemBytes * count(2, arguments[0].String())
	case "regexSplit", "mustRegexSplit", "regexFindAll", "mustRegexFindAll":
		return itemBytes * length(1)
	case "concat":
		return float64(heldBytes(arguments[0])) * math.Ceil(length(0)/maxArguments)
	case "printf":
		return formattedBytes(arguments[0].String(), given)
	}
	return given
}

// rounds is endless for a step so large that Sprig's counter could wrap around.
func rounds(first, last, step float64) float64 {
	if step == 0 {
		return 0
	}
	if math.Abs(last)+math.Abs(step) >= math.MaxInt64 {
		return math.Inf(1)
	}
	return (last - first) / step
}

func seqRounds(bounds []int) float64 {
	switch len(bounds) {
	case 1:
		return math.Abs(float64(bounds[0]))
	case 2:
		return math.Abs(float64(bounds[1]) - float64(bounds[0]))
	case 3:
		return rounds(float64(bounds[0]), float64(bounds[2]), float64(bounds[1]))
	}
	return 0
}

// replacedBytes looks for matches only when the worst case would be large.
func replacedBytes(pattern, text, replacement string) float64 {
	matches := float64(len(text) + 1)
	if compiled, err := regexp.Compile(pattern); err == nil && matches*float64(len(replacement)) > 1<<20 {
		matches = 0
		compiled.ReplaceAllStringFunc(text, func(string) string { matches++; return "" })
	}
	return float64(len(text)*(1+strings.Count(replacement, "$"))) + matches*float64(len(replacement))
}

// formattedBytes allows for an argument that is used again, as in %[1]s, and
// for padding, which applies to every item of a list.
func formattedBytes(format string, given float64) float64 {
	total := given * float64(1+strings.Count(format, "%["))
	for _, verb := range formatWidth.FindAllStringSubmatch(format, -1) {
		width, err := strconv.ParseFloat(verb[1], 64)
		if err != nil {
			width = 1e6 // the most that fmt takes from an argument
		}
		total += width * math.Ceil(given/itemBytes)
	}
	return total
}
