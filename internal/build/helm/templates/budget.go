package templates

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// itemBytes is what one item of a list or map counts for.
const itemBytes = 16

var (
	overBytes   = fmt.Sprintf("rendering builds more than the limit of %d MiB", limits.RenderedBytes>>20)
	overItems   = fmt.Sprintf("the output has more than the limit of %d lines and commas", limits.RenderedItems)
	overSteps   = fmt.Sprintf("rendering takes more than the limit of %d loop rounds and template calls", limits.TemplateSteps)
	overCalls   = fmt.Sprintf("templates call each other deeper than the limit of %d levels", limits.Nesting)
	overNesting = fmt.Sprintf("a value holds itself, or is nested deeper than the limit of %d levels", limits.Nesting)
)

// A budget counts what a render has used. It counts all that is built, kept or
// not, so that the verdict does not hang on the garbage collector.
type budget struct {
	bytes, steps int
	exceeded     string
	// cancelled is set from outside, when the time is up.
	cancelled atomic.Bool
}

// stop ends the render's goroutine. An error or a panic would be caught and
// quoted again by every enclosing call, which can itself use up memory.
func (b *budget) stop(limit string) {
	b.exceeded = limit
	runtime.Goexit()
}

func (b *budget) spend(bytes int) {
	b.afford(float64(bytes))
	b.bytes += bytes
}

// afford stops unless so many more bytes can be built. Estimates are products
// of a template's numbers, which would overflow an int.
func (b *budget) afford(bytes float64) {
	if b.cancelled.Load() {
		runtime.Goexit()
	}
	if float64(b.bytes)+bytes > limits.RenderedBytes {
		b.stop(overBytes)
	}
}

func (b *budget) step(bytes int) {
	if b.steps++; b.steps > limits.TemplateSteps {
		b.stop(overSteps)
	}
	b.spend(bytes)
}

// measure returns about how long a value is when written out in full. Shared
// parts count each time, so a small value can be far too long.
func (b *budget) measure(value any) int { return b.grow(0, value, 0) }

func (b *budget) grow(total int, value any, depth int) int {
	if depth > limits.Nesting {
		b.stop(overNesting)
	}
	total += 2 * (depth + 1)
	switch value := value.(type) {
	case nil, bool, float64, int, int64:
	case string:
		total += len(value) + 2*depth*strings.Count(value, "\n")
	case []byte:
		total += len(value)
	case []any:
		for _, item := range value {
			total = b.grow(total, item, depth+1)
		}
	case map[string]any:
		for key, item := range value {
			total = b.grow(total+len(key), item, depth+1)
		}
	default:
		total = b.growOther(total, reflect.ValueOf(value), depth+1)
	}
	b.afford(float64(total))
	return total
}

func (b *budget) growOther(total int, value reflect.Value, depth int) int {
	if value.Kind() == reflect.Map || value.Kind() == reflect.Slice {
		for _, item := range value.Seq2() {
			total = b.grow(total, item.Interface(), depth)
		}
	}
	return total
}

// hasAnchor reports whether an "&" stands where it could name an anchor, and not
// only inside a word or as "&&".
func hasAnchor(text string) bool {
	for before, after, found := strings.Cut(text, "&"); found; before, after, found = strings.Cut(after, "&") {
		if (before == "" || !isWordByte(before[len(before)-1])) && after != "" && isWordByte(after[0]) {
			return true
		}
	}
	return false
}

func isWordByte(c byte) bool {
	return c == '_' || c == '-' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// checkAliases stops before YAML text is expanded past the limit.
func (b *budget) checkAliases(text string) string {
	b.spend(len(text))
	if !hasAnchor(text) {
		return text
	}
	for _, document := range source.ParseYAML(&source.File{Text: text}) {
		if document.Err != nil && document.Err.OverLimit {
			b.stop(document.Err.Message)
		}
		b.spend(b.measure(document.Data))
	}
	return text
}

// checkBrackets charges for the stack of the TOML parser, which recurses at each
// bracket without a bound. Go cannot recover from a stack that overflows.
func (b *budget) checkBrackets(text string) string {
	const frameBytes = 1 << 10
	b.spend(len(text) + frameBytes*(strings.Count(text, "[")+strings.Count(text, "{")))
	return text
}

// countItems bounds the YAML nodes in the output. Each costs hundreds of bytes to
// parse, however short it is.
func countItems(output map[string]string) (items int) {
	for _, text := range output {
		items += strings.Count(text, "\n") + strings.Count(text, ",")
	}
	return items
}
