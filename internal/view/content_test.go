package view_test

import (
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

func TestRequestShowsItsRuleValuesAndEvidence(t *testing.T) {
	opts := validate.Options{Vocabulary: must(vocab.Load("testdata/shop.aicl"))}
	b := openWith(t, opts, "refunds", string(must(os.ReadFile("testdata/refunds.aicl"))))
	const rules, evidence = "[data-key='Rules and conditions'] .card > *", ", [data-key=Evidence] .id"
	const gloss, paid = " A refund is no more than was paid. ", " “shop:paid A-1042” is 180EUR, says @orders in #orders.1 #orders.1"
	for _, c := range []struct{ row, want string }{
		{"#row-3", "Refused by the rule no-more-than-was-paid" + gloss + "240EUR <= 180EUR is false" + paid},
		{"#row-4", "The rule no-more-than-was-paid is broken" + gloss + "200EUR <= 180EUR is false" + paid},
		{"#row-6", "Refused, as a condition is not met “shop:paid A-1042” is greater than 200EUR 180EUR > 200EUR is false" + paid},
		{"#row-8", "The rule no-more-than-was-paid cannot be shown to hold" + gloss + "900EUR <= (shop:paid A-7) is unknown “shop:paid A-7” is not known" +
			" The rule large-refunds wants an approval  it has no approval from @manager"},
		{"#row-9", ""},
		{"#row-0", "Refused by the rule no-more-than-was-paid" + gloss + "240EUR <= 180EUR is false" + paid},
	} {
		b.click(c.row)
		b.await(texts(rules+evidence), c.want)
	}
	b.shoot("rules")
}

func TestChatReadsAsProse(t *testing.T) {
	b := open(t, "chat", `(tell #user.1 @user>@assistant (nl und "Move my flight.\nIt is \"ZX 12\", in C:\\trips."))
		(do #assistant.call-1 @assistant>@air (air:get_booking :id "ZX12"))
		(ok #air.ok-1 @air>@assistant ^assistant.call-1) (done #air.done-1 @air>@assistant ^assistant.call-1 {cabin economy})
		(tell #assistant.1 @assistant>@user (nl und "Done.") :if (air:paid))`)
	b.await(texts(".body.prose")+`.replace("\n", " ")`, `Move my flight. It is "ZX 12", in C:\trips.`)
	b.click("#row-0")
	b.await(texts("pre.prose"), "Move my flight.\nIt is \"ZX 12\", in C:\\trips.")
	b.do(chromedp.EmulateViewport(420, 800))
	b.await(texts("#row-4 .body"), `(nl und "Done.") :if (air:paid)`)
}
