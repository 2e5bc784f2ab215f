package codec

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/parser"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func hasTooManyDigits[Text string | []byte](number Text) bool {
	if len(number) <= MaxDigits {
		return false
	}
	digits := 0
	for i := range len(number) {
		if isDigit(number[i]) {
			digits++
		}
	}
	return digits > MaxDigits
}

func isError(f *fault) bool { return f != nil && f.code != CodePrecisionLost }

// parseNumber returns the value of a literal that has the shape of a number.
func parseNumber(literal string) (ast.Number, *fault) {
	if hasTooManyDigits(literal) {
		return ast.Number{}, tooManyDigits
	}
	if strings.ContainsAny(literal, ".eE") {
		f, problem := parseFloat(literal)
		return *ast.Float(f), problem
	}
	if n, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return *ast.Int(n), nil
	}
	n, _ := new(big.Int).SetString(literal, 10)
	return *ast.BigInt(n), nil
}

func parseFloat(literal string) (float64, *fault) {
	const alwaysExact, smallestNormal = 15, 0x1p-1022 // a normal float keeps this many digits
	if hasTooManyDigits(literal) {
		return 0, tooManyDigits
	}
	f, _ := strconv.ParseFloat(literal, 64)
	switch {
	case math.IsInf(f, 0):
		return 0, syntaxFault("a float goes up to about 1.8e308; write an integer in full, or a string", "`%s` overflows a 64-bit float", literal)
	case len(literal) <= alwaysExact && math.Abs(f) >= smallestNormal,
		significantDigits(literal) == significantDigits(strconv.FormatFloat(f, 'e', -1, 64)):
		return f, nil
	}
	return f, &fault{CodePrecisionLost, fmt.Sprintf("`%s` is kept as `%s`, the nearest 64-bit float", diag.Shorten(literal), ast.Float(f)),
		"to keep every digit, send an integer in a smaller unit, or a string"}
}

func significantDigits(literal string) string {
	if exponent := strings.IndexAny(literal, "eE"); exponent >= 0 {
		literal = literal[:exponent]
	}
	return strings.Trim(strings.Replace(literal, ".", "", 1), "+-0")
}

func parseNumberAtom(literal string, pos ast.Pos) (ast.Atom, *fault) {
	n, problem := parseNumber(literal)
	if isError(problem) {
		return nil, problem
	}
	n.Pos, n.Literal = pos, literal
	return &n, problem
}

// amountLength returns where the unit of a quantity starts. An exponent belongs
// to the amount only if a unit can start after it: 1e3m is 1000 m, 2e is 2 e.
func amountLength[Text string | []byte](quantity Text) int {
	end := 1 // a sign, a digit or the point
	for end < len(quantity) && (isDigit(quantity[end]) || quantity[end] == '.') {
		end++
	}
	if end == len(quantity) || quantity[end]|0x20 != 'e' {
		return end
	}
	digits := end + 1
	if digits < len(quantity) && (quantity[digits] == '+' || quantity[digits] == '-') {
		digits++
	}
	unit := digits
	for unit < len(quantity) && isDigit(quantity[unit]) {
		unit++
	}
	if unit == digits || unit == len(quantity) || quantity[unit] == '/' || quantity[unit] == '^' {
		return end
	}
	return unit
}

func parseQuantity(text string, pos ast.Pos) (ast.Atom, *fault) {
	length := amountLength(text)
	amount, problem := parseNumber(text[:length])
	if isError(problem) {
		return nil, problem
	}
	amount.Pos, amount.Literal = pos, text[:length]
	q := &ast.Quantity{Pos: pos, Amount: amount, Unit: text[length:]}
	var scratch [64]byte
	if printed := q.AppendTo(scratch[:0]); !readsAsQuantity(printed, q.Unit) {
		return nil, syntaxFault("if it is an id or a hash, quote it", "the quantity `%s` would print as `%s`, which reads as something else", text, string(printed))
	}
	return q, problem
}

func readsAsQuantity(printed []byte, unit string) bool {
	return classify(printed) == parser.AICLLexerQUANTITY && amountLength(printed) == len(printed)-len(unit)
}
