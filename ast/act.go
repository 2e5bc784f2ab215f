package ast

import (
	"slices"
	"strconv"
)

// An Act is what a message does. The zero Act is none.
type Act uint8

// The acts. [Act.Meaning] describes each.
const (
	Ask Act = iota + 1
	Tell
	Do
	Ok
	No
	Done
	Fail
	Prop
	Acc
	Rej
	Def
	Clar
	Why
	Sub
	Unsub
	Retract
	End
)

// Needs says which parts a message of some act must have.
type Needs struct {
	Reply   bool // ^id
	Body    bool
	Why     bool // :why
	Code    bool // :code
	Meaning bool // :gloss or :uri
}

type actRow struct {
	name    string
	letter  byte
	needs   Needs
	answers []Act
	meaning string
}

var actTable = [...]actRow{
	Ask:     {"ask", 'A', Needs{Body: true}, []Act{Tell, No, Fail, Clar}, "asks for $variables, or yes or no"},
	Tell:    {"tell", 'T', Needs{Body: true}, nil, "states, answers or reports"},
	Do:      {"do", 'D', Needs{Body: true}, []Act{Ok, No, Clar, Done, Fail}, "requests an action"},
	Ok:      {"ok", 'K', Needs{Reply: true}, nil, "takes a request on"},
	No:      {"no", 'N', Needs{Reply: true, Why: true}, nil, "refuses"},
	Done:    {"done", 'Z', Needs{Reply: true}, nil, "reports the result"},
	Fail:    {"fail", 'F', Needs{Reply: true, Why: true, Code: true}, nil, "reports a failure"},
	Prop:    {"prop", 'P', Needs{Body: true}, []Act{Acc, Rej, Prop, Clar}, "proposes"},
	Acc:     {"acc", 'C', Needs{Reply: true}, nil, "accepts a proposal"},
	Rej:     {"rej", 'R', Needs{Reply: true, Why: true}, nil, "rejects a proposal"},
	Def:     {"def", 'E', Needs{Body: true, Meaning: true}, []Act{Ok, No, Fail, Clar}, "defines a word"},
	Clar:    {"clar", 'Q', Needs{Reply: true, Body: true}, nil, "says what was not understood"},
	Why:     {"why", 'W', Needs{Reply: true}, []Act{Tell, No, Fail, Clar}, "asks for evidence"},
	Sub:     {"sub", 'S', Needs{Body: true}, []Act{Ok, No, Fail, Clar}, "subscribes to events"},
	Unsub:   {"unsub", 'U', Needs{Reply: true}, []Act{Ok, Clar}, "cancels an own sub"},
	Retract: {"retract", 'B', Needs{Reply: true, Why: true}, nil, "withdraws an own message"},
	End:     {"end", 'X', Needs{}, nil, "closes the conversation"},
}

// Acts returns all acts, in the order of their constants.
func Acts() []Act {
	acts := make([]Act, 0, len(actTable)-1)
	for a := Ask; int(a) < len(actTable); a++ {
		acts = append(acts, a)
	}
	return acts
}

// ActNamed returns the act with the readable name, such as "tell".
func ActNamed(name string) (Act, bool) {
	for a := Ask; int(a) < len(actTable); a++ {
		if actTable[a].name == name {
			return a, true
		}
	}
	return 0, false
}

// ActLettered returns the act with the dense letter, such as "T".
func ActLettered(letter string) (Act, bool) {
	for a := Ask; len(letter) == 1 && int(a) < len(actTable); a++ {
		if actTable[a].letter == letter[0] {
			return a, true
		}
	}
	return 0, false
}

func (a Act) row() *actRow {
	if int(a) >= len(actTable) {
		return &actTable[0]
	}
	return &actTable[a]
}

// String returns the act's readable name.
func (a Act) String() string {
	if name := a.row().name; name != "" {
		return name
	}
	return "Act(" + strconv.Itoa(int(a)) + ")"
}

// Letter returns the capital that stands for the act in dense text.
func (a Act) Letter() byte { return a.row().letter }

// Meaning says in a few words what a message of this act does.
func (a Act) Meaning() string { return a.row().meaning }

// Needs returns the parts that a message of this act must have.
func (a Act) Needs() Needs { return a.row().needs }

// IsRequest reports whether a message of this act stays open until it is answered.
func (a Act) IsRequest() bool { return len(a.row().answers) > 0 }

// Answers returns the acts that take on or close a request of this act.
func (a Act) Answers() []Act { return slices.Clone(a.row().answers) }

// AnsweredBy reports whether answer is one of [Act.Answers].
func (a Act) AnsweredBy(answer Act) bool { return slices.Contains(a.row().answers, answer) }
