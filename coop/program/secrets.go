package program

import (
	"bytes"
	"os"
	"strings"
)

const (
	minSecretBytes = 12      // a shorter value is a placeholder, such as "none"
	maxSecretBytes = 4 << 10 // how far before a quotation a secret that reaches into it is looked for
)

// masked returns a program's output with stars for the keys that the program
// inherited. A shell's trace or a crash prints them, and a failure is stored.
func masked(output []byte) []byte {
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		secret := []byte(strings.TrimSpace(value))
		if (strings.HasSuffix(name, "_API_KEY") || name == "AICL_TOKEN") && len(secret) >= minSecretBytes {
			output = bytes.ReplaceAll(output, secret, bytes.Repeat([]byte("*"), len(secret)))
		}
	}
	return output
}

// maskedEnd returns as much of the end of stderr as a failure quotes.
func maskedEnd(stderr []byte) []byte { return masked(stderr)[max(len(stderr)-QuotedBytes, 0):] }
