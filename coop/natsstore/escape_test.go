package natsstore

import (
	"strings"
	"testing"
)

func FuzzEscape(f *testing.F) {
	for _, seed := range []string{"plain", "a.b *>/", "=2E", "%2E+", "会議", "\xff\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		token := escape(name)
		if back, err := unescape(token); err != nil || back != name || strings.ContainsAny(token, ".*>/ \t\r\n") {
			t.Errorf("%q became %q and came back as %q, %v", name, token, back, err)
		}
	})
}
