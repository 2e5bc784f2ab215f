// Orders answers the fact shop:paid from orders.csv.
package main

import (
	"encoding/csv"
	"encoding/json"
	"log"
	"os"
	"slices"
)

type question struct {
	In   struct{ Order string }
	Want []string // names the order if any will do
}

type row struct {
	Order string      `json:"order"`
	Paid  json.Number `json:"value"` // the fact's type makes it euros
}

func main() {
	var q question
	check(json.NewDecoder(os.Stdin).Decode(&q))
	file, err := os.Open("orders.csv")
	check(err)
	records, err := csv.NewReader(file).ReadAll()
	check(err)
	var rows []row
	for _, record := range records[1:] {
		rows = append(rows, row{record[0], json.Number(record[3])})
	}

	out := json.NewEncoder(os.Stdout)
	switch i := slices.IndexFunc(rows, func(r row) bool { return r.Order == q.In.Order }); {
	case len(q.Want) > 0:
		check(out.Encode(map[string][]row{"rows": rows}))
	case i >= 0:
		check(out.Encode(map[string]json.Number{"value": rows[i].Paid}))
	default:
		check(out.Encode(map[string]string{"fail": "not-found", "why": "there is no order " + q.In.Order}))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
