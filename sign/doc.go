// Package sign signs and verifies AICL messages with Ed25519, binds an
// acceptance to its proposal, and names attachments by their hash.
//
// A signature covers a message's canonical text without its :sig, so it holds
// in every encoding. Keys and signatures are written in base64url without
// padding, and no other spelling is read.
package sign
