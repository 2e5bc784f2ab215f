package view

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/aicl-go/aicl/diag"
)

//go:embed page/*.html page/*.css page/*.js
var files embed.FS

// asset joins files of the page. A checkout may have changed their line ends,
// which a browser would change back before it compared their hashes.
func asset(names ...string) string {
	var joined strings.Builder
	for _, name := range names {
		content, err := files.ReadFile("page/" + name)
		if err != nil {
			panic(err) // the names are constants, and every test reads them
		}
		joined.Write(content)
	}
	return strings.ReplaceAll(joined.String(), "\r\n", "\n")
}

// A page is one document with its style and script inside.
type page struct{ markup, style, script string }

// newPage puts the markup of a file into the frame that all pages share, and adds the shared style and scripts to its own.
func newPage(markup, style string, scripts ...string) page {
	return page{
		markup: strings.Replace(asset("frame.html"), "{{body}}", asset(markup), 1),
		style:  asset("base.css", style),
		script: `"use strict";` + "\n" + asset("dom.js", "live.js") + asset(scripts...),
	}
}

var diagramPage = sync.OnceValue(func() page {
	return newPage("diagram.html", "diagram.css", "model.js", "layout.js", "diagram.js", "files.js", "panels.js", "filters.js", "address.js", "main.js")
})

func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// policy lets the page run its own script and style, and load nothing. A live one may ask its relay.
func (p page) policy(live bool) string {
	rules := "default-src 'none'; script-src " + hashSource(p.script) + "; style-src " + hashSource(p.style) +
		"; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
	if live {
		rules += "; connect-src 'self'"
	}
	return rules
}

// header is the policy of a live page, with what only a header can say.
func (p page) header() string { return p.policy(true) + "; frame-ancestors 'none'" }

// write has two places for what users wrote: the title, which is escaped, and
// data, JSON from an encoder that spells "<" so that it cannot end its element.
func (p page) write(w io.Writer, title string, live bool, data []byte) error {
	before, after, _ := strings.Cut(p.markup, "{{data}}")
	fill := strings.NewReplacer(
		"{{policy}}", p.policy(live),
		"{{title}}", html.EscapeString(diag.Printable(title)),
		"{{live}}", strconv.FormatBool(live),
		"{{style}}", p.style,
		"{{script}}", p.script,
	)
	if _, err := fill.WriteString(w, before); err != nil {
		return err
	}
	if _, err := w.Write(data); err != nil {
		return err
	}
	_, err := fill.WriteString(w, after)
	return err
}

// WriteHTML writes the page, with ages and deadlines as of now.
func (d *Diagram) WriteHTML(w io.Writer, title string, now time.Time) error {
	data, err := json.Marshal(d.asOf(now))
	if err != nil {
		return err
	}
	return diagramPage().write(w, title, false, data)
}
