package grammar

// Accepts lends the tests' matcher to the tests of packages that import this one.
func (g *Grammar) Accepts(text string) bool { return g.accepts(text) }
