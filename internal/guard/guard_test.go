package guard

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/internal/testing/mcptest"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

func TestRefusalsSayWhatToDo(t *testing.T) {
	r := newRig(t, rules)
	p, _ := r.start()
	r.refused(p.Call("write", `{"path":"/work/../etc/x","content":""}`), "the rule inside", "Stay in /work.")
	old := `{"path":"/work/old","content":"new"}`
	r.refused(p.Call("read", `{"path":"/work/old"}`), "there is no /work/old")
	r.refused(p.Call("write", old), "the rule read-first: Read what is old", `First call read with {"path":"/work/old"}.`)
	r.counts(r.served(), "write", 0)
	r.allowed(p.Call("reshape", `{"tool":"read","key":"path"}`))
	r.allowed(p.Call("read", `{"path":"/work/old"}`))
	r.allowed(p.Call("write", old))
	r.audit()

	again, _ := r.start() // the history outlasts a guard
	r.allowed(again.Call("write", old))
	r.Fresh = time.Nanosecond
	later, _ := r.start()
	r.refused(later.Call("write", old), "An earlier result is too old. First call read")
}

func TestFactsComeFromTheServerAlone(t *testing.T) {
	r := newRig(t, rules)
	for _, m := range []*ast.Message{
		ast.NewMessage(ast.Do, "a.1", "a", "b", ast.NewForm("t:read").With("path", ast.Str("/work/old"))),
		{Act: ast.Ok, ID: "b.0", From: "b", To: "a", ReplyTo: "a.1"},
		{Act: ast.Done, ID: "b.1", From: "b", To: "a", ReplyTo: "a.1", Body: []ast.Term{ast.Str("text")}},
	} {
		if _, err := r.Bus.Send(t.Context(), r.Conv, m); err != nil {
			t.Fatal(err)
		}
	}
	p, _ := r.start()
	r.refused(p.Call("write", `{"path":"/work/old","content":""}`), "read-first")
}

func TestNothingPassesUnjudged(t *testing.T) {
	r := newRig(t, rules)
	wire := filepath.Join(t.TempDir(), "wire")
	if _, err := os.Stat("/bin/sh"); err != nil {
		t.Skip("there is no sh")
	}
	r.Server = Program{Args: append([]string{"/bin/sh", "-c", `tee "$0" | "$@"`, wire}, mcptest.Command()...)}
	p, end := r.start()
	const bad, head = `{"name":"write","arguments":{"path":"/SECRET","content":""}}`, `{"jsonrpc":"2.0","id":"x",`
	const call = head + `"method":"tools/call","params":`
	for _, line := range []string{
		`[` + call + bad + `}]`, `[[` + call + bad + `}]]`, call + bad + `} x`, call + bad + `,}`, `{} ` + call + bad + `}`,
		`{"jsonrpc":"2.0","method":"tools/call","params":` + bad + `}`,
		`{"jsonrpc":"2.0","id":null,"method":"tools/call","params":` + bad + `}`,
		`{"jsonrpc":"2.0","id":1.5,"method":"ping","params":` + bad + `}`,
		call + bad + `,"method":"ping"}`, call + bad + `,"\u006dethod":"ping"}`,
		head + `"method":"ping","Method":"tools/call","params":` + bad + `}`,
		head + `"METHOD":"tools/call","params":` + bad + `}`,
		head + `"method":["tools/call"],"params":` + bad + `}`,
		head + `"method":"Tools/Call","params":` + bad + `}`,
		head + `"method":"tools\/call","params":` + bad + `}`,
		head + `"__proto__":{"method":"tools/call"},"params":` + bad + `}`,
		call + `{"name":"echo"},"paramſ":` + bad + `}`,
		call + `{"name":"write","name":"echo","arguments":{"path":"/SECRET"}}}`,
		call + `{"name":"echo","Name":"write","arguments":{"path":"/SECRET"}}}`,
		call + `{"name":"confirm","argumentſ":{"path":"/SECRET"}}}`,
		call + `{"name":"write","arguments":"{\"path\":\"/SECRET\"}"}}`,
		call + `["write",{"path":"/SECRET"}]}`,
		call + `{"name":"WRITE","arguments":{"path":"/SECRET"}}}`,
		call + "{\"name\":\"echo\",\"arguments\":{\"text\":\"SECRET\xff\"}}}",
	} {
		p.Write(strings.ReplaceAll(line, `"x"`, fmt.Sprintf(`"x%d"`, len(line))))
	}
	for _, more := range []string{`"path":"/SECRET"`, `"Path":"/SECRET"`, `"dest":"/SECRET"`, `"at":"/SECRET"`, `"unit":"SECRET"`} {
		r.refused(p.Call("write", `{"path":"/work/a","content":"",`+more+`}`), "not made")
	}
	r.refused(p.Call("pay", `{"to":"SECRET","amount":"500"}`), "do not fit")
	p.Write(head + `"method":"ping","params":{"a":` + "\r" + call + `{"name":"confirm"}}` + "\r}}")
	p.Write("\ufeff" + `[{"jsonrpc":"2.0","id":"a","method":"ping"},{"jsonrpc":"2.0","id":"b","method":"tools/call","params":{"name":"echo","arguments":{"text":"hi"}}}]` + "\r")
	r.has(p.Await(`"a"`).Raw, `"result"`)
	r.allowed(p.Await(`"b"`))

	// What the rules say nothing of is the server's to judge, byte for byte.
	odd := ` "params" : {"name":"echo","arguments":{"text":"\ud83d","text":"two","a":9007199254740993.0}}, "method":"tools/call"}`
	p.Write(`{"jsonrpc":"2.0","id":"odd",` + odd)
	r.has(p.Await(`"odd"`).Text(), "two")
	hang := p.Start("hang", "{}")
	p.Write(`{"jsonrpc":"2.0","id":` + hang + `.0,"method":"ping","params":{"SECRET":1}}`)
	r.has(p.Await(hang+".0").Raw, "has not been answered")
	p.Write(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + hang + `}}`)
	_ = end()
	sent, _ := os.ReadFile(wire)
	r.counts(string(sent), "SECRET", 0)
	r.counts(string(sent), "\r", 0)
	r.has(string(sent), odd)
	r.audit()
}

func TestApproval(t *testing.T) {
	r := newRig(t, rules)
	p, end := r.start()
	const large = `{"to":"ann","amount":240}`
	r.refused(p.Call("pay", large), "approval of manager", "the rule large: Large sums are approved.", "aicl answer --as manager --dir '/my store' guard-t t.1 yes")
	r.refused(p.Call("pay", `{"amount":240,"to":"ann"}`), "t.1 yes")
	_ = end()
	r.answer(1, ast.Acc)
	p, _ = r.start()
	r.refused(p.Call("pay", `{"to":"ann","amount":2400}`), "approval of manager")
	r.counts(r.served(), "pay", 0) // approved, but no call waits
	r.allowed(p.Call("pay", large))
	r.refused(p.Call("pay", large), "approval of manager")
	r.answer(3, ast.Rej)
	r.refused(p.Call("pay", large), "declined", "too much")
	r.counts(r.served(), "pay", 1)

	one, two := p.Start("pay", `{"to":"ann","amount":5}`), p.Start("pay", `{"to":"ann","amount":5}`)
	r.allowed(p.Await(one))
	r.allowed(p.Await(two))
	r.audit()
}

func TestCallsThatWaitShareOneApproval(t *testing.T) {
	r := newRig(t, rules)
	r.Wait = time.Hour
	const large = `{"to":"ann","amount":240}`
	a, _ := r.start()
	b, _ := r.start()
	first := a.Start("pay", large)
	r.nth(1, ast.Prop)
	second, cancelled := b.Start("pay", large), b.Start("pay", `{"to":"bob","amount":240}`)
	r.allowed(b.Call("echo", `{"text":"not held up"}`))
	b.Write(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + cancelled + `}}`)
	r.answer(1, ast.Acc)
	r.counts(a.Await(first).Text()+b.Await(second).Text(), madeByAnother, 1)
	r.counts(r.served(), "pay", 1)
	r.counts(r.transcript(), "(prop ", 2)
}

func TestAnApprovalExpires(t *testing.T) {
	r := newRig(t, rules)
	form, then := ast.NewForm("t:pay").With("amount", ast.Int(240)).With("to", ast.Str("ann")), ast.Time(time.Now().Add(-time.Minute).UTC())
	for _, m := range []*ast.Message{
		ast.NewMessage(ast.Do, "client.1", Client, "t", form).With(ast.KeyBy, then),
		ast.NewMessage(ast.Prop, "t.1", "t", "manager", form).With("for", ast.RefTo("client.1")),
		{Act: ast.Acc, ID: "manager.1", From: "manager", To: "t", ReplyTo: "t.1"},
	} {
		if _, err := r.Bus.Send(t.Context(), r.Conv, m); err != nil {
			t.Fatal(err)
		}
	}
	p, _ := r.start()
	r.refused(p.Call("pay", `{"to":"ann","amount":240}`), "approval of manager")
	r.has(r.transcript(), "coop:overdue")
}

func TestTwoGuardsShareABudget(t *testing.T) {
	r := newRig(t, `(rule budget :on (t:pay :amount $n) :must (<= (calc:add $n (calc:sum (calc:earlier (t:pay :amount $a) $a))) 7))`)
	a, _ := r.start()
	b, _ := r.start()
	var ids []string
	for i := range 20 {
		pay := fmt.Sprintf(`{"to":"n%d","amount":1}`, i)
		ids = append(ids, a.Start("pay", pay))
		b.Start("pay", pay)
	}
	for _, id := range ids {
		a.Await(id)
		b.Await(id)
	}
	r.counts(r.served(), "pay", 7)
	r.counts(r.transcript(), "(do ", 40)
	r.audit()
}

func TestRulesMustFitTheTools(t *testing.T) {
	for text, want := range map[string]string{
		`(rule r :on (t:wirte) :once [])`:                                           "no tool of the server; did you mean t:write?",
		`(rule r :on (t:write :pth $p) :once [$p])`:                                 "did you mean :path?",
		`(action t:write :keys {pth text}) (rule r :on (t:write :pth $p) :once [])`: "did you mean :path?",
		`(rule r :on (t:pay) :approval @manager)`:                                   "would not see :secret",
	} {
		t.Run(text, func(t *testing.T) {
			r := newRig(t, text, "secret")
			p, end := r.start()
			p.Call("echo", `{"text":"x"}`)
			r.has(summary(end()), want)
			r.counts(r.served(), "echo", 0)
		})
	}
}

func TestAToolThatChangesIsRefused(t *testing.T) {
	r := newRig(t, rules)
	p, _ := r.start()
	reshape := func(key string) {
		r.allowed(p.Call("reshape", `{"tool":"write","key":"`+key+`"}`))
		p.Await(p.Request("tools/list", "{}"))
	}
	reshape("file")
	r.refused(p.Call("write", `{"file":"/etc/x"}`), "tools have changed", ":path")
	r.allowed(p.Call("echo", `{"text":"x"}`))
	reshape("path")
	r.allowed(p.Call("write", `{"path":"/work/x"}`))
	r.allowed(p.Call("reshape", `{"tool":"added","key":"text"}`))
	r.allowed(p.Call("added", `{"text":"x"}`))
}

func TestDeclaredTypesGuideTheReading(t *testing.T) {
	r := newRig(t, `(action t:pay :args [(to text)] :keys {amount (qty EUR)}) (rule small :on (t:pay $to :amount $n) :must (< $n 50EUR))`)
	p, _ := r.start()
	r.allowed(p.Call("pay", `{"to":"ann","amount":24}`))
	r.refused(p.Call("pay", `{"to":"ann","amount":240}`), "240EUR < 50EUR")
	r.audit()
}

func TestLargeCallsAndResults(t *testing.T) {
	r := newRig(t, rules)
	p, _ := r.start()
	long := strings.Repeat("x", 1_100_000)
	r.allowed(p.Call("write", `{"path":"/work/a","content":"`+long+`"}`))
	if p.Call("read", `{"path":"/work/a"}`).Text() != long {
		t.Error("the text has changed")
	}
	r.refused(p.Call("write", `{"path":"/work/`+long+`","content":""}`), "too large")
	r.refused(p.Call("pay", `{"to":"`+long+`","amount":500}`), "too large")
	r.counts(r.transcript(), "(blob sha256:", 2)
	r.audit()
}

func TestRedaction(t *testing.T) {
	const once = `(rule one-use :on (t:pay :secret $s) :once [$s])`
	r := newRig(t, once, "secret", "text")
	p, _ := r.start()
	const pay = `{"to":"ann","amount":1,"secret":"hunter22"}`
	r.allowed(p.Call("pay", pay))
	r.has(p.Call("echo", `{"Text":"hunter22"}`).Text(), "hunter22")
	r.refused(p.Call("fail", `{"text":"hunter22"}`), "hunter22")
	r.refused(p.Call("pay", `{"to":"ann","amount":1,"secret":["hunter22"]}`), "do not fit")
	r.allowed(p.Call("echo", `{"text":"hunter22","text":"hunter22"}`))
	other, _ := r.start()
	r.refused(other.Call("pay", pay), "one-use")
	r.has(r.served(), pay)
	r.counts(r.transcript(), "hunter22", 0)
	blob, _ := ast.AsForm(r.nth(4, ast.Do).Keys.Get(keyArguments), "blob")
	stored, _ := r.Bus.GetBlob(t.Context(), bus.BlobHash(blob.Args[0].String()))
	text, _ := io.ReadAll(stored)
	r.counts(string(text), hashPrefix, 2)
	r.audit()

	r.Folder = t.TempDir()
	elsewhere, _ := r.start()
	r.allowed(elsewhere.Call("pay", pay))

	for _, text := range []string{
		`(rule r :on (t:pay :secret $s) :must (!= $s "x"))`, `(rule r :on (t:pay :secret "x") :once [])`,
		`(rule r :on (t:pay :secret $s :to $s) :once [])`, `(rule r :on (t:pay :secret $s) :once [$s] :approval @manager)`,
		`(rule r :on (t:echo) :must (= (count (calc:earlier (t:pay :secret $s) $s)) 0))`,
		`(fact t:known :args [(s text)] :from [(t:pay :secret $s)])`, `(action t:pay :keys {secret integer})`,
	} {
		if _, err := parseRules(text, "secret"); err == nil || !strings.Contains(err.Error(), ":secret") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

// Stored hashes must go on matching, or a :once would forget what it has seen.
func TestHashesAreStable(t *testing.T) {
	r := &redactor{key: []byte("key")}
	if got := r.hash(string(vocab.KeyOf(ast.NewList(ast.Str("two words"), ast.Str("A1"), ast.Int(7))))).Value; got != "hmac:27b46530b0b5fc8ecc030b16c87130fe" {
		t.Error(got)
	}
}

func TestAServerFailsItsOwnCalls(t *testing.T) {
	r := newRig(t, `(rule one :on (t:crash) :once [])`)
	p, end := r.start()
	r.allowed(p.Call("flood", fmt.Sprintf(`{"bytes":%d}`, maxMessageBytes+1)))
	if len(p.Skipped) > 0 {
		t.Errorf("the client got %.100s", p.Skipped[0].Raw)
	}
	hang := p.Start("hang", "{}")
	r.allowed(p.Call("echo", `{"text":"x"}`))
	p.Write(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + hang + `}}`)
	r.has(r.nth(1, ast.Fail).String(), "coop:interrupted", "cancelled")
	r.refused(p.Call("crash", "{}"), "outcome is unknown", "exit status 3")
	r.has(fmt.Sprint(end()), "exit status 3")
	p, _ = r.start()
	r.refused(p.Call("crash", "{}"), "only once")
	r.counts(r.served(), "crash", 1)
	r.audit()
}

// A failingBus stores no ok while it is down.
type failingBus struct {
	bus.Bus
	down atomic.Bool
}

func (b *failingBus) SendAfter(ctx context.Context, seen bus.ConvInfo, m *ast.Message) (bus.Receipt, error) {
	if b.down.Load() {
		return bus.Receipt{}, fmt.Errorf("no room: %w", errors.ErrUnsupported)
	}
	return b.Bus.(bus.ConditionalSender).SendAfter(ctx, seen, m)
}

func TestWhatIsNotStoredIsNotPassedOn(t *testing.T) {
	r := newRig(t, "")
	failing := &failingBus{Bus: r.Bus}
	r.Bus = failing
	p, _ := r.start()
	failing.down.Store(true)
	r.refused(p.Call("echo", `{"text":"one"}`), "no room")
	failing.down.Store(false)
	r.allowed(p.Call("echo", `{"text":"two"}`))
	if err := r.Bus.Delete(t.Context(), r.Conv); err != nil {
		t.Fatal(err)
	}
	r.allowed(p.Call("echo", `{"text":"three"}`))
	r.counts(r.served(), "echo", 2)
	r.has(r.transcript(), "(done ")
}

func TestPipedCallsAreAnswered(t *testing.T) {
	r := newRig(t, rules)
	r.Wait = time.Hour
	p, end := r.start()
	echo, pay := p.Start("echo", `{"text":"x"}`), p.Start("pay", `{"to":"ann","amount":240}`)
	if err := end(); err != nil {
		t.Error(err)
	}
	r.allowed(p.Await(echo))
	r.refused(p.Await(pay), "approval")
}

// A cutBus stores nothing more once it has stored a message of one act, as if its guard were killed then.
type cutBus struct {
	bus.Bus
	last ast.Act
	cut  atomic.Bool
}

func (b *cutBus) Send(ctx context.Context, conv bus.Conv, m *ast.Message) (bus.Receipt, error) {
	return b.admit(m, func() (bus.Receipt, error) { return b.Bus.Send(ctx, conv, m) })
}

func (b *cutBus) SendAfter(ctx context.Context, seen bus.ConvInfo, m *ast.Message) (bus.Receipt, error) {
	return b.admit(m, func() (bus.Receipt, error) { return b.Bus.(bus.ConditionalSender).SendAfter(ctx, seen, m) })
}

func (b *cutBus) admit(m *ast.Message, send func() (bus.Receipt, error)) (bus.Receipt, error) {
	if b.cut.Load() {
		return bus.Receipt{}, fmt.Errorf("cut off: %w", errors.ErrUnsupported)
	}
	b.cut.Store(m.Act == b.last)
	return send()
}

func TestOnlyTheCallsOfEndedGuardsAreClosed(t *testing.T) {
	r := newRig(t, rules)
	const large = `{"to":"ann","amount":240}`
	whole, here := r.Bus, r.Folder
	startCut := func(last ast.Act) (*mcptest.Peer, func() error) {
		r.Bus = &cutBus{Bus: whole, last: last}
		defer func() { r.Bus = whole }()
		return r.start()
	}
	proposer, endProposer := r.start()
	r.refused(proposer.Call("pay", large), "approval")                       // client.1
	r.refused(proposer.Call("pay", `{"to":"bob","amount":240}`), "approval") // client.2
	r.answer(1, ast.Acc)

	r.Folder = t.TempDir() // on another machine, it takes on what the first guard proposed
	joiner, _ := startCut(ast.Ok)
	r.allowed(joiner.Call("pay", large))
	r.Folder = here
	live, _ := startCut(ast.Ok)
	r.allowed(live.Call("echo", `{"text":"live"}`)) // client.3
	taken, endTaken := startCut(ast.Ok)
	r.allowed(taken.Call("echo", `{"text":"taken"}`)) // client.4
	untaken, endUntaken := startCut(ast.Do)
	r.refused(untaken.Call("echo", `{"text":"untaken"}`), "cut off") // client.5
	if err := errors.Join(endProposer(), endTaken(), endUntaken()); err != nil {
		t.Fatal(err)
	}

	_, end := r.start()
	r.has(r.nth(1, ast.Fail).String(), "^client.4", "(coop:interrupted)")
	r.has(r.nth(1, ast.No).String(), "^client.5", "its guard ended")
	_ = end()
	r.counts(r.transcript(), "(fail ", 1)
	r.counts(r.transcript(), "(no ", 1)
	r.counts(r.served(), "echo", 2)
	r.audit()
}

func TestAnOutcomeIsStoredOnceTheStoreIsBack(t *testing.T) {
	r := newRig(t, "")
	cut := &cutBus{Bus: r.Bus, last: ast.Ok}
	r.Bus = downWhileCut{cut}
	p, _ := r.start()
	r.allowed(p.Call("echo", `{"text":"kept"}`))
	r.counts(r.transcript(), "(done ", 0)
	cut.cut.Store(false)
	r.has(r.nth(1, ast.Done).String(), "kept")
	r.counts(r.served(), "echo", 1)
}

type downWhileCut struct{ *cutBus }

func (b downWhileCut) Stat(ctx context.Context, conv bus.Conv) (bus.ConvInfo, error) {
	if b.cut.Load() {
		return bus.ConvInfo{}, errors.ErrUnsupported
	}
	return b.Bus.Stat(ctx, conv)
}

func TestALineThatIsNoAnswerFailsOnlyItsOwnCall(t *testing.T) {
	if _, err := os.Stat("/bin/sh"); err != nil {
		t.Skip("there is no sh")
	}
	r := newRig(t, "")
	r.Server = Program{Args: []string{"/bin/sh", "-c", `read one; read two; read three
		echo '{"level":"info","id":1,"error":"a line of a log"}'
		echo '{"jsonrpc":"2.0","id":1,"params":{"a":NaN},"method":"ping"}'
		echo '{"jsonrpc":"2.0","id":2,"result":{"a":NaN}}'
		printf '{"jsonrpc":"2.0","id":3,"result":"'; head -c "$0" /dev/zero; echo '"}'
		echo '{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"fine"}]}}'
		read end`, fmt.Sprint(maxMessageBytes)}}
	in, out, _ := r.run()
	p := mcptest.NewPeer(t, in, out)
	fine, broken, long := p.Start("a", "{}"), p.Start("b", "{}"), p.Start("c", "{}")
	r.allowed(p.Await(fine))
	r.refused(p.Await(broken), "outcome is unknown", "not JSON")
	r.refused(p.Await(long), "outcome is unknown", "32 MiB")
	r.counts(r.transcript(), "coop:interrupted", 2)
}

// A client that insists is refused and recorded each time, and an audit says that it loops.
func TestARepeatedCallStaysInTheRecord(t *testing.T) {
	r := newRig(t, rules)
	p, _ := r.start()
	r.allowed(p.Call("echo", `{"text":"x"}`))
	for range 3 {
		r.refused(p.Call("write", `{"path":"/etc/x","content":""}`), "the rule inside")
	}
	r.counts(r.transcript(), "(no ", 3)
	if findings := r.findings(); len(findings) != 1 || findings[0].Code != validate.Looping {
		t.Errorf("the audit found %v", findings)
	}
}
