package codebook

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

const (
	sigils     = "@#^$:~!"
	delimiters = `()[]{}";<>=`
	symbolHelp = "a symbol starts with an ASCII letter, and goes on with letters, digits and _ . : / -"
)

// build applies the rules to the document's entries. The result is of use only if it refused nothing.
func (d *document) build() *Codebook {
	book := &Codebook{id: d.id.text, name: d.name, forms: make(map[string][]string, len(d.entries)), conceptOf: map[string]string{}}
	if d.id.pos.IsValid() && !codec.ValidSymbol(d.id.text) {
		d.refuse(d.id.spot, fmt.Sprintf("the codebook's id %v is not a symbol", d.id), symbolHelp)
	}
	taken := d.checkConcepts()
	for _, e := range d.entries {
		var forms []string
		for _, form := range e.forms {
			if form.text == e.concept.text {
				continue
			}
			d.checkForm(claim{e.concept, form}, taken)
			forms, book.conceptOf[form.text] = append(forms, form.text), e.concept.text
			if isTruncation(form.text, e.concept.text) && len(book.warnings) < maxFindings {
				book.warnings = append(book.warnings, diag.Diagnostic{
					Level: diag.Warning, Code: CodeTruncation, Place: d.place(form.spot),
					Text: fmt.Sprintf("the form %v is the start of its concept %v, and models leave such words unexpanded", form, e.concept),
					Help: "use a form that looks like one: CamelCase, capitals or another script",
				})
			}
		}
		book.concepts, book.forms[e.concept.text] = append(book.concepts, e.concept.text), forms
	}
	return book
}

// A claim says that a word, the id or a form, stands for a concept.
type claim struct{ concept, word word }

// checkConcepts returns the claims of the concept ids, by word.
func (d *document) checkConcepts() map[string]claim {
	taken := make(map[string]claim, len(d.entries))
	for _, e := range d.entries {
		id := e.concept
		if first, again := taken[id.text]; again {
			d.refuse(id.spot, fmt.Sprintf("the concept %v is given twice", id), "put its forms in one array", d.note(first.word.spot, "first given here"))
			continue
		}
		taken[id.text] = claim{id, id}
		if !codec.ValidSymbol(id.text) {
			d.refuse(id.spot, fmt.Sprintf("the concept %v is not a symbol", id), symbolHelp)
		} else if fault := conceptFault(id.text); fault != "" {
			d.refuse(id.spot, fmt.Sprintf("the concept %v %s", id, fault), "the language's own words cannot be concepts: rename it or take it out")
		}
	}
	return taken
}

func (d *document) checkForm(c claim, taken map[string]claim) {
	refuse := func(fault string, related ...diag.Note) {
		d.refuse(c.word.spot, fmt.Sprintf("the form %v of %v %s", c.word, c.concept, fault), "choose another form, or take it out", related...)
	}
	if fault := formFault(c.word.text); fault != "" {
		refuse(fault)
		return
	}
	switch first, isTaken := taken[c.word.text]; {
	case !isTaken:
		taken[c.word.text] = c
	case first.word == first.concept:
		refuse("is another concept's id", d.note(first.word.spot, "that concept is here"))
	case first.concept.text != c.concept.text:
		refuse(fmt.Sprintf("is a form of %v too", first.concept), d.note(first.word.spot, "first given here"))
	}
}

// languageFault says which of the language's own words text is, or "".
func languageFault(text string) string {
	_, isAct := ast.ActNamed(text)
	_, isKey := ast.ShortKey(text)
	switch {
	case ast.IsCore(text):
		return "is a core word"
	case isAct:
		return "is an act"
	case isKey:
		return "is a key that dense text shortens"
	}
	return ""
}

func conceptFault(id string) string {
	if long, isShort := ast.LongKey(id); isShort {
		return "is dense text's key for :" + long
	}
	if ast.IsReservedHead(id) {
		return "is a single capital, which dense text keeps for acts"
	}
	return languageFault(id)
}

func formFault(form string) string {
	switch {
	case form == "":
		return "is empty"
	case strings.ContainsFunc(form, unicode.IsSpace):
		return "holds white space"
	case strings.ContainsFunc(form, func(r rune) bool { return unicode.IsControl(r) || r == '\ufeff' }):
		return "holds a control character"
	case len(form) == 1:
		return "is one ASCII character"
	case strings.ContainsAny(form[:1], sigils):
		return "starts with one of " + sigils
	case strings.ContainsAny(form, delimiters):
		return "holds one of " + delimiters
	case codec.ValidSymbol(form):
		return languageFault(form)
	case strings.HasPrefix(form, "```") && !readsAsWord(form):
		return "reads as a Markdown fence"
	case !readsAsWord(form):
		return "reads as something other than a word, such as a number, a time or a truth value"
	}
	return ""
}

// readsAsWord asks the dense reader, which knows the most atoms, whether it would resolve form.
func readsAsWord(form string) bool {
	resolved := false
	_, err := codec.ParseTerm(form, codec.From(codec.EncodingDense), codec.Resolving(func(word string) (string, bool) {
		resolved = word == form
		return "word", resolved
	}))
	return err == nil && resolved
}

// isTruncation needs no test for ASCII, since ids have nothing else.
func isTruncation(form, concept string) bool {
	return strings.HasPrefix(concept, form) && form == strings.ToLower(form)
}
