package kustomize

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/explain"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/trace"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// objects converts what kustomize built, and gives each object its tracer.
func (b *Build) objects(resources []*resource.Resource) []*model.Object {
	schemas := map[string]any{}
	for _, s := range b.Steps {
		if s.Manifest != nil && !s.Dropped {
			_, lacking := s.Document()
			maps.Copy(schemas, lacking)
		}
	}
	objects, faults := make([]*model.Object, len(resources)), make([][]outputFault, len(resources))
	for i, built := range resources {
		c := converter{schemas: schemas}
		data, _ := c.convert(built.YNode()).(map[string]any)
		objects[i], faults[i] = &model.Object{Data: data, Origin: b.Root.At().AtMost(source.Enclosing)}, c.faults
	}
	items := ledger.Identify(b.Items, objects)
	for i, it := range items {
		if it != nil {
			it.Built = objects[i]
			objects[i].Origin, objects[i].Partial = trace.Origin(it, b.Record), it.Partial
		}
	}
	for i, object := range objects {
		for _, fault := range faults[i] {
			b.reportIn(b.Root, model.At(object.Origin.Locate(fault.path, fault.part), steps.RuleBuild, fault.message))
		}
	}
	return objects
}

// A converter gives a built object the data that kubectl would read from
// kustomize's output, without printing and parsing it twice on the way.
type converter struct {
	schemas map[string]any
	path    source.Path
	faults  []outputFault
}

// An outputFault is a field that makes kustomize fail as it prints.
type outputFault struct {
	path    source.Path
	part    source.Part
	message string
}

func (c *converter) convert(node *kyaml.Node) any {
	switch node.Kind {
	case kyaml.MappingNode:
		return c.convertMap(node)
	case kyaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = c.below(i, item)
		}
		return items
	}
	value, ok := scalar(node)
	if !ok {
		c.fail(source.Value, "kustomize cannot print %s: it keeps a field's type, and the value put there does not fit", steps.LastKey(c.path))
		return node.Value
	}
	if text, _ := value.(string); strings.HasPrefix(text, steps.SchemaToken) && c.schemas[text] != nil {
		return c.schemas[text]
	}
	return value
}

func (c *converter) convertMap(node *kyaml.Node) map[string]any {
	fields := make(map[string]any, len(node.Content)/2)
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0].Value
		_, repeated := fields[key]
		c.path = append(c.path, key)
		if repeated {
			c.fail(source.Key, explain.RepeatMessage, key)
		} else if tag := pair[0].ShortTag(); tag != kyaml.NodeTagString && len(c.path) > 1 {
			c.fail(source.Key, "kustomize takes only strings as keys; put %s in quotes", key)
		}
		fields[key] = c.convert(pair[1])
		c.path = c.path[:len(c.path)-1]
	}
	return fields
}

func (c *converter) below(index int, node *kyaml.Node) any {
	c.path = append(c.path, index)
	defer func() { c.path = c.path[:len(c.path)-1] }()
	return c.convert(node)
}

func (c *converter) fail(part source.Part, format, name string) {
	c.faults = append(c.faults, outputFault{path: slices.Clone(c.path), part: part, message: fmt.Sprintf(format, name)})
}

// scalar leaves all but the commonest scalars to kustomize's own printer, where
// a tag and a style that came from different files decide the type.
func scalar(node *kyaml.Node) (value any, ok bool) {
	if node.Tag == kyaml.NodeTagString && utf8.ValidString(node.Value) {
		return node.Value, true
	}
	if node.Style == 0 {
		if number, err := strconv.ParseInt(node.Value, 10, 64); node.Tag == kyaml.NodeTagInt && err == nil && strconv.FormatInt(number, 10) == node.Value {
			return number, true
		}
		if node.Tag == kyaml.NodeTagBool && (node.Value == "true" || node.Value == "false") {
			return node.Value == "true", true
		}
	}
	printed, err := kyaml.NewRNode(&kyaml.Node{Kind: kyaml.SequenceNode, Content: []*kyaml.Node{node}}).MarshalJSON()
	var items []any
	if err != nil || kjson.UnmarshalCaseSensitivePreserveInts(printed, &items) != nil || len(items) != 1 {
		return nil, false
	}
	return items[0], true
}
