package validate

import (
	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
)

// A keptTerm is a term that a log may need again. A tree takes ten times the
// memory of its text, so only the few that were used last are held as trees.
type keptTerm struct {
	text string   // empty if it is held as a tree for good
	tree ast.Term // nil while only the text is held
}

const (
	mostTrees     = 64
	mostTreeBytes = 256 << 10 // of their text; the last one is held at any size
)

// A treeCache decides which kept terms are held as trees. No finding depends on it.
type treeCache struct {
	held        [mostTrees]*keptTerm // a queue
	first, used int
	bytes       int
}

// keep makes k hold t.
func (c *treeCache) keep(k *keptTerm, t ast.Term) {
	if k.tree = copyOfAtom(t); k.tree != nil {
		return
	}
	k.tree = t
	if text, err := codec.Text(t); err == nil {
		k.text = text
		c.hold(k)
	}
}

// term returns what k holds. Its positions mean nothing.
func (c *treeCache) term(k *keptTerm) ast.Term {
	if k.tree == nil && k.text != "" {
		k.tree, _ = codec.ParseTerm(k.text, codec.From(codec.EncodingText)) // canonical text always reads back
		c.hold(k)
	}
	return k.tree
}

func (c *treeCache) hold(k *keptTerm) {
	for c.used == mostTrees || (c.used > 0 && c.bytes+len(k.text) > mostTreeBytes) {
		oldest := c.held[c.first]
		oldest.tree, c.bytes, c.held[c.first] = nil, c.bytes-len(oldest.text), nil
		c.first, c.used = (c.first+1)%mostTrees, c.used-1
	}
	c.held[(c.first+c.used)%mostTrees] = k
	c.used, c.bytes = c.used+1, c.bytes+len(k.text)
}

var (
	trueTerm  ast.Term = &ast.Bool{Value: true}
	falseTerm ast.Term = &ast.Bool{}
)

// copyOfAtom returns the commonest values free of their source text, and nil for any other.
func copyOfAtom(t ast.Term) ast.Term {
	switch t := t.(type) {
	case *ast.Bool:
		if t.Value {
			return trueTerm
		}
		return falseTerm
	case *ast.Symbol:
		return ast.Sym(clone(t.Name))
	case *ast.Number:
		number := *t
		number.Literal = ""
		return &number
	case *ast.Quantity:
		quantity := *t
		quantity.Amount.Literal, quantity.Unit = "", clone(t.Unit)
		return &quantity
	}
	return nil
}
