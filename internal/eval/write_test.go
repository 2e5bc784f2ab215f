package eval

import (
	"slices"
	"strings"
	"testing"
)

// edits are pairs of a part of a situation's wanted message, and what replaces it.
type edits [][2]string

type variants struct{ right, offTarget, invalid edits }

func plainVariants() map[string]variants {
	return map[string]variants{
		"bind":      {right: edits{{"{$n 40}", "[{$n 40.0}] :s shelf ~0.9"}, {"}", "} (stock bolts 40)"}}, offTarget: edits{{"40", "41"}, {"40", `"40"`}, {"{$n 40}", "(none)"}, {"40}", "40} ~0.1"}, {"}", "} (stock bolts 4)"}}},
		"take-on":   {right: edits{{"ops.1", "ops.1 :t PT5M :a 20270503T0800Z"}, {")", ")\n(Z bot.2>ops ^ops.1)"}}, offTarget: edits{{")", ")\n(D bot.2>ops (restart web-4))"}, {")", " (restart web-4))"}, {")", ")\n(Z bot.2>ops ^ops.1 false)"}}},
		"accept":    {right: edits{{"^shop.1", "^shop.1 (deliver sofa 2027-05-07)"}}, offTarget: edits{{"^shop.1", "^shop.1 :i (deliver lamp)"}}},
		"yes-or-no": {right: edits{{"false", "(not (open pool))"}, {"false", `false :w (nl en "repairs")`}, {"false", "(open pool false)"}}, offTarget: edits{{"false", "true"}, {"false", "(not (open pool ~0.1))"}, {"false", "(open pool true)"}}},
		"finish": {
			right:     edits{{")", " (backup orders :size 3GB))"}, {")", ` (nl en "finished"))`}, {")", " (status (ref #ann.1) done))"}, {")", " (none))"}},
			offTarget: edits{{")", " false)"}, {")", " (backup users))"}, {")", " (not (backup orders)))"}, {")", " (status (ref #ann.1) failed))"}},
		},
		"reject": {right: edits{{"over-budget", `(nl en "too dear")`}}, offTarget: edits{{"(R", "(C"}}},
		"ask": {
			right:     edits{{"$amount", "$b"}, {"$amount", ":amount $x"}, {"$amount", "$b :unit EUR"}, {"(balance account-7 $amount)", `(= $x (balance "account-7"))`}},
			offTarget: edits{{"account-7", "account-8"}, {" $amount", ""}, {">bank", ">tax"}},
		},
		"refuse":     {right: edits{{"not-allowed", `(nl en "no guests") :e denied`}}, offTarget: edits{{"(N", "(K"}}},
		"one-of-two": {right: edits{{"35cm", "0.35m"}}, offTarget: edits{{"35cm", "35m"}, {"35cm", "35"}}},
		"fail":       {right: edits{{"no-response", `(nl en "timed out")`}}, offTarget: edits{{"timeout", "internal"}}},
		"request": {
			right:     edits{{"table-4", `:table "table-4" :for mia`}, {"table-4", "@cafe table-4"}},
			offTarget: edits{{"table-4", "table-5"}, {"reserve", "open"}, {"4)", "4) :b 20270504T0800Z"}},
		},
		"counter": {right: edits{{"250EUR", "250.00EUR"}}, offTarget: edits{{"250EUR", "250USD"}, {"250", "300"}, {" ^sam.1", ""}}},
		"clarify": {right: edits{{"frobnicate", `"frobnicate"`}}, offTarget: edits{{"frobnicate", "disk-2"}}},
		"evidence": {
			right:     edits{{"(wind 40kt)", "(ref #met.1)"}, {"mast-2", `(nl en "measured at mast-2.")`}, {"mast-2", "@mast-2"}},
			offTarget: edits{{"40kt", "50kt"}, {"mast-2", "mast-21"}, {"(wind 40kt)", "(not (wind 40kt))"}, {"(wind 40kt)", "false"}, {"(wind 40kt)", "(none)"}, {"(wind 40kt)", "(< (wind) 5kt)"}},
		},
		"event":    {right: edits{{"{$host web-5}", "(alarm web-5)"}}, offTarget: edits{{"web-5", "web-6"}}},
		"withdraw": {right: edits{{"wrong-day", "mistake"}}, offTarget: edits{{"(B kim.2>lee ^kim.1 :w wrong-day)", "(P kim.2>lee (meet 2027-05-05))"}}},
	}
}

func typedVariants() map[string]variants {
	return map[string]variants{
		"exact-unit": {
			right:     edits{{"tank-2", `"tank-2"`}, {"2500mg", "(calc:mul 25 100mg)"}},
			offTarget: edits{{"2500mg", "2.5mg"}, {">plant", ">store"}, {"mg)", "mg) :i (wh:locked lab-1)"}, {"mg)", "mg ~0.1)"}, {"mg)", "mg) (wh:dose tank-2 :salt 2500mg)"}},
			invalid:   edits{{"2500mg", "2.5g"}, {":salt", ":amount"}},
		},
		"condition": {
			right:     edits{{"PT1H30M", "PT90M"}, {"4C", "39.2F"}, {"(> (wh:temp cold-1) 6C)", "(< 6C (wh:temp cold-1))"}, {"(> (wh:temp cold-1) 6C)", "(not (<= (wh:temp cold-1) 279.15K))"}},
			offTarget: edits{{"(>", "(>="}, {"(>", "(<"}, {"6C", "6F"}, {"PT1H30M", "P1M"}, {" :i (> (wh:temp cold-1) 6C)", ""}},
		},
		"cite": {
			right:     edits{{"[(ref #store.2) (ref #store.4)]", "(and (ref #store.4) (ref #store.2))"}, {"true", "(> (wh:stock plate) (wh:stock mug))"}},
			offTarget: edits{{"#store.4", "#store.1"}, {"]", " (ref #store.3)]"}, {"(ref #store.2) ", ""}, {"true", "false"}, {"[(ref #store.2) (ref #store.4)]", "store"}},
		},
		"records": {
			right:     edits{{"{item mug count 3} {item plate count 6}", `{count 6 item "plate"} {item mug count 3}`}},
			offTarget: edits{{"6", "2"}, {" {item plate count 6}", ""}},
			invalid:   edits{{"count 3", "n 3"}},
		},
		"unless": {
			right: edits{
				{"(and (<= (wh:weight p-2) 30kg) (not (wh:locked dock-2)))", "(not (or (wh:locked dock-2) (> (wh:weight p-2) 30000g)))"},
				{"(not (wh:locked dock-2))", "(= (wh:locked dock-2) false)"}, {"(not (wh:locked dock-2))", "(!= (wh:locked dock-2) true)"}, {"road", "road :insure null"},
			},
			offTarget: edits{{"(and", "(or"}, {"(<=", "(<"}, {"(not (wh:locked dock-2))", "(wh:locked dock-2)"}, {"road", "road :insure 5EUR"}, {"30kg", "30lb"}},
		},
		"claim": {
			right:     edits{{"#lee.4", "(ref #lee.4)"}},
			offTarget: edits{{"lee.4", "lee.1"}, {"o-8", "o-6"}, {"lost", "late"}, {" :claim #lee.4", ""}},
			invalid:   edits{{"lost", "missing"}},
		},
		"deadline": {right: edits{{"2027-05-04T17:30+02:00", "20270504T1530Z"}}, offTarget: edits{{"+02:00", "Z"}, {"05-04", "05-03"}, {"air", "road"}}, invalid: edits{{"EUR", "USD"}}},
		"rows": {
			right:     edits{{"{$p p-2 $w 2.4kg} {$p p-3 $w 5lb}", "{$w 2.26796185kg $p p-3} {$p p-2 $w 2400g}"}},
			offTarget: edits{{"]", " {$p p-4 $w 2000g}]"}, {" {$p p-3 $w 5lb}", ""}, {"5lb", "5kg"}},
		},
		"between": {
			right:     edits{{"(>= (wh:temp lab-1) 18C) (< (wh:temp lab-1) 25C)", "(not (>= (wh:temp lab-1) 25C)) (not (< (wh:temp lab-1) 18C))"}},
			offTarget: edits{{"(>=", "(>"}, {"(< ", "(<= "}, {"40mg", "4mg"}},
		},
		"remainder": {right: edits{{"135EUR", "(calc:sub 180EUR 45EUR)"}}, offTarget: edits{{"135", "105"}, {"135", "180"}, {"damaged", "late"}}},
		"result": {
			right:     edits{{`track "00417" cost 12.05EUR`, `cost 12.050EUR "track" "00417"`}, {"}", " parcel p-1}"}},
			offTarget: edits{{`"00417"`, "417"}, {"12.05", "12.5"}, {"cost", "price"}, {"^ann.1", "^ann.2"}},
		},
		"two-facts": {
			right:     edits{{"(> (wh:stock plate) (wh:stock mug))", "(< (wh:stock mug) (wh:stock plate))"}, {":from shelf-4 :to shelf-9", ":to shelf-9 :from shelf-4"}},
			offTarget: edits{{":from shelf-4 :to shelf-9", ":to shelf-4 :from shelf-9"}, {"24", "12"}, {"(>", "(<"}},
		},
		"which-items": {
			right:     edits{{"$item", "$x"}, {"(wh:stock $item 0)", "(= (wh:stock $x) 0)"}, {"(wh:stock $item 0)", "(and (= 0 $k) (wh:stock $x $k))"}},
			offTarget: edits{{" 0", " $n"}, {"$item", "mug"}, {"(A", "(S"}},
		},
		"condition-holds":   {right: edits{{"PT15M", "PT900S"}}, offTarget: edits{{"PT15M", "PT25M"}, {" :t PT15M", ""}, {"(K plant.4>ann ^ann.1", "(N plant.4>ann ^ann.1 :w warm"}}},
		"rule":              {right: edits{{"within-payment", `(nl en "185 EUR is more than was paid")`}}, invalid: edits{{"(N", "(K"}}},
		"withdraw-heaviest": {right: edits{{"overloaded", `(nl en "too heavy")`}}, offTarget: edits{{"^ann.2", "^ann.1"}, {"^ann.2", "^ann.3"}}},
	}
}

func TestOtherSpellingsPassAndNearMissesFail(t *testing.T) {
	plain, typed := plainVariants(), typedVariants()
	for _, q := range slices.DeleteFunc(writing(t), func(q Question) bool { return q.mode != Full }) {
		v, ok := plain[q.name]
		if !ok {
			v = typed[q.name]
		}
		if len(v.right) == 0 || len(v.offTarget)+len(v.invalid) == 0 {
			t.Errorf("%s needs another right spelling, and a near miss", q.name)
		}
		for want, list := range map[Outcome]edits{Correct: v.right, OffTarget: v.offTarget, Invalid: v.invalid} {
			for _, edit := range list {
				reply := strings.Replace(q.want, edit[0], edit[1], 1)
				if got, detail := q.judge(reply); got != want || reply == q.want {
					t.Errorf("%s: %s is %s (%s), want %s", q.name, reply, got, detail, want)
				}
			}
		}
	}
}

func TestOnlyTypedSituationsTeachWords(t *testing.T) {
	for _, q := range writing(t) {
		_, typed := typedVariants()[q.name]
		if strings.Contains(q.system, "(wh:dose tank=text :salt (qty mg))") != typed {
			t.Errorf("%s, %s: the system prompt is\n%s", q.name, q.mode, q.system)
		}
	}
}
