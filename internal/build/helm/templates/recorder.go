package templates

import (
	"reflect"
	"slices"
	"strings"
	"text/template/parse"
	"unsafe"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// maxInherited bounds what a variable hands on, which grows in a loop.
const maxInherited = 32

// An Action is one evaluation of a {{ }}.
type Action struct {
	Site *Site
	// Guard is the block or call that led to it, or nil at the top of a file.
	Guard *Action
	// Files and Cluster say that it drew on .Files, or on what the cluster holds.
	Files, Cluster bool
	// OutOfScope is the name, such as Values, that it looked for in something other
	// than the top scope.
	OutOfScope string

	reads []Read
	// frames are the templates that it called, or whose text it has from a variable.
	frames []*Frame
}

// A Read is a value that an action drew on. It need not exist.
type Read struct {
	Path source.Path
	// Indirect is set when the action got only something made from the value.
	Indirect bool
}

// Reads lists what the action's own operands drew on.
func (a *Action) Reads() []Read { return a.reads }

// AllReads adds what was printed by the templates that it called.
func (a *Action) AllReads() []Read {
	reads := slices.Clone(a.reads)
	a.eachFrame(map[*Frame]bool{}, func(frame *Frame) {
		for _, piece := range frame.pieces {
			if piece.prints() {
				for _, read := range piece.action.reads {
					reads = append(reads, Read{Path: read.Path, Indirect: true})
				}
			}
		}
	})
	return reads
}

// AsksCluster reports whether the action, or a template whose text it has, drew on
// what the cluster holds. The action may be nil.
func (a *Action) AsksCluster() bool {
	if a == nil {
		return false
	}
	asks := a.Cluster
	a.eachFrame(map[*Frame]bool{}, func(frame *Frame) {
		asks = asks || slices.ContainsFunc(frame.pieces, func(p piece) bool { return p.action != nil && p.action.Cluster })
	})
	return asks
}

// WrongScopeCall returns the call that an OutOfScope action has its dot from, if
// that call hands on the dot of a range or with. The action may be nil.
func (a *Action) WrongScopeCall() *Action {
	if a == nil || a.OutOfScope == "" || a.Site.dot != nil {
		return nil
	}
	for call := a.Guard; call != nil; call = call.Guard {
		if call.Site.isBlock() {
			continue
		}
		passesDot := slices.ContainsFunc(call.Site.refs, func(r ref) bool { return r.root == dot && len(r.steps) == 0 })
		if !passesDot || call.Site.Calls("dict", "list") {
			break
		}
		if call.Site.dot != nil && call.Site.InFile() {
			return call
		}
	}
	return nil
}

// Tested lists what the blocks of the templates that it called depend on.
func (a *Action) Tested() []source.Path {
	var paths []source.Path
	a.eachFrame(map[*Frame]bool{}, func(frame *Frame) {
		for _, piece := range frame.pieces {
			if piece.start < piece.end && piece.guard != nil && piece.guard.Site.isBlock() {
				for _, read := range piece.guard.reads {
					paths = append(paths, read.Path)
				}
			}
		}
	})
	return paths
}

// Conditions lists what those blocks test, whether or not they then wrote anything.
func (a *Action) Conditions() []source.Path {
	var paths []source.Path
	a.eachFrame(map[*Frame]bool{}, func(frame *Frame) {
		for _, piece := range frame.pieces {
			if piece.action != nil && piece.site.isBlock() {
				for _, read := range piece.action.reads {
					paths = append(paths, read.Path)
				}
			}
		}
	})
	return paths
}

func (a *Action) eachFrame(seen map[*Frame]bool, visit func(*Frame)) {
	for _, frame := range a.frames {
		if seen[frame] {
			continue
		}
		seen[frame] = true
		visit(frame)
		for _, piece := range frame.pieces {
			if piece.prints() {
				piece.action.eachFrame(seen, visit)
			}
		}
	}
}

// A recorder follows a traced pass.
type recorder struct {
	// values are as they were before any template ran.
	values map[string]any
	// paths knows each map of the running copy by its address, wherever it is passed.
	paths map[unsafe.Pointer]source.Path

	stack    []*call
	roots    map[string]*Frame
	refusals []Failure
}

// A call is a template that is running.
type call struct {
	frame *Frame
	text  strings.Builder
	// caller is nil for a file. returnTo is the last site in a file before the call.
	caller   *Action
	returnTo *Site
	current  *Action
	// blocks and variables hold the latest action for each.
	blocks    map[*Site]*Action
	variables map[string]*Action
	// hangOnCluster holds the variables, and the dot, that would be changed if the
	// cluster answered otherwise. The block that changes them need not have run.
	hangOnCluster []string
}

func newRecorder(input Input) *recorder {
	return &recorder{values: input.Top["Values"].(common.Values), paths: map[unsafe.Pointer]source.Path{}, roots: map[string]*Frame{}}
}

func address(fields map[string]any) unsafe.Pointer { return reflect.ValueOf(fields).UnsafePointer() }

func (r *recorder) index(value any, path source.Path) {
	switch value := value.(type) {
	case map[string]any:
		r.paths[address(value)] = path
		for key, item := range value {
			if isCollection(item) {
				r.index(item, path.Child(key))
			}
		}
	case []any:
		for i, item := range value {
			if isCollection(item) {
				r.index(item, path.Child(i))
			}
		}
	}
}

func isCollection(value any) bool {
	_, isList := value.([]any)
	return isList || fieldsOf(value) != nil
}

func fieldsOf(value any) map[string]any {
	if fields, isValues := value.(common.Values); isValues {
		return fields
	}
	fields, _ := value.(map[string]any)
	return fields
}

func (r *recorder) top() *call { return r.stack[len(r.stack)-1] }

// current returns the action that is running, or nil.
func (r *recorder) current() *Action {
	if r == nil || len(r.stack) == 0 {
		return nil
	}
	return r.top().current
}

func (r *recorder) enter(returnTo *Site) {
	caller := r.current()
	r.stack = append(r.stack, &call{
		frame: &Frame{}, caller: caller, returnTo: returnTo,
		blocks: map[*Site]*Action{}, variables: map[string]*Action{"$": caller},
	})
}

func (r *recorder) leave(template string) (returnTo *Site) {
	ended := r.top()
	r.stack = r.stack[:len(r.stack)-1]
	ended.frame.text = ended.text.String()
	if ended.caller == nil {
		r.roots[template] = ended.frame
	} else {
		ended.caller.frames = append(ended.caller.frames, ended.frame)
	}
	return ended.returnTo
}

// block returns the latest run of a block, or for none the call of this template.
func (c *call) block(site *Site) *Action {
	if site == nil {
		return c.caller
	}
	return c.blocks[site]
}

func (c *call) write(site *Site, action *Action, text string) {
	start := c.text.Len()
	c.text.WriteString(text)
	c.frame.pieces = append(c.frame.pieces, piece{start: start, end: c.text.Len(), site: site, action: action, guard: c.block(site.parent)})
}

func (r *recorder) text(site *Site) {
	r.top().write(site, nil, strings.ReplaceAll(site.Span.Text(), noValue, ""))
}

func (r *recorder) print(text string) { r.top().write(r.current().Site, r.current(), text) }

// called adds what a {{ template }} wrote, and returns its length.
func (r *recorder) called() int {
	text := ""
	if frames := r.current().frames; len(frames) > 0 {
		text = frames[len(frames)-1].text
	}
	r.print(text)
	return len(text)
}

// action starts an action. roots holds dot, then the site's variables.
func (r *recorder) action(site *Site, roots []any) {
	c := r.top()
	action := &Action{Site: site, Guard: c.block(site.parent), Cluster: site.Calls("lookup")}
	for _, chain := range site.refs {
		maker := c.variables[chain.root]
		if chain.root == dot {
			maker = c.block(site.dot)
		}
		r.follow(action, chain.steps, roots[slices.Index(site.variables, chain.root)+1], maker)
		action.Cluster = action.Cluster || slices.Contains(c.hangOnCluster, chain.root)
	}
	for _, variable := range site.declares {
		if c.variables[variable] = action; !slices.Contains(site.changes, variable) {
			c.hangOnCluster = slices.DeleteFunc(c.hangOnCluster, func(other string) bool { return other == variable })
		}
	}
	if action.Cluster || site.isBlock() && len(site.changes) > 0 && action.AsksCluster() {
		for _, root := range slices.Concat(site.changes, site.declares) {
			if !slices.Contains(c.hangOnCluster, root) {
				c.hangOnCluster = append(c.hangOnCluster, root)
			}
		}
	}
	c.current = action
	if site.isBlock() {
		c.blocks[site] = action
		c.write(site, action, "")
	}
}

func (s *Site) isBlock() bool {
	kind := s.node.Type()
	return kind == parse.NodeIf || kind == parse.NodeWith || kind == parse.NodeRange
}
