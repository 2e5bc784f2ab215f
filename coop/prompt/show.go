package prompt

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/diag"
)

// A View is how a model is shown messages. The zero View shows dense text.
type View struct {
	Readable bool
	Packer   *codebook.Packer // if set, concepts are shown as its forms
}

// Show returns the line "; now INSTANT", with now to the second, and then each
// message on a line, without its :sig and its usage. A message that cannot be packed is shown
// with concept ids, and one that dense text cannot carry is shown readable. A chat template's markers are escaped.
func (v View) Show(now time.Time, messages ...*ast.Message) (string, error) {
	text, err := codec.AppendText([]byte("; now "), ast.Time(now.Truncate(time.Second)))
	if err != nil {
		return "", err
	}
	for _, m := range messages {
		form := client.Usage{}.On(m).Form()
		form.Keys = form.Keys.Without(ast.KeySig)
		line, err := v.escaped(form)
		if err != nil {
			return "", err
		}
		text = append(append(text, '\n'), line...)
	}
	return string(text), nil
}

func (v View) append(dst []byte, form ast.Term) ([]byte, error) {
	if packer := v.Packer; packer != nil {
		if v.Readable {
			packer = packer.Readable()
		}
		if packed, err := packer.Append(dst, form); err == nil {
			return packed, nil
		}
	}
	if text, err := (codec.Style{Dense: !v.Readable}).Append(dst, form); err == nil {
		return text, nil
	}
	return codec.AppendText(dst, form)
}

// Correction returns the turn that asks a model to mend its reply. If err is a
// [diag.List], every finding is given, with the text at fault and the mend.
func Correction(err error) string {
	findings, ok := errors.AsType[diag.List](err)
	if !ok {
		findings = diag.List{{Text: err.Error()}}
	}
	lines := []string{"; Your reply was not sent:"}
	for _, d := range findings {
		line := d.Text
		if d.Code != "" {
			line = fmt.Sprintf("%s: %s", d.Code, line)
		}
		if at := d.Place.Excerpt; at.Marked != "" {
			line += fmt.Sprintf(", in `%s`", strings.TrimSpace(at.Before+at.Marked+at.After))
		}
		if help, _, _ := strings.Cut(d.Help, ", or pass --"); help != "" { // a model has no command line
			line += ". Mend: " + help
		}
		lines = append(lines, "; - "+diag.Printable(line))
	}
	return strings.Join(append(lines, "; Write the whole reply again, mended, and nothing else."), "\n")
}
