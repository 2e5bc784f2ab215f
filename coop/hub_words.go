package coop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// serversOf returns the agents that share the tasks whose skill is a word, and its
// declaration. There are none for a word that nobody has declared.
func (h hubState) serversOf(skill Skill) (offers registry, word *vocab.Word) {
	word = h.Options.Vocabulary.Word(string(skill))
	fits := func(o offer) bool {
		return o.word == string(skill) && (word == nil || len(word.Sources) == 0 || slices.Contains(word.Sources, o.Agent))
	}
	if i := slices.IndexFunc(h.ownWords, fits); i >= 0 {
		offers = h.ownWords[i : i+1]
	} else {
		offers = h.offersOf(fits)
	}
	if word == nil && len(offers) > 0 {
		word = offers[0].declared()
	}
	if word == nil {
		return nil, nil
	}
	return offers, word
}

// servedWords returns the words that a plan can use as skills, as a planner is shown them and by name.
func (h hubState) servedWords() (served []Capability, words map[Skill]*vocab.Word) {
	words = map[Skill]*vocab.Word{}
	for _, o := range slices.Concat(h.ownWords, h.told, h.announced) {
		if o.word == "" || words[o.Skill] != nil {
			continue
		}
		if p := h.poolFor(o.Skill); p.word != nil {
			c := p.agents[0]
			for _, param := range slices.Concat(p.word.Args, p.word.Keys) {
				c.Input = append(c.Input, codec.Word(param.Name))
			}
			if p.word.Ret != nil {
				c.Output = []ast.Term{p.word.Ret.Term()}
			}
			served, words[o.Skill] = append(served, c), p.word
		}
	}
	return served, words
}

// checkWords holds the tasks whose skills are words against their declarations, as far as their inputs are known.
func (p Plan) checkWords(words map[Skill]*vocab.Word) (findings diag.List) {
	gives := map[TaskID]*vocab.Word{}
	for _, task := range p.Tasks {
		if task.Each == nil {
			gives[task.ID] = words[task.Skill]
		}
	}
	for _, task := range p.Tasks {
		if id, ok := sourceTask(task.Each); ok && gives[id] != nil && !mayBeList(gives[id].Ret) {
			text := fmt.Sprintf("the :each of task %s is no list: %s gives %s", task.ID, gives[id].Name, gives[id].Ret)
			findings = append(findings, shapeFault(task.Each, text, "name a task whose value is a list")...)
		}
		if word := words[task.Skill]; word != nil {
			findings = append(findings, task.checkWord(word)...)
		}
	}
	return findings
}

func mayBeList(t *vocab.Type) bool { return t == nil || t.Admits(ast.NewList()) }

// checkWord returns the faults of t's inputs or, if its items are written out, those of the first item that has any.
func (t Task) checkWord(word *vocab.Word) diag.List {
	open := t.replacing(func(part ast.Term) ast.Term {
		if _, ok := sourceTask(part); ok {
			return ast.Variable("value") // which fits any type
		}
		return nil
	})
	_, err := wordForm(open, word)
	items, _ := open.Each.(*ast.List)
	for i := 0; err == nil && items != nil && i < len(items.Items); i++ {
		_, err = wordForm(Task{ID: itemID(t.ID, i+1), In: open.In}.replacing(func(part ast.Term) ast.Term {
			if isItem(part) {
				return items.Items[i]
			}
			return nil
		}), word)
	}
	faults, _ := errors.AsType[diag.List](err)
	return faults
}

// wordForm returns the use of word that a task stands for. An artifact of inline text is that text.
func wordForm(task Task, word *vocab.Word) (*ast.Form, error) {
	plain := task.replacing(func(t ast.Term) ast.Term {
		if artifact := formWith(t, headArtifact); artifact != nil {
			return cmp.Or(artifact.Keys.Get("content"), t)
		}
		return nil
	})
	form, err := word.FormOf(plain.In.term())
	faults, _ := errors.AsType[diag.List](err)
	for i := range faults {
		faults[i].Text = "in task " + string(task.ID) + ", " + faults[i].Text
	}
	return form, err
}

// wordRequest turns the do of a task into that of the action which is its skill, or into the ask for the fact.
func wordRequest(do *ast.Message, task Task, word *vocab.Word) (*ast.Message, *Failure) {
	form, err := wordForm(task, word)
	if err != nil {
		return nil, Failf(ast.FailUnsupported, "%s", findingsInWords(err))
	}
	request := do.With(keyTask, ast.Sym(string(task.ID))).With(keyInputs, ast.Str(inputsHash(task)))
	if request.Body = []ast.Term{form}; word.Kind == vocab.Fact {
		request.Act, request.Body[0] = ast.Ask, validate.Fact{Form: form, Word: word}.Question()
	}
	return request, nil
}

// inputsHash names what a task asks for, so that a requester, who may not know the word, can tell a repeat.
func inputsHash(task Task) string { return hashBesideID(task.Form()) }

// hashBesideID leaves the id out, as that of an item changes with its place in the list.
func hashBesideID(task *ast.Form) string {
	hash, _ := codec.Hash(&ast.Form{Head: task.Head, Args: task.Args[min(1, len(task.Args)):], Keys: task.Keys}) // a task that cannot be written is never sent
	return hash[:min(len(hash), 32)]
}
