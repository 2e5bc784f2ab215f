package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/cmd/aicl/internal/measure"
	"github.com/aicl-go/aicl/diag"
)

func tokenCommands() []*cli.Command {
	flags := func() []cli.Flag {
		return []cli.Flag{tokenizerFlag(), &cli.StringFlag{Name: "format", Value: "text", Usage: "print `FORMAT`: text or json"}}
	}
	return []*cli.Command{
		{
			Name: "stats", Usage: "count messages, and characters, bytes and tokens in each encoding", ArgsUsage: "[FILE…]",
			Description: describe("It also gives the nl ratio, the share of free text in the bodies, and the messages by act and by sender.\nWhere messages state the :usage of models, it sums that by agent and by conversation. Several files are added up.",
				"aicl stats talk.aicl", "aicl stats talk.aicl --codebook aicl.deploy.1 --format json"),
			Flags:  inputFlags(append(flags(), &cli.BoolFlag{Name: "results", Usage: "also count what dones hold, as minified JSON and as a model is shown it"})...),
			Action: runStats,
		},
		{
			Name: "bench", Usage: "compare the tokens of dialogues in English and in AICL", ArgsUsage: "DIR",
			Description: describe("DIR has a folder for each case, with the English in nl.txt and the same dialogue in aicl.aicl.",
				"aicl bench examples/bench --codebook examples/codebooks/bench.json"),
			Flags:  append([]cli.Flag{codebookFlag()}, flags()...),
			Action: runBench,
		},
	}
}

// meterOf returns the meter of --tokenizer and --codebook.
func meterOf(c *cli.Context) (measure.Meter, error) {
	counter, err := tokenizerOf(c)
	if err != nil {
		return measure.Meter{}, err
	}
	book, err := codebookOf(c)
	return measure.NewMeter(counter, book), err
}

// printMeasured measures as the flags say, and prints the result as JSON or through layOut.
func printMeasured[Result any](c *cli.Context, take func(measure.Meter) (Result, error), layOut func(Result, measure.Meter) string) error {
	format, err := choice(c, "format", "text", "json")
	if err != nil {
		return err
	}
	meter, err := meterOf(c)
	if err != nil {
		return err
	}
	result, err := take(meter)
	if err != nil {
		return err
	}
	if format == "json" {
		return json.NewEncoder(c.App.Writer).Encode(result)
	}
	_, err = io.WriteString(c.App.Writer, layOut(result, meter))
	return err
}

func runStats(c *cli.Context) error {
	return printMeasured(c, func(meter measure.Meter) (measure.Stats, error) {
		var mu sync.Mutex
		meter.Results = c.Bool("results")
		total := meter.NewTally().Stats()
		err := eachInput(c, c.Args().Slice(), c.App.Writer, func(in *input) error {
			tally := meter.NewTally()
			tally.Name = in.name
			err := in.eachTerm(func(t ast.Term) error {
				for _, warning := range tally.Add(t) {
					warning.Place.File = in.name
					printError(in.errOut, in.renderer, diag.List{warning})
				}
				return nil
			})
			mu.Lock()
			defer mu.Unlock()
			total.Merge(tally.Stats())
			return err
		})
		return total, err
	}, layOutStats)
}

func layOutStats(stats measure.Stats, meter measure.Meter) string {
	var out strings.Builder
	fmt.Fprintf(&out, "messages:  %d\n", stats.Messages)
	if others := stats.Terms - stats.Messages; others > 0 {
		fmt.Fprintf(&out, "others:    %d (terms that are no message)\n", others)
	}
	fmt.Fprintf(&out, "nl ratio:  %.3f\ntokenizer: %s\n", stats.NLRatio, stats.Tokenizer)
	sizes := table{labels: 1, rows: [][]string{{"encoding", "characters", "bytes", "tokens"}}}
	for _, encoding := range meter.Encodings() {
		switch size, ok := stats.Sizes[encoding]; {
		case !ok:
			sizes.add(string(encoding), "-", "-", "-")
		case encoding == measure.CBOR:
			sizes.add(string(encoding), "-", strconv.Itoa(size.Bytes), "-")
		default:
			sizes.add(string(encoding), strconv.Itoa(size.Characters), strconv.Itoa(size.Bytes), strconv.Itoa(size.Tokens))
		}
	}
	fmt.Fprintf(&out, "\n%v", sizes)
	if stats.Messages > 0 {
		fmt.Fprintf(&out, "\n%v\n%v", counts("act", stats.Acts), counts("agent", stats.Agents))
	}
	if usage := stats.Usage; usage.Total.Calls > 0 {
		fmt.Fprintf(&out, "\n%v\n%v", usageTable("agent", usage.Agents, usage.Total), usageTable("conversation", usage.Conversations, usage.Total))
	}
	if r := stats.Results; r.Count > 0 {
		results := table{rows: [][]string{{"results", "json tokens", "shown tokens", "shown/json", "read back equal"}}}
		results.add(strconv.Itoa(r.Count), strconv.Itoa(r.JSON), strconv.Itoa(r.Shown), fmt.Sprintf("%.3f", float64(r.Shown)/float64(max(r.JSON, 1))), strconv.Itoa(r.Count-r.Unequal))
		fmt.Fprintf(&out, "\n%v", results)
	}
	return out.String()
}

// counts lists the most frequent first.
func counts[Name ~string](heading string, byName map[Name]int) table {
	names := slices.Sorted(maps.Keys(byName))
	slices.SortStableFunc(names, func(a, b Name) int { return byName[b] - byName[a] })
	t := table{labels: 1, rows: [][]string{{heading, "messages"}}}
	for _, name := range names {
		t.add(string(name), strconv.Itoa(byName[name]))
	}
	return t
}

func runBench(c *cli.Context) error {
	if c.NArg() != 1 {
		return usagef("name one folder, with a folder in it for each case")
	}
	warn := func(d diag.Diagnostic) { printFindings(c, diag.List{d}) }
	return printMeasured(c, func(meter measure.Meter) (measure.Bench, error) { return meter.Bench(c.Args().First(), warn) }, layOutBench)
}

func layOutBench(bench measure.Bench, meter measure.Meter) string {
	total := bench.Total
	total.Name = "total"
	header := []string{"case", "nl"}
	columns := meter.Columns()
	for _, column := range columns {
		header = append(header, string(column))
	}
	for _, column := range columns {
		header = append(header, string(column)+"/nl")
	}
	t := table{labels: 1, rows: [][]string{header}}
	for _, row := range append(bench.Cases, total) {
		var tokens, ratios []string
		for _, column := range columns {
			tokens = append(tokens, strconv.Itoa(row.Tokens(column)))
			ratios = append(ratios, fmt.Sprintf("%.2f", float64(row.Tokens(column))/float64(row.NL)))
		}
		t.add(slices.Concat([]string{diag.Printable(row.Name), strconv.Itoa(row.NL)}, tokens, ratios)...)
	}
	return fmt.Sprintf("%v\nTokens by %s. A ratio below 1 is cheaper than the English in nl.txt.\n"+
		"A draft is what a model writes; what it reads is dense or packed.\n", t, meter.Tokenizer.Name())
}
