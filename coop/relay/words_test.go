package relay_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/relay"
	"github.com/aicl-go/aicl/internal/testing/bustest"
	"github.com/aicl-go/aicl/vocab"
)

const shop = `(vocab shop)
(fact shop:paid :gloss "Paid." :args [(order text)] :ret (qty EUR) :source @orders)
(fact shop:open :gloss "The till is open.")
(action shop:refund :gloss "Pay back." :args [(order text)] :keys {amount (qty EUR)} :ret {txn text})
(rule within :gloss "Within the payment." :on (shop:refund $o :amount $x) :must (<= $x (shop:paid $o)))
(rule large :gloss "A manager approves." :on (shop:refund :amount $x) :when (> $x 150EUR) :approval @manager)`

// shopRelay serves store with a bus of its own, as another process would.
func shopRelay(t testing.TB, store bus.Store, opts relay.Options) caller {
	words, err := vocab.Parse(shop)
	bustest.Check(t, err)
	opts.Check.Vocabulary = words
	address, _ := serve(t, bus.New(store, bus.Options{Vocabulary: words}), opts)
	t.Cleanup(http.DefaultClient.CloseIdleConnections) // or the relay would wait for those that were never used
	return caller{TB: t, address: address, token: opts.Token}
}

func refund(amount int) string {
	return fmt.Sprintf(`{"act":"do","to":"billing","word":"shop:refund","in":{"order":"A-1","amount":%d}}`, amount)
}

func TestARefundFromPlainJSONAlone(t *testing.T) {
	c := shopRelay(t, bus.NewMemoryStore(), relay.Options{})
	c.want("PUT /words?as=orders", `{"serves":["shop:paid"]}`, 200, `"stored":true`)
	c.want("PUT /words?as=orders", `{"serves":["shop:paid"]}`, 200, `"stored":false`)
	c.want("PUT /words?as=billing", `{"serves":["shop:refund","shop:open"],"timeout":30}`, 200, `:timeout PT30S`)
	c.want("GET /words", "", 200, `"ret":{"type":"(qty EUR)","unit":"EUR"},"sources":["orders"],"servers":["orders"]`, `"approvers":["manager"]`)

	c.want("POST /c/c?as=support", `{"act":"do","word":"shop:refund","in":{"order":"A-1","amount":160.5},"if":"(shop:open)","timeout":600}`, 200,
		`"id":"support.1"`, `@support>@billing (shop:refund \"A-1\" :amount 160.5EUR)`, ":by ")
	c.want("GET /owed?for=billing", "", 200, `"word":"shop:refund","in":{"order":"A-1","amount":"160.5EUR"}`, "!taken")
	c.want("POST /c/c/answer/support.1?as=billing", `{"value":1}`, 409)
	const takeIt, open = "POST /c/c/take/support.1?as=billing", `{"facts":[{"fact":"(shop:open)","value":true}]}`
	for _, ask := range []string{"first", "after the approval"} {
		c.want(takeIt, "", 200, `"state":"needs-facts"`, `"needs":[{"fact":"(shop:open)","word":"shop:open","in":{}}]`)
		c.want(takeIt, `{"facts":[{"fact":"(shop:open)","value":3}]}`, 400, "facts[0].value")
		c.want(takeIt, open, 200, `"state":"awaits-facts"`)
		id := firstOwed(t, c.want("GET /owed?for=orders&wait=30", "", 200, `"word":"shop:paid","in":{"order":"A-1"}`))
		c.want("POST /c/c/answer/"+id+"?as=orders", `{"value":240}`, 200, `{$value 240EUR}`)
		c.want("POST /c/c/answer/"+id+"?as=orders", `{"value":241}`, 200, `"stored":false`)
		if ask == "first" {
			c.want(takeIt, "", 200, `"state":"awaits-approval"`, `"approvers":["manager"]`)
			c.want("POST /c/c?as=manager", `{"act":"acc","reply":"`+firstOwed(t, c.want("GET /owed?for=manager", "", 200, `"act":"prop"`))+`"}`, 200)
		}
	}
	c.want(takeIt, "", 200, `"state":"taken","fresh":true`, "(ok ")
	c.want(takeIt, "", 200, `"state":"taken","fresh":false`, "(ok ")
	c.want("GET /owed?for=billing", "", 200, `"taken":true`)
	c.want("POST /c/c/answer/support.1?as=billing", `{"value":{"txn":"t-1"}}`, 200, `"act":"done"`)
	c.want("POST /c/c/answer/support.1?as=billing", `{"value":{"txn":"t-1"}}`, 200, `"stored":false`)
	c.want("POST /c/c/answer/support.1?as=billing", `{"interrupted":""}`, 200, `"stored":false`)
	c.want("GET /c/c?format=plain&for=support", "", 200, `"value":{"txn":"t-1"},"closes":true,"outcome":"succeeded"`)
	c.want("GET /inbox?format=plain&for=orders", "", 200, `"value":"240EUR","closes":true`)
	c.want("GET /owed?for=billing", "", 200, `"requests":[]`)
	c.want("GET /c/c/check", "", 200, "clean")

	c.want("POST /c/d?as=support", refund(100), 200)
	c.want("POST /c/d/take/support.1?as=billing", "", 200, "awaits-facts")
	c.want("POST /c/d/answer/billing.1?as=orders", `{"value":"20EUR"}`, 200)
	c.want("POST /c/d/take/support.1?as=billing&wait=30", "", 200, `"state":"refused"`, `"rule":"within"`, "100EUR")
	c.want("GET /c/d?format=plain&after=3", "", 200, `"rule":"within","closes":true,"outcome":"failed"`)

	c.want("POST /c/e?as=support", refund(1), 200)
	c.want("POST /c/e/take/support.1?as=billing&only_in=c", "", 200, "acts only in")
	c.want("PUT /words?as=orders", `{"serves":[]}`, 200, `"act":"retract"`)
	c.want("GET /words", "", 200, `"sources":["orders"],"servers":[]`)
}

func firstOwed(t testing.TB, answer string) string {
	var owed struct{ Requests []struct{ ID string } }
	if err := json.Unmarshal([]byte(answer), &owed); err != nil || len(owed.Requests) == 0 {
		t.Fatalf("nothing is owed in %s: %v", answer, err)
	}
	return owed.Requests[0].ID
}

func TestAnswersAreReadBackAsTheyWereGiven(t *testing.T) {
	c := shopRelay(t, bus.NewMemoryStore(), relay.Options{})
	const paid = `{"act":"ask","to":"orders","word":"shop:paid",`
	for i, test := range []struct{ draft, answer, stored, read string }{
		{paid + `"in":{"order":"A"}}`, `{"value":null}`, "(none)", `"value":null`},
		{paid + `"in":{"order":"A"}}`, `{"value":"soon"}`, "(fail ", `"code":"internal"`},
		{paid + `"in":{"order":"A"}}`, `{"fail":"not-found","why":"No such order."}`, "(fail ", `"reason":"No such order.","code":"not-found"`},
		{paid + `"in":{"order":"A"}}`, `{"no":"Closed."}`, "(no ", `"reason":"Closed.","closes":true`},
		{paid + `"want":["order"]}`, `{"rows":[{"order":"A","value":1}]}`, `$value 1EUR`, `"rows":[{"order":"A","value":"1EUR"}]`},
		{paid + `"want":["order"]}`, `{"rows":[]}`, "(none)", `"rows":[]`},
		{`{"act":"ask","to":"orders","word":"shop:open"}`, `{"value":false}`, " false", `"value":false`},
		{`{"act":"ask","to":"orders","word":"x:temp","in":{"a":"oslo"}}`, `{"value":[4]}`, "{$value [4]}", `"word":"x:temp","in":{"a":"oslo"}`},
		{`(ask >orders (x:temp oslo $t))`, `{"value":4}`, "{$t 4}", `"value":4`},
		{`(A >orders (x:temp $c $t))`, `{"rows":[{"c":"a","t":1},{"c":"b","t":2}]}`, `$t 2`, `"rows":[{"c":"a","t":1},{"c":"b","t":2}]`},
		{`(ask >orders (x:warm oslo))`, `{"value":"very"}`, `very`, `"value":"very"`},
		{`(do >orders (x:go now))`, `{"fail":"limit"}`, "(fail ", `"code":"limit"`},
		{`(prop >orders (x:go now))`, `{"no":"Later."}`, "(rej ", `"outcome":"failed"`},
	} {
		conv := fmt.Sprint("/c/c", i)
		c.want("POST "+conv+"?as=u", test.draft, 200)
		c.want("POST "+conv+"/answer/u.1?as=orders", test.answer, 200, test.stored)
		c.want("GET "+conv+"?format=plain", "", 200, test.read, `"closes":true`)
	}
}

func TestAnOutcomeIsKeptOnce(t *testing.T) {
	store := bus.NewMemoryStore()
	c, restarted := shopRelay(t, store, relay.Options{}), shopRelay(t, store, relay.Options{})
	for _, conv := range []string{"retracted", "interrupted", "large"} {
		c.want("POST /c/"+conv+"?as=u", `{"act":"do","to":"w","word":"x:go"}`, 200)
		c.want("POST /c/"+conv+"/take/u.1?as=w", "", 200, `"fresh":true`)
	}
	c.want("POST /c/retracted?as=u", `{"act":"retract","reply":"u.1","why":"Too slow."}`, 200)
	restarted.want("POST /c/interrupted/answer/u.1?as=w", `{"interrupted":"It died."}`, 200, "coop:interrupted")
	c.want("GET /c/interrupted?format=plain", "", 200, `"reason":"It died.","code":"internal","interrupted":true`)
	for _, conv := range []string{"retracted", "interrupted"} {
		c.want("POST /c/"+conv+"/answer/u.1?as=w", `{"value":7}`, 200, `(coop:outcome (ref #u.1) (done 7))`)
		restarted.want("POST /c/"+conv+"/answer/u.1?as=w", `{"value":7}`, 200, `"stored":false`)
	}
	c.want("POST /c/large/answer/u.1?as=w", `{"value":"`+strings.Repeat("x", bus.MaxMessageBytes)+`"}`, 200, "(blob sha256:")
	c.want("GET /c/large?format=plain", "", 200, `"blobs":["sha256:`)
	c.want("DELETE /conversations/large", "", 204)
	c.want("POST /c/large?as=u", `{"act":"do","to":"w","word":"x:go"}`, 200, `"id":"u.1"`)
	c.want("POST /c/large/take/u.1?as=w&epoch=0", "", 410)
}

func TestASubscriptionIsOwedUntilItsUnsub(t *testing.T) {
	store := bus.NewMemoryStore()
	c, restarted := shopRelay(t, store, relay.Options{}), shopRelay(t, store, relay.Options{})
	const event = "POST /c/c/answer/u.1?as=orders"
	c.want("POST /c/c?as=u", `{"act":"sub","to":"orders","word":"shop:paid","in":{"order":"A"}}`, 200)
	c.want(event, `{"value":1}`, 200, `"n":3`)
	restarted.want(event, `{"value":"1EUR"}`, 200, `"stored":false`)
	restarted.want(event, `{"value":2}`, 200, `"n":4`)
	c.want("GET /c/c?format=plain", "", 200, `"value":"2EUR"`, "!closes")
	var owed struct{ Next string }
	bustest.Check(t, json.Unmarshal([]byte(c.want("GET /owed?for=orders", "", 200, `"taken":true`, `"act":"sub"`)), &owed))
	restarted.want("GET /owed?for=orders&wait=0.01&after="+owed.Next, "", 200, owed.Next)
	var waiter sync.WaitGroup
	waiter.Go(func() {
		restarted.want("GET /owed?for=orders&wait=60&after="+owed.Next, "", 200, `"act":"unsub"`, `!"act":"sub"`)
	})
	c.want("POST /c/c?as=u", `{"act":"unsub","reply":"u.1"}`, 200)
	waiter.Wait()
	c.want(event, `{"value":3}`, 200, `"stored":false`)
	c.want("POST /c/c/answer/u.2?as=orders", `{}`, 200, `"act":"ok"`)
	c.want("GET /owed?for=orders", "", 200, `"requests":[]`)
}

func TestRacesAcrossTwoRelaysHaveOneWinner(t *testing.T) {
	store := bus.NewMemoryStore()
	relays := []caller{shopRelay(t, store, relay.Options{}), shopRelay(t, store, relay.Options{})}
	const keys, draft = 10, `{"act":"do","to":"w","word":"x:go"}`
	var answers sync.Map
	var fresh, stored atomic.Int32
	var clients sync.WaitGroup
	for i := range keys * 4 {
		clients.Go(func() {
			c := relays[i/keys%2]
			answer := c.keyed(fmt.Sprint(i%keys)).want("POST /c/c?as=u", draft, 200)
			if first, _ := answers.LoadOrStore(i%keys, answer); first != answer {
				t.Errorf("one key got %s and %s", first, answer)
			}
			var sent struct{ ID string }
			_ = json.Unmarshal([]byte(answer), &sent)
			fresh.Add(int32(strings.Count(c.want("POST /c/c/take/"+sent.ID+"?as=w", "", 200), `"fresh":true`)))
			stored.Add(int32(strings.Count(c.want("POST /c/c/answer/"+sent.ID+"?as=w", `{"value":1}`, 200), `"stored":true`)))
		})
	}
	clients.Wait()
	if fresh.Load() != keys || stored.Load() < keys {
		t.Errorf("%d requests had leave to act %d times, and %d results", keys, fresh.Load(), stored.Load())
	}
	restarted := shopRelay(t, store, relay.Options{})
	if first, _ := answers.Load(0); restarted.keyed("0").want("POST /c/c?as=u", `{"act":"ok"}`, 200) != first {
		t.Errorf("after a restart the key no longer gets %s", first)
	}
	restarted.want("GET /conversations/c", "", 200, fmt.Sprintf(`"messages":%d`, 3*keys))
	restarted.keyed("0").want("POST /c/c?as=other", draft, 200, `"id":"other.1"`)
}

func TestAKeyGetsItsWarningsAgainAfterARestart(t *testing.T) {
	store := bus.NewMemoryStore()
	c := shopRelay(t, store, relay.Options{})
	drafts := []string{`(ask >w (temp oslo $t))`, `(ask >w (temp rome $t))`, `(tell >w (wind oslo) (rain oslo))`, `(ask >w (x:rain $t))`}
	var first []string
	for _, draft := range drafts {
		first = append(first, c.keyed(draft).want("POST /c/c?as=u", draft, 200))
	}
	for _, c := range []caller{c, shopRelay(t, store, relay.Options{})} {
		for i, draft := range drafts {
			c.keyed(draft).want("POST /c/c?as=u", draft, 200, first[i])
		}
	}
	c.keyed(drafts[0]).want("POST /c/c?as=u", drafts[0], 200, "unresolved-term")
}

// stallingStore calls before ahead of each append.
type stallingStore struct {
	bus.Store
	before func()
}

func (s stallingStore) Append(ctx context.Context, conv bus.Conv, last bus.Mark, data []byte) (bus.Mark, error) {
	s.before()
	return s.Store.Append(ctx, conv, last, data)
}

func TestAKeyHoldsWhenARelayStallsAndIdsJump(t *testing.T) {
	const draft = `{"act":"do","to":"w","word":"x:go"}`
	store := bus.NewMemoryStore()
	other := shopRelay(t, store, relay.Options{})
	slow := shopRelay(t, stallingStore{store, sync.OnceFunc(func() {
		other.want("POST /c/c", "(tell #u.9 @u>@w true)", 200)
		other.keyed("k").want("POST /c/c?as=u", draft, 200, `"u.10"`)
	})}, relay.Options{})
	slow.keyed("k").want("POST /c/c?as=u", draft, 200, `"u.10"`)
	other.want("GET /conversations/c", "", 200, `"messages":2`)
}

// Else a performer that has read the first do would get the leave that the second has earned.
func TestAnIdThatIsUsedAgainStandsForNeitherRequest(t *testing.T) {
	c := shopRelay(t, bus.NewMemoryStore(), relay.Options{})
	c.want("POST /c/c", `(do #u.1 @u>@w (shop:refund "A" :amount 900EUR))`, 200)
	c.want("POST /c/c", `(do #u.1 @u>@w (x:harmless) :conv other)`, 200)
	c.want("POST /c/c/take/u.1?as=w", "", 409, "n=")
	c.want("POST /c/c/answer/u.1?as=w", `{"no":"x"}`, 409, "n=")
	c.want("POST /c/c/take/u.1?as=w&n=1", "", 200, `"fresh":false`)
	c.want("POST /c/c/take/u.1?as=w&n=2", "", 200, `"fresh":true`, ":conv other")
	c.want("POST /c/c/take/u.2?as=w&n=2", "", 404)
	c.want("POST /c/c/take/u.1?as=w&n=99", "", 404)

	c.want("POST /c/d", `(prop #u.1 @u>@w (x:harmless))`, 200)
	c.want("POST /c/d", `(prop #u.1 @u>@w (shop:refund "A" :amount 900EUR) :conv other)`, 200)
	c.want("POST /c/d?as=w", `{"act":"acc","reply":"u.1"}`, 409, ":digest")
}

func TestAPollRetractsWhatWasAskedForAWithdrawnDo(t *testing.T) {
	store := bus.NewMemoryStore()
	c, restarted := shopRelay(t, store, relay.Options{}), shopRelay(t, store, relay.Options{})
	c.want("PUT /words?as=orders", `{"serves":["shop:paid"]}`, 200)
	c.want("POST /c/c?as=u", refund(200), 200)
	c.want("POST /c/c/take/u.1?as=billing", "", 200, "awaits-facts")
	c.want("POST /c/c/answer/billing.1?as=orders", `{"value":240}`, 200)
	c.want("POST /c/c/take/u.1?as=billing", "", 200, "awaits-approval")
	restarted.want("GET /owed?for=billing", "", 200, `"u.1"`)
	c.want("GET /owed?for=manager", "", 200, `"act":"prop"`)
	c.want("POST /c/c?as=u", `{"act":"retract","reply":"u.1","why":"Never mind."}`, 200)
	restarted.want("GET /owed?for=billing", "", 200, `"requests":[]`)
	c.want("GET /owed?for=manager", "", 200, `"requests":[]`)
	c.want("GET /c/c/check", "", 200, "clean")
}

func TestADraftTakesItsSenderAndInstantsAsTheyAreRead(t *testing.T) {
	c := shopRelay(t, bus.NewMemoryStore(), relay.Options{})
	c.want("POST /c/c?as=u", `{"act":"do","from":"u","to":"w","word":"x:go","keys":{"by":"2999-01-01T00:00:00Z"}}`, 200, ":by 2999-01-01T00:00Z")
	c.want("POST /c/c?as=u", `{"act":"do","from":"w","to":"w","word":"x:go"}`, 400, "?as= names @u")
	c.want("POST /c/c?as=u", `{"act":"do","to":"w","word":"x:go","keys":{"by":"soon"}}`, 400, ":by must be an instant")
}

func TestAWrongBodyNamesItsMember(t *testing.T) {
	c := shopRelay(t, bus.NewMemoryStore(), relay.Options{})
	c.want("POST /c/c?as=u", `{"act":"do","to":"w","word":"x:go"}`, 200)
	const send, answer = "POST /c/c?as=u", "POST /c/c/answer/u.1?as=w"
	for _, test := range [][3]string{
		{send, `{}`, "act"}, {send, `{"act":"dp"}`, `\"act\"`}, {send, `{"act":3}`, "act"}, {send, `{"act":"do","act":"do"}`, "act"},
		{send, `{"act":"do","wrod":"x"}`, "wrod"}, {send, `{"act":"do","to":"a b"}`, `\"to\"`}, {send, `{"act":"ok","reply":"#a"}`, `\"reply\"`},
		{send, `{"act":"do","word":"shop:refnd"}`, "did you mean shop:refund"}, {send, `{"act":"ask","word":"shop:refund"}`, "takes a do"},
		{send, `{"act":"do","word":"shop:refund","in":{"order":"A","amount":"5kg"}}`, "amount"},
		{send, `{"act":"do","word":"shop:refund","in":{"order":"A","amount":5}}`, `\"to\"`},
		{send, `{"act":"do","word":"x:go","in":[]}`, "in"}, {send, `{"act":"do","word":"x:go","want":["k"]}`, `\"want\"`},
		{send, `{"act":"do","to":"w","word":"x:go","if":"(x"}`, `\"if\"`}, {send, `{"act":"do","timeout":-1}`, "timeout"},
		{send, `{"act":"ok","reply":"nope.1"}`, "nope.1"}, {send, `{"act":"tell","to":"w"}`, "body"}, {send, ``, "one draft"}, {send, `(ask >w`, "error"},
		{send, `(tell #w.1 @w>@u true)`, "@w"}, {"POST /c/c?as=", `(tell >w true)`, "as must"},
		{answer, `{"value":1,"no":"x"}`, "one of"}, {answer, `{"fail":"notfound"}`, "not-found"}, {answer, `{"rows":[1]}`, "rows"}, {answer, `[]`, "object"},
		{"POST /c/c/take/u.1?as=w", `{"facts":[{}]}`, "fact"}, {"PUT /words?as=w", `{}`, "serves"}, {"PUT /words?as=w", `{"serves":["shop:paid"]}`, ":source"},
		{"GET /owed", "", "for must"}, {"GET /c/c?format=xml", "", "format"}, {"POST /names/w/lease", "", "holder"},
	} {
		t.Log(c.want(test[0], test[1], 400, test[2]))
	}
	c.want("POST /c/c/answer/u.1?as=other", `{}`, 404)
	c.want("GET /conversations/c", "", 200, `"messages":1`)
}

func TestALeasePassesToAStandby(t *testing.T) {
	c := shopRelay(t, bus.NewMemoryStore(), relay.Options{})
	c.want("POST /names/w/lease?holder=1&busy=1&seconds=300&wait=60", "", 200, `"held":true,"others_busy":false`)
	c.want("POST /names/w/lease?holder=2&seconds=300", "", 200, `"held":false,"others_busy":true`)
	c.want("DELETE /names/w/lease?holder=1", "", 204)
	c.want("POST /names/w/lease?holder=2&seconds=300&wait=60", "", 200, `"held":true,"others_busy":false`)
	c.want("POST /names/w/lease?holder=2&seconds=1", "", 200)
	c.want("POST /names/w/lease?holder=3&seconds=300&wait=60", "", 200, `"held":true`) // once that term is over
}

func TestMetricsSumUsage(t *testing.T) {
	c := shopRelay(t, bus.NewMemoryStore(), relay.Options{})
	for i := range 102 {
		c.want(fmt.Sprintf("POST /c/c%d?as=a%[1]d", i), fmt.Sprintf(`(tell >b true :usage {in %d out 1})`, i+1), 200)
	}
	page := c.want("GET /metrics", "", 200, `agent_usage_tokens{agent="a101",direction="in"} 102`, `{agent="",direction="in"} 3`, `{conversation="c101",direction="out"} 1`)
	if got := strings.Count(page, "_usage_tokens{"); got != 2*(101+100) {
		t.Errorf("%d series", got)
	}
}

// The ratio is the time of an /owed that shows a new ask, beside 10,000 finished conversations to that beside 100.
func BenchmarkOwed(b *testing.B) {
	var callers []caller
	for _, finished := range []int{100, 10_000} {
		store := bus.NewMemoryStore()
		filled := bus.New(store, bus.Options{})
		for i := range finished {
			bustest.Send(b, filled, bus.Conv(fmt.Sprint("old", i)), do, ok, "(done #b.2 @b>@a ^a.1)")
		}
		c := shopRelay(b, store, relay.Options{})
		c.want("GET /owed?for=b", "", 200, `"requests":[]`)
		callers = append(callers, c)
	}
	var spent [2]time.Duration
	for n := 1; b.Loop(); n++ {
		for i, c := range callers {
			c.want("POST /c/new?as=a", `(ask >b (x:temp $t))`, 200)
			start := time.Now()
			c.want("GET /owed?for=b", "", 200, "x:temp")
			spent[i] += time.Since(start)
			c.want(fmt.Sprintf("POST /c/new/answer/a.%d?as=b", n), `{"value":4}`, 200)
		}
	}
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "10000/100")
}
