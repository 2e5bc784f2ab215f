package sign_test

import (
	"errors"
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/sign"
)

const (
	secret = "AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE"
	public = "iojj3XQJ8ZX9UtstPLpdcspnCb8dlBIb83SIAbQPb1w"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still choose another
	_ = flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func signedLine(text string) string {
	return codec.Sprint(must(must(sign.ParsePrivateKey(secret)).Sign(must(codec.ParseMessage(text)))).Form())
}

func TestSignatureEqualsThePythonImplementations(t *testing.T) {
	const want = "XRQIw0T2I7pFFSaKqnHaDQnb8etAj9OldR2-sj94CUyt9m1iRhB3g3VcuiQO_eaEiPTqOgN-HjPXHeVBCm14CA"
	if got := signedLine("(tell #a.1 @a>@b (x:f 1.0) ~1 :why x :sig old :at 2027-01-02T03:04:00+00:00)"); !strings.Contains(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestAnyChangeFailsVerification(t *testing.T) {
	key := must(sign.ParsePublicKey(public))
	lines := []string{
		signedLine(`(tell #a.1 @a>@b ^b.2 {$t 18.5C $u [1 "é" @c]} :at 2027-01-02T03:04Z :src (s :sig x) ~0.9)`),
		signedLine(`(prop #a.2 @a>* (x:sell bolts 100USD) :by 2027-01-02T03:04+09:00)`),
	}
	pieces := append(strings.Split(`019abzAZ_-.:="[] `, ""), "", " x ", " :k v ", " ~0.5 ", `\n`)
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.SampledFrom(lines).Draw(t, "line")
		at := rapid.IntRange(0, len(line)-1).Draw(t, "at")
		end := min(len(line), at+rapid.IntRange(0, 3).Draw(t, "cut"))
		m, err := codec.ParseMessage(line[:at] + rapid.SampledFrom(pieces).Draw(t, "piece") + line[end:])
		if err != nil {
			return
		}
		if same, err := codec.Sprint(m.Form()) == line, key.Verify(m); same != (err == nil) {
			t.Fatalf("%s\nunchanged: %t, but Verify says %v", codec.Sprint(m.Form()), same, err)
		}
	})
}

func TestOnlyOneSpellingVerifies(t *testing.T) {
	keys, line := sign.Keys{"a": must(sign.ParsePublicKey(public))}, signedLine("(end #a.1 @a>@b)")
	for tail, want := range map[string]error{
		`"))`: nil, `=="))`: sign.ErrInvalid, `\n"))`: sign.ErrInvalid, `" x))`: sign.ErrInvalid, `" :k v))`: sign.ErrInvalid, `" ~1))`: sign.ErrInvalid,
	} {
		if err := keys.Verify(must(codec.ParseMessage(strings.TrimSuffix(line, `"))`) + tail))); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", tail, err, want)
		}
	}
	for from, want := range map[ast.Name]error{"a": sign.ErrUnsigned, "b": sign.ErrNoKey} {
		if err := keys.Verify(ast.NewMessage(ast.End, "m", from, "c")); !errors.Is(err, want) {
			t.Errorf("@%s: got %v, want %v", from, err, want)
		}
	}
}

func TestSignRefusesWhatItCannotDo(t *testing.T) {
	if _, err := sign.GenerateKey().Sign(ast.NewMessage(ast.End, "no id", "a", "b")); err == nil {
		t.Error("signed a message that has no text")
	}
	if _, err := (sign.PrivateKey{}).Sign(ast.NewMessage(ast.End, "a.1", "a", "b")); err == nil {
		t.Error("signed with the zero key")
	}
}

func TestBindKeepsADigest(t *testing.T) {
	acc := sign.Bind(ast.NewMessage(ast.Acc, "b.1", "b", "a"), sign.Digest{1})
	got := sign.Bind(acc, sign.Digest{2}).Keys.Get(ast.KeyDigest).(*ast.String).Value
	if must(sign.ParseDigest(got)) != (sign.Digest{1}) {
		t.Errorf("got %s", got)
	}
}
