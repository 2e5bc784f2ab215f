// Package ast declares the terms and messages of AICL, and the tables that
// define its acts, keys and core vocabulary. It uses the standard library only.
//
// A [Term] is a pointer to one of the types in this package; the set is closed,
// so a type switch can cover it. A [Message] is the typed view of a [Form] that
// has an act, an id and a route.
//
// Terms come from package codec or from the builders ([Sym], [Qty], [NewForm],
// [NewMessage] and the like). Builders never fail: what cannot be written, such
// as a symbol with a space in it, is an error when it is encoded.
//
// Terms and messages print as their canonical text, and json.Marshal gives their
// JSON encoding. [Walk] and [Rewrite] visit a term's parts, [AsRef] and its like
// take one apart, and package match fits patterns.
package ast
