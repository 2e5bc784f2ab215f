package program

import "github.com/aicl-go/aicl/internal/secret"

const maxSecretBytes = 4 << 10 // how far before a quotation a secret that reaches into it is looked for

// masked returns a program's output with stars for the keys that the program
// inherited. A shell's trace or a crash prints them, and a failure is stored.
func masked(output []byte) []byte { return []byte(secret.MaskEnvironment(string(output))) }

// maskedEnd returns as much of the end of stderr as a failure quotes.
func maskedEnd(stderr []byte) []byte { return masked(stderr)[max(len(stderr)-quotedBytes, 0):] }
