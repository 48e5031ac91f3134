package jsonschema

import (
	"errors"
	"fmt"
	"regexp/syntax"

	library "github.com/kaptinlin/jsonschema"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
)

// This file counts the work of a validation. A few definitions that each name
// the next twice, or a long pattern on a long text, would otherwise never finish.

const (
	// stepsPerNode is the cost of applying one schema to one value.
	stepsPerNode = 10
	// matchesPerStep is how many times a pattern's instruction meets a byte in one step.
	matchesPerStep = 32
)

var errTooManySteps = errors.New("too many steps")

// meter has a node count its steps. A format check is the only hook that the
// library has into an evaluation.
func (c *compiler) meter(node *library.Schema) {
	fixed := stepsPerNode + len(node.Enum) + len(node.Required) + len(node.DependentRequired) + len(node.DependentSchemas)
	if node.Properties != nil {
		fixed += len(*node.Properties)
	}
	onText, onKeys := 0, 0
	if node.Pattern != nil {
		onText = patternSize(*node.Pattern)
	}
	if node.PatternProperties != nil {
		for pattern := range *node.PatternProperties {
			onKeys += patternSize(pattern)
		}
	}
	name := fmt.Sprint("steps ", fixed, onText, onKeys)
	schema := c.schema
	c.formats.RegisterFormat(name, func(value any) bool {
		schema.spend(fixed + onText + onKeys + matchingSteps(value, onText, onKeys))
		return true
	})
	if node.Format == nil && onText+onKeys == 0 {
		node.Format = &name
		return
	}
	// A format is checked after the patterns, and "allOf" before them.
	hook := new(library.Schema).SetCompiler(c.formats)
	hook.Format = &name
	node.AllOf = append(node.AllOf, hook)
}

func matchingSteps(value any, onText, onKeys int) int {
	switch value := value.(type) {
	case string:
		return len(value) * (1 + onText) / matchesPerStep
	case []any:
		return len(value)
	case map[string]any:
		length := 0
		for key := range value {
			length += len(key)
		}
		return len(value) + length*onKeys/matchesPerStep
	}
	return 0
}

func (s *Schema) spend(steps int) {
	if s.steps += steps; s.steps > limits.SchemaSteps {
		panic(errTooManySteps)
	}
}

// patternSize is about the number of instructions that a pattern compiles to.
func patternSize(pattern string) int {
	var size func(*syntax.Regexp) int
	size = func(part *syntax.Regexp) int {
		total := 1
		if part.Op == syntax.OpLiteral {
			total = len(part.Rune)
		}
		for _, inner := range part.Sub {
			total += size(inner) * max(1, part.Min, part.Max)
		}
		return total
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0 // that is a fault of the schema
	}
	return size(parsed)
}
