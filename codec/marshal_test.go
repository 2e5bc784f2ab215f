package codec_test

import (
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/testing/termgen"
)

type Parcel struct {
	_      struct{}      `aicl:"ship:parcel,head"`
	Order  string        `aicl:",arg,word"`
	Weight float64       `aicl:",unit=kg,positive"`
	Within time.Duration `aicl:",optional"`
	To     struct {
		City string
		Zip  string `aicl:",optional"`
	}
}

func ExampleMarshal() {
	p := Parcel{Order: "A1", Weight: 2.5, Within: 48 * time.Hour}
	p.To.City = "Porto"
	fmt.Println(codec.Marshal(p))
	// Output: (ship:parcel A1 :to {city "Porto"} :weight 2.5kg :within PT48H) <nil>
}

func ExampleUnmarshal() {
	term, _ := codec.ParseTerm(`(ship:parcel A1 :weight 2500g :to {ctiy "Porto"} :within P2D)`)
	var p Parcel
	err := codec.Unmarshal(term, &p)
	fmt.Println(p.Order, p.Within)
	fmt.Println(err)
	// Output:
	// A1 48h0m0s
	// 1:25: error shape: :weight is a quantity in kg, not 2500g; write it like 5kg
	// 1:36: error shape: :to has no key ctiy; did you mean city?
}

func ExampleUnmarshal_answer() {
	tell, _ := codec.ParseMessage(`(tell #b.1 @b>@a ^a.1 {$state green $since 2026-11-05T09:00Z})`)
	var answer struct {
		State string
		Since time.Time
	}
	err := codec.Unmarshal(tell.Body[0], &answer)
	fmt.Println(answer.State, answer.Since.Hour(), err)
	// Output: green 9 <nil>
}

type shared struct{ Agent ast.Name }

type level int

func (l level) MarshalAICL() (ast.Term, error) { return ast.Sym(strings.Repeat("i", int(l))), nil }

func (l *level) UnmarshalAICL(t ast.Term) error {
	if *l = level(len(t.String())); strings.Trim(t.String(), "i") != "" {
		return errors.New("a level is a run of i")
	}
	return nil
}

type everything struct {
	Head    string   `aicl:",head"`
	First   int8     `aicl:",arg"`
	More    []string `aicl:",rest,symbol"`
	Conf    *ast.Confidence
	Skipped chan int `aicl:"-"`
	shared
	ID     ast.ID            `aicl:",optional"`
	At     time.Time         `aicl:",omitempty"`
	Big    *big.Int          `aicl:",optional"`
	Small  float32           `aicl:",optional"`
	Count  uint64            `aicl:",optional,positive"`
	Pair   [2]bool           `aicl:",optional"`
	Sizes  map[string][]*int `aicl:",optional"`
	Host   netip.Addr        `aicl:",optional"`
	Level  level             `aicl:",optional"`
	Cost   *ast.Quantity     `aicl:",optional"`
	Any    ast.Term          `aicl:",optional"`
	Span   time.Duration     `aicl:",optional,positive"`
	Nested []Parcel          `aicl:",optional,nonempty" help:"add a parcel"`
}

func TestMarshalGivesBackWhatUnmarshalRead(t *testing.T) {
	for _, text := range []string{
		`(f 0 :agent @a)`,
		`(g -7 x y :agent @a :any (h [1]) :at 2026-11-05T09:00+09:00 :big 123456789012345678901234567890 :cost 3USD :count 18446744073709551615` +
			` :host "10.0.0.1" :id #a.1 :level iii :nested [(ship:parcel "7" :to {city "x"} :weight 1kg)] :pair [true false] :sizes {"a b" [1 null] c []} :small 0.1 ~0.5)`,
	} {
		term, _ := codec.ParseTerm(text)
		var v everything
		if err := codec.Unmarshal(term, &v); err != nil {
			t.Fatal(err)
		}
		if back, err := codec.Marshal(v); err != nil || back.String() != text {
			t.Errorf("got  %s, %v\nwant %s", back, err, text)
		}
	}
}

func TestUnmarshalNamesEachFault(t *testing.T) {
	for text, want := range map[string]string{
		`[]`:                                 "1:1: error shape: the term is a form in ( ), not []",
		`(f :agent @a)`:                      "1:1: error shape: (f …) needs its first; write (f FIRST MORE… :agent …)",
		`(f 300 :agent @a)`:                  "1:4: error shape: the first of (f …) is a number that fits int8, not 300",
		`(f 1 :agnet @a)`:                    "1:6: error shape: (f …) has no key :agnet; did you mean :agent?",
		`(f 1.5 :agent 1)`:                   "1:4: error shape: the first of (f …) is a whole number, not 1.5\n1:15: error shape: :agent is an agent, such as @bob, not 1",
		`(f 1 :agent @a :count 0)`:           "1:23: error shape: :count is a number above zero, not 0",
		`(f 1 :agent @a :span P1M)`:          "1:22: error shape: :span cannot be in months or years, whose length varies; minutes come after T, as in PT5M",
		`(f 1 :agent @a :sizes {k [1 x]})`:   "1:29: error shape: :sizes.k[1] is a number, not x",
		`(f 1 :agent @a :sizes {k [] :k 1})`: "1:29: error shape: the key k is given twice; keep one",
		`(f 1 :agent @a :level v)`:           "1:23: error shape: :level: a level is a run of i",
		`(f 1 :agent @a :nested [])`:         "1:24: error shape: :nested is empty; add a parcel",
		`(f 1 :agent @a :pair [true])`:       "1:22: error shape: :pair is a list of 2, not [true]",
		`(f 1 :agent @a :cost null :at 1)`:   "1:31: error shape: :at is an instant, not 1; write it like 2026-11-05T09:00Z, without quotes",
	} {
		term, _ := codec.ParseTerm(text)
		if err := codec.Unmarshal(term, new(everything)); err == nil || err.Error() != want {
			t.Errorf("%s\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestUnknownKeysMayBeAllowed(t *testing.T) {
	term, _ := codec.ParseTerm(`{agnet @a other 1}`)
	err := codec.UnmarshalOptions{AllowUnknown: true, Code: "mine"}.Unmarshal(term, new(shared))
	if want := "1:1: error mine: the map needs agent; is agnet meant for it?"; err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestWrongGoTypesAreErrorsAndNoFindings(t *testing.T) {
	for _, target := range []any{
		nil, 1, (*int)(nil), new(chan int),
		new(struct {
			A int `aicl:",optinal"`
		}),
		new(struct {
			A int `aicl:",arg"`
		}),
		new(struct {
			A int
			B int `aicl:"a"`
		}),
	} {
		err := codec.Unmarshal(ast.NewMap(), target)
		if _, isFinding := errors.AsType[diag.List](err); err == nil || isFinding {
			t.Errorf("%v: %v", reflect.TypeOf(target), err)
		}
	}
	type link struct{ Next *link }
	circle := new(link)
	circle.Next = circle
	for _, v := range []any{circle, func() {}, -time.Second, ast.Name("a b")} {
		if term, err := codec.Marshal(v); err == nil {
			t.Errorf("%T gave %s", v, term)
		}
	}
}

func TestUnmarshalOfAnyTermGivesOnlyFindings(t *testing.T) {
	termgen.Check(t, func(t *rapid.T) {
		key := rapid.SampledFrom(strings.Fields("id at big small count pair sizes host cost span nested")).Draw(t, "key")
		err := codec.Unmarshal(ast.NewForm("f", ast.Int(1)).With(key, termgen.Term(t)), new(everything))
		if _, isFinding := errors.AsType[diag.List](err); !isFinding {
			t.Fatalf("got %v", err)
		}
	})
}
