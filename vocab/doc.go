// Package vocab gives words a meaning: their types, the values and units that
// they carry, and the rules over them.
//
// A [Vocabulary] is read once, by [Parse], [Load] or [New], and is then safe for
// concurrent use. It checks forms ([Vocabulary.Check]) and evaluates expressions
// ([Vocabulary.Eval]) to true, false or unknown. The package knows no log:
// package validate says which facts stand, and judges rules at each ok.
package vocab
