package natsstore

import (
	"fmt"
	"net/url"
	"strings"
)

// escape makes a name one token of a subject or a key, reversibly: each byte
// but letters, digits, "-" and "_" becomes "=" and two hex digits.
func escape(name string) string {
	token := make([]byte, 0, len(name))
	for _, c := range []byte(name) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' {
			token = append(token, c)
		} else {
			token = fmt.Appendf(token, "=%02X", c)
		}
	}
	return string(token)
}

func unescape(token string) (string, error) {
	return url.PathUnescape(strings.ReplaceAll(token, "=", "%"))
}
