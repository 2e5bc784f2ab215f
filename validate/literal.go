package validate

import (
	"bytes"
	"strings"

	"github.com/aicl-go/aicl/ast"
)

// checkLiteral reports an atom whose reading is legal and probably not meant.
func (r *review) checkLiteral(t ast.Term) {
	switch t := t.(type) {
	case *ast.Number:
		r.checkZeros(t, t.Literal)
	case *ast.Quantity:
		if looksLikeHex(t) {
			r.report(SuspectLiteral, t.Pos, "%s reads as the number %s in the unit %s", quote(t), quote(&t.Amount), short(t.Unit)).
				help("if it is a hash or an id, put it in double quotes")
		} else {
			r.checkZeros(t, t.Amount.Literal)
		}
	case *ast.Var:
		if looksLikeMoney(t) {
			r.report(SuspectLiteral, t.Pos, "%s reads as a variable, not as money", quote(t)).
				help("put the currency after the amount: %sUSD", short(t.Name))
		}
	case *ast.Symbol:
		if meant := constantFor(t.Name); meant != "" {
			r.report(SuspectLiteral, t.Pos, "%s reads as an ordinary symbol", t.Name).help("write %s", meant)
		}
	}
}

func (r *review) checkZeros(t ast.Term, literal string) {
	if digits := strings.TrimLeft(literal, "+-"); isDigit(digits, 1) && digits[0] == '0' {
		r.report(SuspectLiteral, t.Position(), "the leading zeros are lost: this reads as %s", quote(t)).
			help("if it is a code or an id, put it in double quotes; if not, drop the zeros")
	}
}

func looksLikeMoney(v *ast.Var) bool {
	return isDigit(v.Name, 0) && strings.Trim(v.Name, "0123456789.") == ""
}

func isDigit(s string, i int) bool { return i < len(s) && '0' <= s[i] && s[i] <= '9' }

// looksLikeHex goes by the canonical text, so that every encoding agrees. A hash
// such as 12e45ab is read with an exponent, and gains a point there: 1.2e46ab.
func looksLikeHex(q *ast.Quantity) bool {
	const hexDigits, shortestHash = "0123456789abcdefABCDEF", 7
	if strings.Trim(q.Unit, hexDigits) != "" {
		return false
	}
	amount := q.Amount.AppendTo(make([]byte, 0, 32))
	if bytes.IndexByte(amount, 'e') >= 0 {
		amount = bytes.Replace(amount, []byte("."), nil, 1)
	} else if whole, ok := bytes.CutSuffix(amount, []byte(".0")); ok {
		amount = whole
	}
	return len(amount)+len(q.Unit) >= shortestHash && len(bytes.Trim(amount, hexDigits)) == 0
}

func constantFor(symbol string) string {
	switch symbol {
	case "True":
		return "true"
	case "False":
		return "false"
	case "None":
		return "null, or (none) for an answer that does not exist"
	}
	return ""
}

// checkRun reports a unit that has come apart from its number.
func (r *review) checkRun(terms []ast.Term) {
	for i := 1; i < len(terms); i++ {
		number, isNumber := terms[i-1].(*ast.Number)
		unit, isSymbol := terms[i].(*ast.Symbol)
		if isNumber && isSymbol && isCommonUnit(unit.Name) {
			r.report(SuspectLiteral, number.Pos, "%s %s reads as two terms, a number and a symbol", quote(number), unit.Name).
				help("a quantity has no space: %s%s", quote(number), unit.Name)
		}
	}
}

func isCommonUnit(word string) bool {
	switch word {
	case "USD", "EUR", "JPY", "GBP", "CNY", "CHF", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "KRW", "INR",
		"SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "TRY", "RUB", "BRL", "MXN", "ZAR", "AED", "SAR", "ILS",
		"THB", "IDR", "MYR", "PHP", "VND", "BTC", "ETH", "usd", "eur", "jpy", "gbp", "dollars", "euros", "yen",
		"mg", "g", "kg", "lb", "lbs", "oz", "ml", "mL", "L",
		"nm", "mm", "cm", "m", "km", "ft", "mi", "km/h", "m/s", "mph", "px",
		"ns", "ms", "s", "sec", "secs", "seconds", "min", "mins", "minutes", "h", "hr", "hrs", "hours", "days",
		"kB", "KB", "MB", "GB", "TB", "KiB", "MiB", "GiB", "TiB", "bytes", "Mbps", "Gbps",
		"C", "F", "Hz", "kHz", "MHz", "GHz", "W", "kW", "kWh", "V", "mA", "Pa", "kPa", "hPa", "percent":
		return true
	}
	return false
}
