package kustomize

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// objects converts what kustomize built, and gives each object its tracer.
func (b *Build) objects(resources []*resource.Resource) []*model.Object {
	schemas := map[string]any{}
	for _, s := range b.steps {
		if s.manifest != nil && !s.dropped {
			maps.Copy(schemas, s.manifest.abridged().schemas)
		}
	}
	objects, faults := make([]*model.Object, len(resources)), make([][]outputFault, len(resources))
	for i, built := range resources {
		c := converter{schemas: schemas}
		data, _ := c.convert(built.YNode()).(map[string]any)
		objects[i], faults[i] = &model.Object{Data: data, Origin: b.root.at().AtMost(source.Enclosing)}, c.faults
	}
	items := identify(b.items, objects)
	for i, it := range items {
		if it != nil {
			it.built = objects[i]
			objects[i].Origin, objects[i].Partial = &tracer{item: it, build: b}, it.partial
		}
	}
	for i, object := range objects {
		for _, fault := range faults[i] {
			b.reportIn(b.root, model.At(object.Origin.Locate(fault.path, fault.part), ruleBuild, fault.message))
		}
	}
	return objects
}

var hashSuffix = regexp.MustCompile(`-[2456789bcdfghkmt]{10}$`)

// identify returns the item that each object was built from, or nil. Names
// decide; the few that the ledger could not follow are paired off in order.
func identify(items []*item, objects []*model.Object) []*item {
	type key struct{ kind, name, namespace string }
	items = slices.DeleteFunc(slices.Clone(items), func(it *item) bool {
		return !slices.Contains([]string{"", "false"}, it.annotation(konfig.IgnoredByKustomizeAnnotation))
	})
	identified, taken := make([]*item, len(objects)), map[*item]bool{}
	for _, blur := range []func(key) key{
		func(k key) key { return k },
		func(k key) key { return key{k.kind, hashSuffix.ReplaceAllString(k.name, ""), k.namespace} },
		func(k key) key { return key{kind: k.kind, name: hashSuffix.ReplaceAllString(k.name, "")} },
		func(k key) key { return key{kind: k.kind} },
		func(key) key { return key{} },
	} {
		waiting := map[key][]*item{}
		for _, it := range items {
			if id := it.id(); !taken[it] {
				k := blur(key{id.Kind, id.Name, id.Namespace})
				waiting[k] = append(waiting[k], it)
			}
		}
		for i, object := range objects {
			if identified[i] != nil {
				continue
			}
			k := blur(key{textAt(object.Data, "kind"), textAt(object.Data, "metadata", "name"), textAt(object.Data, "metadata", "namespace")})
			if len(waiting[k]) > 0 {
				identified[i], taken[waiting[k][0]], waiting[k] = waiting[k][0], true, waiting[k][1:]
			}
		}
	}
	return identified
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
		c.fail(source.Value, "kustomize cannot print %s: it keeps a field's type, and the value put there does not fit", lastKey(c.path))
		return node.Value
	}
	if text, _ := value.(string); strings.HasPrefix(text, schemaToken) && c.schemas[text] != nil {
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
			c.fail(source.Key, repeatMessage, key)
		} else if tag := pair[0].ShortTag(); tag != kyaml.NodeTagString && len(c.path) > 1 {
			c.fail(source.Key, "kustomize takes only strings as keys; put %s in quotes", key)
		}
		fields[key] = c.convert(pair[1])
		c.path = c.path[:len(c.path)-1]
	}
	return fields
}

const repeatMessage = "key %q is written twice in one map, which kustomize refuses"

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
