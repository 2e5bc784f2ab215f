// Billing performs the action shop:refund, by adding a line to out/refunds.csv.
// It checks nothing: it is run only for a request that the rules allow.
package main

import (
	"crypto/rand"
	"encoding/csv"
	"encoding/json"
	"errors"
	"log"
	"os"
)

type request struct {
	ID string
	In struct{ Order, Amount, Reason string }
}

type result struct {
	Receipt string `json:"receipt"`
}

func main() {
	var r request
	receipt := "R-" + rand.Text()[:6]
	err := json.NewDecoder(os.Stdin).Decode(&r)
	if err == nil {
		err = record(receipt, r.ID, r.In.Order, r.In.Amount, r.In.Reason)
	}
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(map[string]result{"value": {receipt}})
	}
	if err != nil {
		log.Fatal(err) // the refund then counts as made, for it may have been
	}
}

func record(fields ...string) error {
	if err := os.MkdirAll("out", 0o777); err != nil {
		return err
	}
	ledger, err := os.OpenFile("out/refunds.csv", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(csv.NewWriter(ledger).WriteAll([][]string{fields}), ledger.Sync(), ledger.Close())
}
