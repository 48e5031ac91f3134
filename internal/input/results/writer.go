package results

import (
	"crypto/sha256"

	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A Writer makes a run's graph from its memo, and from what still holds of an earlier graph.
type Writer struct {
	// Labels are given to the nodes of some results. Set them before the first Add.
	Labels map[snapshot.Result]string

	files   *snapshot.Files
	witness *Witness
	graph   Graph
	// seen holds indexes of Seen, and reads the ones that stand for each question.
	seen  map[Question]int
	reads map[Question][]int
	// The rest holds indexes of Nodes.
	added   map[snapshot.Result]int
	carried map[*Node]int
	// recalled holds those of the choices in the earlier graph.
	earlier  *Graph
	recalled map[Choice]int
}

// NewWriter takes files that have been discovered, and that read through the witness.
func NewWriter(files *snapshot.Files, witness *Witness) *Writer {
	return &Writer{
		files: files, witness: witness, seen: map[Question]int{}, reads: map[Question][]int{},
		added: map[snapshot.Result]int{}, carried: map[*Node]int{},
		graph: Graph{Inventory: sha256.Sum256([]byte(inventory.Summary(files))), Searches: map[string]Digest{}},
	}
}

// Graph returns what has been written.
func (w *Writer) Graph() *Graph { return &w.graph }

// Recall returns the choices of an earlier graph that still hold, which the run must then take.
func (w *Writer) Recall(earlier *Graph, stale []bool) map[Choice][]int {
	chosen := map[Choice][]int{}
	w.earlier, w.recalled = earlier, map[Choice]int{}
	for i, node := range earlier.Nodes {
		if node.Choice != "" && !stale[i] {
			w.recalled[node.Choice], chosen[node.Choice] = i, node.Chosen
		}
	}
	return chosen
}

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
	return w.fill(w.reserve(), Node{}, snapshot.Reads{Content: texts}, uses)
}

func (w *Writer) fill(index int, node Node, reads snapshot.Reads, uses []snapshot.Result) int {
	// A read that reached no file system was answered from the list of files.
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
		node.Uses = append(node.Uses, w.add(used))
	}
	w.graph.Nodes[index] = node
	return index
}

func (w *Writer) add(result snapshot.Result) int {
	if index, has := w.added[result]; has {
		return index
	}
	node := Node{Label: w.Labels[result]}
	if node.Choice, _ = result.Key().(Choice); node.Choice != "" {
		if index, isRecalled := w.recalled[node.Choice]; isRecalled {
			return w.Carry(w.earlier, index)
		}
		node.Chosen, _ = result.Value().([]int)
	}
	w.added[result] = w.reserve()
	reads, uses := result.Dependencies()
	return w.fill(w.added[result], node, reads, uses)
}

func (w *Writer) observe(reads []int, names []string, calls ...Call) []int {
	for _, name := range names {
		for _, call := range calls {
			question := Question{call, name}
			if _, has := w.reads[question]; !has {
				for _, seen := range w.witness.observations(question) {
					w.reads[question] = append(w.reads[question], w.index(seen))
				}
			}
			reads = append(reads, w.reads[question]...)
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
	node := Node{Label: old.Label, Choice: old.Choice, Chosen: old.Chosen}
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
		return node.Uses
	})
	return opened
}
