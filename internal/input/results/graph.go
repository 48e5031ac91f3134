package results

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
	// Choice is set for a result whose value is kept too.
	Choice Choice
	Chosen []int
}

// A Choice is the memo's key for a result that is a list of indexes, and that a later
// run may take without working out what it used. It is a digest of the question.
type Choice string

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

// Walk visits some nodes, and once each those that the visits return.
func (g *Graph) Walk(from []int, visit func(Node) (further []int)) {
	visited := map[int]bool{}
	for pending := append([]int(nil), from...); len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; !visited[next] {
			visited[next], pending = true, append(pending, visit(g.Nodes[next])...)
		}
	}
}
