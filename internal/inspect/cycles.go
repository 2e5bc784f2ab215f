package inspect

import (
	"iter"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/validate"
)

// MaxCycles bounds the cycles of a report, beyond the one that each separate
// deadlock always gets. A few agents can form billions.
const MaxCycles = 100

// A Link says that From waits for To on the request numbered N.
type Link struct {
	N        int
	ID       ast.ID
	From, To ast.Name
}

// A Cycle is links of which each leads to the next, and the last to the first. The oldest is first.
type Cycle []Link

// A graph has a node for each agent and an edge for each pair of which one waits for the other.
type graph struct {
	edges []edge  // the oldest first
	out   [][]int // the edges that leave each node
	group []int   // each node's strongly connected component
}

type edge struct {
	Link
	from, to int
	listed   bool // it is in a cycle that was found
}

// cycles returns the shortest cycle through each edge that no earlier cycle
// holds. So every wait that is part of a deadlock is shown, and the work is at
// most MaxCycles+1 passes over the graph. With an agent, only its edges are tried.
func cycles(open iter.Seq[validate.Request], agent ast.Name) (found []Cycle, more bool) {
	g := newGraph(open)
	shown := map[int]bool{} // by group
	for i := range g.edges {
		e, group := &g.edges[i], g.group[g.edges[i].from]
		switch {
		case e.listed || group != g.group[e.to] || (agent != "" && e.From != agent && e.To != agent):
		case shown[group] && len(found) >= MaxCycles:
			more = true
		default:
			shown[group] = true
			found = append(found, g.shortestCycle(i))
		}
	}
	return found, more
}

func newGraph(open iter.Seq[validate.Request]) *graph {
	g := new(graph)
	nodes, seen := map[ast.Name]int{}, map[[2]int]bool{}
	node := func(name ast.Name) int {
		n, ok := nodes[name]
		if !ok {
			n = len(g.out)
			nodes[name], g.out = n, append(g.out, nil)
		}
		return n
	}
	for request := range open {
		for _, owing := range request.OwedBy {
			from, to := node(request.From), node(owing)
			if !seen[[2]int{from, to}] {
				seen[[2]int{from, to}] = true
				g.out[from] = append(g.out[from], len(g.edges))
				g.edges = append(g.edges, edge{Link: Link{request.N, request.ID, request.From, owing}, from: from, to: to})
			}
		}
	}
	g.findGroups()
	return g
}

// findGroups is Tarjan's algorithm, on a stack of its own since a chain of waits may be very long.
func (g *graph) findGroups() {
	const unassigned = 0
	g.group = make([]int, len(g.out))
	order, low, followed := make([]int, len(g.out)), make([]int, len(g.out)), make([]int, len(g.out))
	var path, pending []int
	visited := 0
	enter := func(n int) {
		visited++
		order[n], low[n] = visited, visited
		path, pending = append(path, n), append(pending, n)
	}
	for start := range g.out {
		if order[start] == 0 {
			enter(start)
		}
		for len(path) > 0 {
			n := path[len(path)-1]
			if followed[n] < len(g.out[n]) {
				next := g.edges[g.out[n][followed[n]]].to
				if order[next] == 0 {
					enter(next) // the edge is looked at again on the way back
					continue
				}
				if followed[n]++; g.group[next] == unassigned {
					low[n] = min(low[n], low[next])
				}
				continue
			}
			path = path[:len(path)-1]
			for low[n] == order[n] && g.group[n] == unassigned {
				g.group[pending[len(pending)-1]], pending = order[n], pending[:len(pending)-1]
			}
		}
	}
}

// shortestCycle searches breadth first, within the edge's group, for the way back to its start.
func (g *graph) shortestCycle(through int) Cycle {
	start, goal := g.edges[through].to, g.edges[through].from
	reachedBy := map[int]int{start: through}
	for queue := []int{start}; ; queue = queue[1:] {
		if _, arrived := reachedBy[goal]; arrived {
			break
		}
		for _, i := range g.out[queue[0]] {
			next := g.edges[i].to
			if _, reached := reachedBy[next]; !reached && g.group[next] == g.group[start] {
				reachedBy[next], queue = i, append(queue, next)
			}
		}
	}
	var cycle Cycle
	oldest := 0
	for n := goal; len(cycle) == 0 || n != goal; {
		e := &g.edges[reachedBy[n]]
		e.listed, cycle, n = true, append(cycle, e.Link), e.from
	}
	slices.Reverse(cycle)
	for i, link := range cycle {
		if link.N < cycle[oldest].N {
			oldest = i
		}
	}
	return slices.Concat(cycle[oldest:], cycle[:oldest])
}
