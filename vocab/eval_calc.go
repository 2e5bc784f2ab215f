package vocab

import (
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab/internal/quantity"
)

// calculate evaluates count and the calc: operators.
func (e *evaluation) calculate(f *ast.Form) Value {
	switch f.Head {
	case "count", "calc:sum":
		return e.aggregate(f)
	case "calc:get":
		return e.get(f)
	case "calc:each":
		return e.each(f)
	case "calc:matches", "calc:within":
		return e.textTest(f)
	case "calc:earlier":
		return e.earlier(f)
	case "calc:now":
		if e.Now == nil {
			return Value{}
		}
		return ValueOf(e.Now)
	}
	result := e.eval(f.Args[0])
	for _, arg := range f.Args[1:] {
		result = e.arithmetic(f.Head, result, e.eval(arg))
	}
	return result
}

func (e *evaluation) arithmetic(op string, a, b Value) Value {
	if !a.Known() || !b.Known() || !e.handle(a.term) || !e.handle(b.term) {
		return Value{}
	}
	left, right := timeSpelt(a.term), timeSpelt(b.term)
	if op == "calc:add" && is[*ast.Instant](right) {
		left, right = right, left
	}
	if from, ok := left.(*ast.Instant); ok {
		return shift(op, from.Time, right)
	}
	x, isAmount := amountOf(left)
	y, isOther := amountOf(right)
	switch {
	case !isAmount || !isOther:
		return Value{}
	case op == "calc:add":
		return amountValue(x.Add(y))
	case op == "calc:sub":
		return amountValue(x.Add(y.Neg()))
	case op == "calc:mul":
		return amountValue(x.Mul(y))
	}
	return amountValue(x.Div(y))
}

var nanosInSecond = quantity.Int(int64(time.Second))

func unixSeconds(t time.Time) quantity.Number {
	return quantity.Int(t.Unix()).Add(quantity.Int(int64(t.Nanosecond())).Div(nanosInSecond))
}

// shift adds a time to an instant, or subtracts a time or an instant from it.
func shift(op string, from time.Time, by ast.Term) Value {
	if other, ok := by.(*ast.Instant); ok && op == "calc:sub" {
		return amountValue(quantity.Seconds(unixSeconds(from).Add(unixSeconds(other.Time).Neg())), true)
	}
	span, ok := amountOf(by)
	if !ok || (op != "calc:add" && op != "calc:sub") {
		return Value{}
	}
	if op == "calc:sub" {
		span = span.Neg()
	}
	length, isTime := span.InSeconds()
	whole, rest := unixSeconds(from).Add(length).Split()
	seconds, fits := whole.Int64()
	nanos, exact := rest.Mul(nanosInSecond).Int64()
	const beyondAnyYear = 1 << 40
	if !isTime || !fits || !exact || max(seconds, -seconds) > beyondAnyYear {
		return Value{}
	}
	moment := time.Unix(seconds, nanos).In(from.Location())
	if moment.Year() < 1 || moment.Year() > 9999 {
		return Value{}
	}
	return ValueOf(&ast.Instant{Time: moment})
}

func (e *evaluation) aggregate(f *ast.Form) Value {
	if value, ok := e.runningTotal(f); ok {
		return value
	}
	list, ok := e.eval(f.Args[0]).term.(*ast.List)
	if !ok {
		return Value{}
	}
	if f.Head == "count" {
		return ValueOf(ast.Int(int64(len(list.Items))))
	}
	sum := amountValue(quantity.Zero(), true)
	for i := 0; i < len(list.Items) && sum.Known() && e.spend(1); i++ {
		sum = e.arithmetic("calc:add", sum, ValueOf(list.Items[i]))
	}
	return sum
}

func (e *evaluation) get(f *ast.Form) Value {
	value := e.eval(f.Args[0])
	keys, _, ok := e.values(f.Args[1:])
	if !ok || !value.Known() {
		return Value{}
	}
	for _, key := range keys {
		var part ast.Term
		switch whole := value.term.(type) {
		case *ast.Map:
			if part, ok = entry(whole, key); !ok || !e.spend(len(whole.Entries)/16) {
				return Value{}
			}
		case *ast.List:
			if amount, ok := amountOf(key); ok {
				if i, ok := amount.Index(); ok && i >= 0 && i < int64(len(whole.Items)) {
					part = whole.Items[i]
				}
			}
		}
		value.term = orNull(part)
	}
	return value
}

func (e *evaluation) each(f *ast.Form) Value {
	v, isVariable := firstVariable(f)
	listed := e.eval(f.Args[1])
	list, ok := listed.term.(*ast.List)
	if !ok || !isVariable {
		return Value{}
	}
	kept := collector{told: listed.told}
	for i := 0; i < len(list.Items) && e.steps <= maxSteps; i++ {
		release, keep := e.bind(Binding{v.Name, Value{list.Items[i], listed.told}}), True
		if where := f.Keys.Get(keyWhere); where != nil {
			keep = e.eval(where).Truth()
		}
		switch keep {
		case True:
			kept.add(e, e.eval(f.Args[2]))
		case Unknown:
			kept.add(e, Value{})
		}
		release()
	}
	return kept.list()
}

// A collector builds a list, which is unknown if an item is.
type collector struct {
	items         []ast.Term
	told, unknown bool
}

func (c *collector) add(e *evaluation, v Value) {
	c.items, c.told, c.unknown = append(c.items, v.term), c.told || v.told, c.unknown || !v.Known() || !e.handle(v.term)
}

func (c *collector) list() Value {
	if c.unknown {
		return Value{}
	}
	return Value{ast.NewList(c.items...), c.told}
}
