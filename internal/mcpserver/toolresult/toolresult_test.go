package toolresult

import (
	"io"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
)

func TestRead(t *testing.T) {
	long := strings.Repeat("x", MaxInlineBytes+1)
	half := `{"type":"text","text":"` + long[:MaxInlineBytes/2] + `"}`
	for _, c := range []struct{ raw, term, blob, reason string }{
		{raw: `{"content":[]}`},
		{raw: `{"content":[{"type":"text","text":"7"}]}`, term: `"7"`},
		{raw: `{"content":[{"type":"text","text":" {\"n\":9007199254740993}"}]}`, term: `{n 9007199254740993}`},
		{raw: `{"content":[{"type":"text","text":"[FILE] a"}],"structuredContent":null}`, term: `"[FILE] a"`},
		{raw: `{"content":[{"type":"text","text":"no"}],"structuredContent":{"n":1}}`, term: `{n 1}`},
		{raw: `{"content":[{"type":"text","text":"x"},{"type":"resource_link","uri":"u"}]}`, term: `["x" {type "resource_link" uri "u"}]`},
		{raw: `{"content":[{"type":"image","data":"UE5H","mimeType":"image/png"}]}`, blob: "PNG"},
		{raw: `{"content":[{"type":"resource","resource":{"blob":"UE5H"}}]}`, blob: "PNG"},
		{raw: `{"content":[{"type":"text","text":"` + long + `"}]}`, blob: long},
		{raw: `{"content":[` + half + `,` + half + `]}`, blob: `{"content":[` + half + `,` + half + `]}`},
		{raw: `{"structuredContent":{"n":1,"n":2}}`, blob: `{"structuredContent":{"n":1,"n":2}}`},
		{raw: `{"content":7}`, blob: `{"content":7}`},
		{raw: `{"isError":true,"content":[{"type":"text","text":"x"},{"type":"text","text":"y"}]}`, reason: "x\ny"},
	} {
		b := bus.New(bus.NewMemoryStore(), bus.Options{})
		result, err := Read(t.Context(), b, []byte(c.raw))
		if err != nil {
			t.Fatal(err)
		}
		var term, blob string
		if form, ok := ast.AsForm(result.Value, "blob"); ok {
			r, err := b.GetBlob(t.Context(), bus.BlobHash(form.Args[0].String()))
			if err != nil {
				t.Fatal(err)
			}
			data, _ := io.ReadAll(r)
			blob = string(data)
		} else if result.Value != nil {
			term = result.Value.String()
		}
		if term != c.term || blob != c.blob || result.Reason != c.reason || result.Failed != (c.reason != "") {
			t.Errorf("%.80s gives the term %.80s, the blob %.80q and the reason %q", c.raw, term, blob, result.Reason)
		}
	}
}
