package jsonschema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A document is one JSON text that holds schemas.
type document struct {
	url string
	// via is the reference in the first document that leads to this one.
	via source.Path
}

// A place is a value in a document, with the scope that it is read in.
type place struct {
	doc   *document
	path  source.Path
	value any
	base  *url.URL
	draft Draft
}

// A placeKey identifies a place.
type placeKey struct {
	doc  *document
	path string
}

func (p place) key() placeKey { return placeKey{p.doc, p.path.String()} }

func (p place) child(step any) place {
	p.value, _ = source.Path{step}.Lookup(p.value)
	p.path = p.path.Child(step)
	return p
}

// own returns the path that stands for the place in the first document.
func (p place) own() source.Path {
	if p.doc.via != nil {
		return p.doc.via
	}
	return p.path
}

// name is how a message refers to the place.
func (p place) name() string {
	switch {
	case len(p.path) == 0:
		return "the document"
	case p.path.Key() == "":
		return "an item of " + strconv.Quote(p.path.Parent().Key())
	}
	return strconv.Quote(p.path.Key())
}

// keyword returns a keyword's value, if the place's draft has that keyword.
func (p place) keyword(name string) (any, bool) {
	fields, _ := p.value.(map[string]any)
	value, present := fields[name]
	if !present {
		return nil, false
	}
	if _, known := p.draft.formOf(name); !known {
		return nil, false
	}
	return value, true
}

func (p place) text(name string) string {
	value, _ := p.keyword(name)
	written, _ := value.(string)
	return written
}

// identifier returns the address that a schema gives itself, or nil. Up to
// draft-07, a $ref overrules all that stands beside it.
func (p place) identifier() *url.URL {
	written := cmp.Or(p.text("id"), p.text("$id"))
	if written == "" || p.draft < Draft2019 && p.text("$ref") != "" {
		return nil
	}
	address, _ := p.base.Parse(written) // check reports one that does not parse
	return address
}

// scoped returns the place with the base and draft that its schema declares.
func (p place) scoped() place {
	inner := p
	inner.draft = cmp.Or(draftAt(p.text("$schema")), p.draft)
	address := inner.identifier()
	if address == nil {
		return p
	}
	inner.base = withFragment(address, "")
	return inner
}

func withFragment(address *url.URL, fragment string) *url.URL {
	changed := *address
	changed.Fragment, changed.RawFragment = fragment, ""
	return &changed
}

// enter records the addresses of a schema and returns its scope. The places
// that it records are not yet scoped, like all that node takes.
func (c *compiler) enter(at place) place {
	inner := at.scoped()
	if address := inner.identifier(); address != nil {
		c.register(inner.base, at)
		c.register(address, at)
	}
	for _, keyword := range []string{"$anchor", "$dynamicAnchor"} {
		if name := inner.text(keyword); name != "" {
			c.register(withFragment(inner.base, name), at)
		}
	}
	return inner
}

func (c *compiler) register(address *url.URL, at place) {
	if _, taken := c.addresses[address.String()]; !taken {
		c.addresses[address.String()] = at
	}
}

// addDocument checks a document and returns its root.
func (c *compiler) addDocument(address string, value any, via source.Path) place {
	root := place{doc: &document{address, via}, value: value, base: &url.URL{}, draft: cmp.Or(c.options.Draft, Draft2020)}
	if base, err := url.Parse(address); err == nil {
		root.base = base
	}
	c.register(root.base, root)
	if metaschema := root.text("$schema"); metaschema != "" {
		root.draft = draftAt(metaschema)
		if root.draft == 0 {
			root = c.underMetaschema(root, metaschema)
		}
	}
	c.addresses[root.base.String()] = root
	c.check(root)
	return root
}

// underMetaschema reads a document whose $schema is not a draft's own URL. It
// has the draft of that metaschema; without one, it can only accept everything.
func (c *compiler) underMetaschema(root place, metaschema string) place {
	root.draft = Draft2020
	at := root.child("$schema")
	address, err := url.Parse(metaschema)
	if c.expect(at, err == nil && address.IsAbs(), `the URL of a draft, such as "http://json-schema.org/draft-07/schema#"`) {
		if meta, found := c.document(withFragment(address, ""), at); found {
			root.draft = meta.draft
			return root
		}
	}
	root.value = true
	return root
}

// document returns the schema at an address, loading it if need be.
func (c *compiler) document(address *url.URL, from place) (place, bool) {
	name := address.String()
	if known, found := c.addresses[name]; found {
		return known, true
	}
	written, _ := from.value.(string)
	var content []byte
	found := false
	switch {
	case address.Scheme == "urn" || draftAt(name) != 0:
		return place{}, false // Helm accepts anything for a URN, and has the metaschemas built in
	case address.Scheme == "file" && c.options.Local != nil:
		content, found = c.options.Local(address.Path)
	case strings.HasPrefix(address.Scheme, "http") && c.options.Remote != nil:
		content, found = c.options.Remote(name)
	}
	var value any
	switch {
	case !found && (strings.HasPrefix(address.Scheme, "http") || strings.HasPrefix(written, "file:")):
		c.schema.missing = append(c.schema.missing, Reference{URL: name, Path: from.own()})
	case !found:
		c.fault(from, source.Value, fmt.Sprintf("%s %q names another file, which cannot be loaded from here; copy its definitions into this one", from.name(), written))
	case json.Unmarshal(content, &value) != nil:
		c.fault(from, source.Value, name+" is not JSON")
	default:
		return c.addDocument(name, value, from.own()), true
	}
	return place{}, false
}

// resolve returns the target of the reference at a place. It returns false for
// a target that is missing or at fault, and records which.
func (c *compiler) resolve(from place) (place, bool) {
	written, _ := from.value.(string)
	address, err := from.base.Parse(written)
	if !c.expect(from, err == nil, "a URI reference") {
		return place{}, false
	}
	target, found := c.document(withFragment(address, ""), from)
	if !found || target.value == true {
		return target, found
	}
	if address.Fragment == "" || address.Fragment[0] == '/' {
		target, found = follow(target, address.Fragment)
	} else {
		target, found = c.addresses[withFragment(target.scoped().base, address.Fragment).String()]
	}
	if !found {
		c.fault(from, source.Value, fmt.Sprintf("%s %q points at nothing", from.name(), written))
	}
	return target, found
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// follow walks a JSON pointer through the raw document, whatever the keys mean.
func follow(at place, pointer string) (place, bool) {
	for _, token := range strings.Split(pointer, "/")[1:] {
		var step any = pointerEscapes.Replace(token)
		if index, err := strconv.Atoi(token); err == nil && index >= 0 && TypeOf(at.value) == "array" {
			step = index
		}
		if _, found := (source.Path{step}).Lookup(at.value); !found {
			return at, false
		}
		at = at.scoped().child(step)
	}
	return at, true
}
