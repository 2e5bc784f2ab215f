package vocab

// The limits that docs/limits.md states. Those of numbers and units are in package quantity.
const (
	maxSteps         = 100_000 // of one evaluation
	maxDeclaration   = 20_000  // terms in one form of a vocabulary
	maxTypeDepth     = 32
	maxParams        = 1000 // arguments or keys of a word, or keys of a map type
	maxOptions       = 256  // of all the ors in one word's types, since each is tried on each item of a list
	maxVariables     = 64   // in one pattern, or one :given
	maxRegexpBytes   = 4096
	maxRegexpProgram = 10_000 // instructions, once repeats are written out
	maxKeyFindings   = 20     // for one form
	maxSuggestions   = 200    // later faults of a vocabulary get no search among its words
)
