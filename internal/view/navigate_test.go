package view_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const openedID = `(document.getElementById("details").hidden ? "closed" : document.getElementById("heading").lastChild.data)`

func TestKeysWorkWhileAMessageIsOpen(t *testing.T) {
	b := open(t, "log", stuckTeam())
	for _, step := range []struct{ keys, opened string }{
		{kb.ArrowDown + kb.ArrowDown + kb.Enter, "#lead.1"},
		{"r", "#user.1"},
		{"n", "#db.1"},
		{kb.ArrowUp, "#ops.2"},
		{kb.Tab + kb.Tab + kb.ArrowDown, "#db.1"}, // from a button of the panel
		{kb.Escape, "closed"},
	} {
		b.press(step.keys)
		b.await(openedID, step.opened)
	}
}

func TestAddressKeepsFiltersAndSelection(t *testing.T) {
	b := open(t, "log", stuckTeam()+"(tell #db.1 @db>@ops (x:again) :conv side)")
	const state = "location.hash + ' ' + document.getElementById('act').value + ' ' + " + openedID
	b.choose("act", "fail")
	b.click("#row-5")
	b.await(state, "#m=db.1&act=fail fail #db.1")
	b.press("r")
	b.await(state+" + ' ' + "+texts(rowIDs), "#m=ops.2&act=fail fail #ops.2 #ops.2 #db.1 #ops.3 #lead.4")
	b.do(chromedp.Reload())
	b.await(state, "#m=ops.2&act=fail fail #ops.2")
	b.run("history.back()")
	b.await(state, "#m=db.1&act=fail fail #db.1")
	b.run("history.back()")
	b.await(state, "#act=fail fail closed")

	b.choose("act", "")
	b.press(kb.End) // the second message with its id
	b.await("location.hash", "#m=db.1&n=17&closed=1")
	b.do(chromedp.Reload())
	b.await(`document.querySelector("[aria-selected=true]")?.id + ' ' + `+openedID, "row-16 closed")
	b.run(`location.hash = "m=nobody.1"`)
	b.await(texts("#notice"), "No such message. The address names #nobody.1.")
}

func TestSearchFindsWhatIsShown(t *testing.T) {
	b := open(t, "log", stuckTeam()+`(tell #x.1 @x>* (x:path "C:\\tmp" "say \"hi\""))`)
	for words, want := range map[string]string{
		"deadlock": "#coder.1 #review.2 #qa.1", "overdue": "#lead.3", `C:\tmp`: "#x.1", `C:\\tmp`: "#x.1", `"hi"`: "#x.1",
		"could not carry @user": "#lead.4",
	} {
		b.choose("search", words)
		b.await(fmt.Sprintf("%q + ': ' + %s", words, texts(rowIDs)), words+": "+want)
	}
	b.choose("search", "")
	b.choose("agent", "qa")
	b.await(texts(rowIDs), "#review.2 #qa.1 #x.1")
}
