package sign_test

import (
	"strings"
	"testing"

	"github.com/aicl-go/aicl/sign"
)

func TestAKeysFileInAnotherEncodingIsReadOrTheEncodingIsNamed(t *testing.T) {
	if _, err := sign.ParseKeys([]byte("{\"_caf\xe9\": [\"caf\xe9\"]}\r\n")); err != nil {
		t.Errorf("a note in Windows-1252: %v", err)
	}
	for name, text := range map[string]string{"Shift JIS": "{\"_\": \"\x95\x5c\"}", "UTF-16 without a mark": "{\x00}\x00"} {
		if _, err := sign.ParseKeys([]byte(text)); err == nil || !strings.Contains(err.Error(), "not UTF-8") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
