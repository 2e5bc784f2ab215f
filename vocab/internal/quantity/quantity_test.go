package quantity

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/aicl-go/aicl/ast"
)

func TestSmallArithmeticAgreesWithBig(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() *big.Rat {
		edges := []int64{0, 1, -1, math.MaxInt64, math.MinInt64, 1 << 62, random.Int64() >> random.IntN(63), -random.Int64N(1000)}
		return big.NewRat(edges[random.IntN(len(edges))], max(1, random.Int64()>>random.IntN(90)))
	}
	for range 20_000 {
		a, b := draw(), draw()
		x, y := ofRat(a), ofRat(b)
		results := map[*big.Rat]Number{new(big.Rat).Add(a, b): x.Add(y), new(big.Rat).Mul(a, b): x.Mul(y), new(big.Rat).Neg(a): x.Neg()}
		if b.Sign() != 0 {
			results[new(big.Rat).Quo(a, b)] = x.Div(y)
		}
		for want, got := range results {
			if string(got.AppendKey(nil)) != string(ofRat(want).AppendKey(nil)) || x.Compare(y) != a.Cmp(b) {
				t.Fatalf("of %v and %v: got %v, want %v", a, b, got.rat(), want)
			}
		}
	}
}

func TestAFloatIsTheDecimalThatItPrintsAs(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		f, _ := strconv.ParseFloat(strconv.FormatInt(random.Int64()>>random.IntN(63), 10)+"e"+strconv.Itoa(random.IntN(40)-30), 64)
		n := ast.Float(f)
		want, _ := new(big.Rat).SetString(n.String())
		if got, ok := NumberOf(n); !ok || got.rat().Cmp(want) != 0 {
			t.Fatalf("%s is %v", n, got.rat())
		}
	}
}

// FuzzUnits requires that comparison, keys and arithmetic agree, whatever the units.
func FuzzUnits(f *testing.F) {
	for _, pair := range [][2]string{{"km/h", "m/s"}, {"mg/kg/day", "Hz"}, {"C", "F"}, {"%", "m^999999"}, {"kW", "J/min^2"}, {"Mbps", "B//s"}} {
		f.Add(pair[0], pair[1], int64(36))
	}
	f.Fuzz(func(t *testing.T, first, second string, n int64) {
		if !unitShape.MatchString(first) || !unitShape.MatchString(second) {
			_, _ = ParseUnit(first)
			return
		}
		a, b := Amount{Int(n), UnitNamed(first)}, Amount{Int(10), UnitNamed(second)}
		order, ok := a.Compare(b)
		if reverse, okReverse := b.Compare(a); ok != okReverse || order != -reverse || ok != a.Unit.Converts(b.Unit) {
			t.Fatal("the comparison depends on its direction")
		}
		if sameKey := string(a.AppendKey(nil)) == string(b.AppendKey(nil)); sameKey != (ok && order == 0) {
			t.Fatal("keys and equality disagree")
		}
		product, ok := a.Mul(b)
		if !ok {
			return
		}
		product.Term()
		if back, ok := product.Div(b); ok && back.base().Compare(a.base()) != 0 {
			t.Fatalf("multiplied and divided, it is %s", back.Term())
		}
	})
}
