package results

import (
	"crypto/sha256"

	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A Graph is a memo without its values: what each result read, and which others it used.
// It ends at the inventory, and holds only while that says the same.
type Graph struct {
	Inventory Digest
	// Searches holds, by word, the digest of the files that contain it.
	Searches map[string]Digest
	Seen     []Observation
	Nodes    []Node
}

// An Observation is a question with its answer.
type Observation struct {
	Question
	Answer Digest
}

// A Node is one result, or a set of them.
type Node struct {
	// Reads are indexes of Seen, and Uses of Nodes.
	Reads, Uses []int
	Label       string
}

// Stale reports, for each node, whether anything that it depends on has changed.
// It returns nil if the graph as a whole no longer holds.
func (g *Graph) Stale(now *Writer) []bool {
	if g.Inventory != now.graph.Inventory {
		return nil
	}
	for word, found := range g.Searches {
		if now.search(word) != found {
			return nil
		}
	}
	changed := make([]bool, len(g.Seen))
	for i, seen := range g.Seen {
		changed[i] = now.witness.ask(seen.Question) != seen.Answer
	}
	stale, users := make([]bool, len(g.Nodes)), make([][]int, len(g.Nodes))
	var pending []int
	for i, node := range g.Nodes {
		for _, used := range node.Uses {
			users[used] = append(users[used], i)
		}
		for _, read := range node.Reads {
			if changed[read] {
				pending = append(pending, i)
			}
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; !stale[next] {
			stale[next], pending = true, append(pending, users[next]...)
		}
	}
	return stale
}

// Walk visits some nodes and all that they use. visit may return further ones to start from.
func (g *Graph) Walk(from []int, visit func(Node) (further []int)) {
	visited := map[int]bool{}
	for pending := append([]int(nil), from...); len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; !visited[next] {
			visited[next] = true
			pending = append(append(pending, g.Nodes[next].Uses...), visit(g.Nodes[next])...)
		}
	}
}

// A Writer makes a run's graph from its memo, and from what still holds of an earlier graph.
type Writer struct {
	// Labels are given to the nodes of some results. Set them before the first Add.
	Labels map[snapshot.Result]string

	files   *snapshot.Files
	witness *Witness
	graph   Graph
	seen    map[Question]int
	added   map[snapshot.Result]int
	carried map[*Node]int
}

// NewWriter takes files that have been discovered, and that read through the witness.
func NewWriter(files *snapshot.Files, witness *Witness) *Writer {
	return &Writer{
		files: files, witness: witness, seen: map[Question]int{}, added: map[snapshot.Result]int{}, carried: map[*Node]int{},
		graph: Graph{Inventory: sha256.Sum256([]byte(inventory.Summary(files))), Searches: map[string]Digest{}},
	}
}

// Graph returns what has been written.
func (w *Writer) Graph() *Graph { return &w.graph }

func (w *Writer) search(word string) Digest {
	w.graph.Searches[word] = Sum(inventory.Containing(w.files, word))
	return w.graph.Searches[word]
}

func (w *Writer) reserve() int {
	w.graph.Nodes = append(w.graph.Nodes, Node{})
	return len(w.graph.Nodes) - 1
}

// Add writes a node that stands for some results, and for the text of some files.
func (w *Writer) Add(uses []snapshot.Result, texts []string) int {
	return w.fill(w.reserve(), "", snapshot.Reads{Content: texts}, uses)
}

func (w *Writer) fill(index int, label string, reads snapshot.Reads, uses []snapshot.Result) int {
	// A read that reached no file system was answered from the list of files.
	node := Node{Label: label}
	node.Reads = w.observe(node.Reads, reads.Content, open, readLink, stat, lstat)
	node.Reads = w.observe(node.Reads, reads.Presence, stat, lstat)
	node.Reads = w.observe(node.Reads, reads.Listing, readDir)
	for _, used := range uses {
		if used.IsZero() || inventory.IsSummarised(w.files, used.Key()) {
			continue
		}
		if word, isSearch := inventory.Searched(used.Key()); isSearch {
			if _, has := w.graph.Searches[word]; !has {
				w.search(word)
			}
			continue
		}
		if _, has := w.added[used]; !has {
			w.added[used] = w.reserve()
			itsReads, itsUses := used.Dependencies()
			w.fill(w.added[used], w.Labels[used], itsReads, itsUses)
		}
		node.Uses = append(node.Uses, w.added[used])
	}
	w.graph.Nodes[index] = node
	return index
}

func (w *Writer) observe(reads []int, names []string, calls ...Call) []int {
	for _, name := range names {
		for _, call := range calls {
			if answer, asked := w.witness.seen(Question{call, name}); asked {
				reads = append(reads, w.index(Observation{Question{call, name}, answer}))
			}
		}
	}
	return reads
}

func (w *Writer) index(seen Observation) int {
	if _, has := w.seen[seen.Question]; !has {
		w.seen[seen.Question], w.graph.Seen = len(w.graph.Seen), append(w.graph.Seen, seen)
	}
	return w.seen[seen.Question]
}

// Carry copies a node that is not stale from an earlier graph.
func (w *Writer) Carry(from *Graph, index int) int {
	old := &from.Nodes[index]
	if _, has := w.carried[old]; has {
		return w.carried[old]
	}
	w.carried[old] = w.reserve()
	node := Node{Label: old.Label}
	for _, read := range old.Reads {
		node.Reads = append(node.Reads, w.index(from.Seen[read]))
	}
	for _, used := range old.Uses {
		node.Uses = append(node.Uses, w.Carry(from, used))
	}
	w.graph.Nodes[w.carried[old]] = node
	return w.carried[old]
}

// Opened returns the files that a node's results have read.
func (w *Writer) Opened(nodes []int) map[string]bool {
	opened := map[string]bool{}
	w.graph.Walk(nodes, func(node Node) []int {
		for _, read := range node.Reads {
			if seen := w.graph.Seen[read]; seen.Call == open {
				opened[seen.Name] = true
			}
		}
		return nil
	})
	return opened
}
