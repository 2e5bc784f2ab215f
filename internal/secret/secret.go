// Package secret keeps keys and tokens out of what is printed and stored.
package secret

import (
	"os"
	"regexp"
	"strings"
	"unicode"
)

// MinBytes tells a real key from a placeholder such as "none" or "ollama", which other text may hold by chance.
const MinBytes = 12

// MaskEnvironment returns text with stars for the value of AICL_TOKEN and of each variable whose name ends in _API_KEY.
func MaskEnvironment(text string) string {
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if value = strings.TrimSpace(value); (strings.HasSuffix(name, "_API_KEY") || name == "AICL_TOKEN") && len(value) >= MinBytes {
			text = strings.ReplaceAll(text, value, stars(value))
		}
	}
	return text
}

var (
	word = regexp.MustCompile(`[\w-]{12,}(?:\.[\w-]{20,})*|AQ\.[\w-]{20,}`)
	// cutWord is what the excerpt of a long line leaves of a word.
	cutWord = regexp.MustCompile(`…[\w-]{8,}|[\w-]{8,}…`)
	// prefixed matches the keys of the large providers of models, and of GitHub.
	prefixed = regexp.MustCompile(`^(?:sk-(?:ant|proj|or|svcacct|admin)-|AIza|AQ\.|sk-[\w-]*\d{9}|(?:c?sk-|fw_|tgp_|r8_|gsk_|xai-|nvapi-|pplx-|hf_|ghp_|github_pat_)(?:[\w-]*[^\W_]{16}))`)
	hex      = regexp.MustCompile(`^[0-9a-f]{32}$`)               // as at Azure
	opaque   = regexp.MustCompile(`^[\w+=-]+(?:\.[\w+=-]{9,})*$`) // one word, with no folder and no extension
)

// Mask is [MaskEnvironment], and also puts stars for each word that has the shape of a key. Lengths stay as they are.
func Mask(text string) string {
	text = cutWord.ReplaceAllStringFunc(MaskEnvironment(text), func(w string) string {
		if part := strings.Trim(w, "…"); isMixed(part) {
			return strings.Replace(w, part, stars(part), 1)
		}
		return w
	})
	return word.ReplaceAllStringFunc(text, func(w string) string {
		if IsKey(w) || isRandom(w) {
			return stars(w)
		}
		return w
	})
}

// IsKey is stricter than [Mask], for a caller that refuses a name: a long random word must have no hyphen.
func IsKey(text string) bool {
	return len(text) >= MinBytes && prefixed.MatchString(text) || hex.MatchString(text) || isRandom(text) && !strings.ContainsAny(text, "-_.") ||
		MaskEnvironment(text) != text
}

// Unmatched returns how to show a name that has turned out to name no file or model: as stars,
// if it may be a key of a shape that is not known.
func Unmatched(name string) string {
	const shortest = 20
	if opaque.MatchString(name) && (len(name) >= shortest && strings.ContainsAny(name, "0123456789") || len(name) >= MinBytes && strings.HasPrefix(name, "sk-")) {
		return stars(name)
	}
	return name
}

// isRandom tells base 62 or 64 from a long name.
func isRandom(text string) bool {
	const shortest = 32
	isName := strings.ContainsAny(text, ":/") || strings.Count(text, "-")+strings.Count(text, "_") > len(text)/8
	return len(text) >= shortest && isMixed(text) && strings.ContainsAny(text, "0123456789") && !isName
}

// isMixed reports whether a fifth of text is capitals, and it changes case once in six characters.
func isMixed(text string) bool {
	changes, capitals, wasUpper := 0, 0, false
	for _, r := range text {
		if unicode.IsUpper(r) {
			capitals++
		}
		if unicode.IsLetter(r) && unicode.IsUpper(r) != wasUpper {
			changes, wasUpper = changes+1, !wasUpper
		}
	}
	return 5*capitals >= len(text) && 6*changes >= len(text)
}

func stars(text string) string { return strings.Repeat("*", len(text)) }
