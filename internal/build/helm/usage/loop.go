package usage

import (
	"slices"
	"text/template/parse"
)

// maxUnrolled bounds the items of the lists that a loop is walked for one by one.
const maxUnrolled = 64

// loop walks a "range" until a pass adds nothing to the variables outside it.
func (w *walker) loop(node *parse.RangeNode) {
	outer := w.frame
	ranged := w.commands(node.Pipe).value
	w.use(ranged, Ranged)
	if lists := knownLists(ranged); lists != nil && node.ElseList == nil && !jumps(node.List) {
		w.unroll(node, lists)
		return
	}
	for before := -1; before != w.held() && len(ranged) > 0; {
		before = w.held()
		printed := w.printed
		w.depth++
		w.round(node, w.keys(ranged), w.lookup(ranged, gap))
		w.frame, w.printed = outer, union(printed, w.printed)
	}
	printed := w.printed
	w.depth++
	w.list(node.ElseList)
	w.frame, w.printed = outer, union(printed, w.printed)
}

// held measures all that a round of a loop can pass to the next outside of cells.
func (w *walker) held() int {
	count := len(w.printed)
	for _, v := range w.variables {
		count += len(v.value)
	}
	w.spend(len(w.variables))
	return count
}

func (w *walker) round(node *parse.RangeNode, key, item value) {
	outer := w.frame
	w.dot = item
	for i, declared := range node.Pipe.Decl {
		bound := item
		if i < len(node.Pipe.Decl)-1 {
			bound = key
		}
		w.bind(declared.Ident[0], term{value: bound}, node.Pipe.IsAssign)
	}
	w.list(node.List)
	w.frame = outer
}

// unroll walks a loop once for each item, which keeps track of a path that is
// followed by a list of keys.
func (w *walker) unroll(node *parse.RangeNode, lists []*box) {
	w.spend(len(w.variables) * len(lists))
	before, after := make([]term, len(w.variables)), make([]term, len(w.variables))
	for i, v := range w.variables {
		before[i] = v.term
	}
	printedBefore, printedAfter := w.printed, value(nil)
	for n, list := range lists {
		for i := range list.items {
			w.round(node, opaque, w.read(list, &list.items[i]))
		}
		for i, v := range w.variables {
			if n == 0 {
				after[i] = v.term
			} else if !slices.Equal(after[i].value, v.value) {
				after[i] = term{value: union(after[i].value, v.value)}
			}
			v.term = before[i]
		}
		printedAfter, w.printed = union(printedAfter, w.printed), printedBefore
	}
	for i, v := range w.variables {
		v.term = after[i]
	}
	w.printed = printedAfter
}

// knownLists returns the lists that a value may be, if all have a known length.
func knownLists(v value) (lists []*box) {
	items := 0
	for _, member := range v {
		if text, isText := member.(string); isText && !hasGap(text) {
			continue // no loop can range over it
		}
		list, isBox := member.(*box)
		if !isBox || list.items == nil {
			return nil
		}
		if items += len(list.items); items > maxUnrolled {
			return nil
		}
		lists = append(lists, list)
	}
	return lists
}

// jumps reports whether the body of a loop has a "break" or a "continue".
func jumps(list *parse.ListNode) bool {
	return list != nil && slices.ContainsFunc(list.Nodes, func(node parse.Node) bool {
		switch node := node.(type) {
		case *parse.BreakNode, *parse.ContinueNode:
			return true
		case *parse.IfNode:
			return jumps(node.List) || jumps(node.ElseList)
		case *parse.WithNode:
			return jumps(node.List) || jumps(node.ElseList)
		case *parse.RangeNode:
			return jumps(node.ElseList)
		}
		return false
	})
}
