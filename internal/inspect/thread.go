package inspect

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/validate"
)

const (
	// MaxIndent is the deepest level that a tree indents; deeper lines show their level as a number.
	MaxIndent = 16
	// MaxLine is how many code points of a message a tree shows.
	MaxLine = 400
)

// A Thread is an exchange (a message that answers nothing, and all replies
// under it) with the exchanges that it cites or is cited by, and so on.
type Thread struct {
	Nodes []Node // in the order of printing
	log   *Log
}

// A Node is a line of a thread.
type Node struct {
	N     int
	Depth int
	Last  bool // no sibling follows
	Asked bool // it is a message that the thread was asked for
	// Cites and CitedBy are set on the first message of an exchange that hangs
	// under a message by a ref. One names the message of this exchange that the
	// parent cites, the other the one that cites the parent.
	Cites, CitedBy int
}

// links are a log's replies and refs, indexed by the message that they lead to.
type links struct {
	root                  []int32    // the first message of each one's exchange
	firstReply, nextReply []int32    // the replies to each message as a list, which 0 ends
	citedBy               []citation // sorted by the message that is cited
}

func (l *Log) links() links {
	size := l.Len() + 1
	k := links{root: make([]int32, size), firstReply: make([]int32, size), nextReply: make([]int32, size), citedBy: slices.Clone(l.cites)}
	for n := 1; n < size; n++ {
		k.root[n] = cmp.Or(k.root[l.At(n).ReplyTo], int32(n))
	}
	for n := size - 1; n > 0; n-- {
		parent := l.At(n).ReplyTo
		k.nextReply[n], k.firstReply[parent] = k.firstReply[parent], int32(n)
	}
	slices.SortStableFunc(k.citedBy, func(a, b citation) int { return cmp.Compare(a.to, b.to) })
	return k
}

// Threads returns the threads that the messages belong to, each once. A thread
// starts at its earliest message, so it is the same tree for all of its members.
func (l *Log) Threads(messages []int) []Thread {
	k := l.links()
	scouted, placed, asked := make([]bool, l.Len()+1), make([]bool, l.Len()+1), make([]bool, l.Len()+1)
	for _, n := range messages {
		asked[n] = true
	}
	var threads []Thread
	for _, n := range messages {
		if placed[k.root[n]] {
			continue
		}
		earliest, size := n, 0
		l.walk(k, int(k.root[n]), scouted, func(node Node) { earliest, size = min(earliest, node.N), size+1 })
		thread := Thread{Nodes: make([]Node, 0, size), log: l}
		l.walk(k, earliest, placed, func(node Node) {
			node.Asked = asked[node.N]
			thread.Nodes = append(thread.Nodes, node)
		})
		threads = append(threads, thread)
	}
	return threads
}

// walk visits depth first from root, marking in taken each exchange that it enters.
func (l *Log) walk(k links, root int, taken []bool, visit func(Node)) {
	taken[root] = true
	stack := []Node{{N: root, Last: true}}
	for len(stack) > 0 {
		node := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		visit(node)
		first := len(stack)
		hang := func(linked int, child Node) {
			if child.N, child.Depth = int(k.root[linked]), node.Depth+1; !taken[child.N] {
				taken[child.N], stack = true, append(stack, child)
			}
		}
		for _, cited := range l.Cites(node.N) {
			hang(cited, Node{Cites: cited})
		}
		for reply := k.firstReply[node.N]; reply != 0; reply = k.nextReply[reply] {
			stack = append(stack, Node{N: int(reply), Depth: node.Depth + 1})
		}
		for _, c := range run(k.citedBy, node.N, func(c citation) int32 { return c.to }) {
			hang(int(c.from), Node{CitedBy: int(c.from)})
		}
		if children := stack[first:]; len(children) > 0 {
			slices.Reverse(children)
			children[0].Last = true
		}
	}
}

// isFailure reports whether m is the answer by which a request failed.
func (l *Log) isFailure(m validate.Entry) bool {
	outcome := l.state.OutcomeFor(m.ReplyTo, m.From)
	return outcome.Result == validate.Failed && outcome.Answer == m.N
}

// A Failure is a fail or a refusal with the message at the end of its chain of
// :why (ref …). That is itself if it cites none.
type Failure struct{ N, Cause int }

// Failures returns, in the order of the log, the failures that no later one gives as its reason.
func (l *Log) Failures() []Failure {
	cause, passedOn := make([]int32, l.Len()+1), make([]bool, l.Len()+1)
	var failures []Failure
	for n := 1; n <= l.Len(); n++ {
		because := l.because(n)
		if cause[n] = cmp.Or(cause[because], int32(n)); l.isFailure(l.At(n)) {
			failures, passedOn[because] = append(failures, Failure{n, int(cause[n])}), true
		}
	}
	return slices.DeleteFunc(failures, func(f Failure) bool { return passedOn[f.N] })
}

// WriteThreads writes each thread as a tree, and under it the first cause of each
// failure in it that has one, and the grounds of each message that has any.
func (l *Log) WriteThreads(w io.Writer, threads []Thread) error {
	causes := map[int]int{}
	for _, f := range l.Failures() {
		if f.Cause != f.N {
			causes[f.N] = f.Cause
		}
	}
	out := bufio.NewWriter(w) // keeps the first error for Flush
	for i, thread := range threads {
		if i > 0 {
			_ = out.WriteByte('\n')
		}
		thread.writeTree(out)
		gap := "\n"
		for _, node := range thread.Nodes {
			if cause := causes[node.N]; cause != 0 {
				_, _ = fmt.Fprintf(out, "%sfirst cause of #%s: %s\n", gap, l.At(node.N).ID, l.line(cause))
				gap = ""
			}
			if g := l.Grounds(node.N); len(g.Objections) > 0 {
				_, _ = fmt.Fprintf(out, "%swhat stood against #%s at #%s:\n", gap, l.At(cmp.Or(l.At(node.N).ReplyTo, node.N)).ID, l.At(node.N).ID)
				l.writeGrounds(out, "", g)
				gap = ""
			}
		}
	}
	return out.Flush()
}

func (t Thread) writeTree(out *bufio.Writer) {
	var guides [MaxIndent + 1]string // what continues below the node at each depth
	for _, node := range t.Nodes {
		branch, guide := "├─ ", "│  "
		if node.Last {
			branch, guide = "└─ ", "   "
		}
		for depth := 1; depth < min(node.Depth, MaxIndent+1); depth++ {
			_, _ = out.WriteString(guides[depth])
		}
		switch {
		case node.Depth > MaxIndent:
			_, _ = fmt.Fprintf(out, "[%d] ", node.Depth)
		case node.Depth > 0:
			_, _ = out.WriteString(branch)
			guides[node.Depth] = guide
		}
		_, _ = out.WriteString(t.log.line(node.N))
		if remarks := t.remarks(node, t.log.At(node.N)); len(remarks) > 0 {
			_, _ = out.WriteString("  ; " + strings.Join(remarks, ", "))
		}
		_ = out.WriteByte('\n')
	}
}

func (t Thread) remarks(node Node, m validate.Entry) (remarks []string) {
	if node.Cites != 0 {
		remarks = append(remarks, "linked by a ref to #"+string(t.log.At(node.Cites).ID))
	}
	if node.CitedBy != 0 {
		remarks = append(remarks, "linked by a ref in #"+string(t.log.At(node.CitedBy).ID))
	}
	switch {
	case m.Retracted:
		remarks = append(remarks, "retracted")
	case m.Act.IsRequest() && !m.Closed:
		remarks = append(remarks, "open")
	}
	if node.Asked {
		remarks = append(remarks, "◀ this one")
	}
	return remarks
}
