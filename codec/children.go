package codec

import "github.com/antlr4-go/antlr/v4"

const (
	lentSlices   = 16  // for the first rules of a term
	lentCapacity = 24  // of each
	lentTokens   = 256 // a longer term gets none, as they would keep its tree in memory
)

// childSlices is a parse listener that lends each node of a tree a slice for its
// children. ANTLR would grow one from nothing, which is a quarter of all that
// reading allocates. So a tree is good only until the next is begun.
type childSlices struct {
	antlr.BaseParseTreeListener
	blanks [lentSlices]antlr.BaseParserRuleContext // each with room for children, and none
	next   int
}

func newChildSlices() *childSlices {
	s := new(childSlices)
	for i := range s.blanks {
		for range lentCapacity {
			s.blanks[i].AddChild(antlr.ParserRuleContextEmpty)
		}
		for range lentCapacity {
			s.blanks[i].RemoveLastChild()
		}
	}
	return s
}

// begin takes all slices back, for a term of so many tokens.
func (s *childSlices) begin(tokens int) {
	if s.next = 0; tokens > lentTokens {
		s.next = lentSlices
	}
}

// EnterEveryRule makes the node a copy of a blank, since ANTLR has no setter for the slice.
func (s *childSlices) EnterEveryRule(ctx antlr.ParserRuleContext) {
	node, ok := ctx.GetPayload().(*antlr.BaseParserRuleContext)
	if !ok || s.next == lentSlices || node.GetChildCount() > 0 {
		return
	}
	own := *node
	*node, s.next = s.blanks[s.next], s.next+1
	node.RuleIndex = own.RuleIndex
	node.SetParent(own.GetParent())
	node.SetInvokingState(own.GetInvokingState())
	node.SetStart(own.GetStart())
}
