package view

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"strings"
	"time"

	"github.com/aicl-go/aicl/diag"
)

//go:embed page/page.html page/page.css page/*.js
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

func script() string {
	return `"use strict";` + "\n" + asset("model.js", "diagram.js", "panels.js", "live.js", "main.js")
}

func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// policy lets the page run its own script and style, and load nothing. A live one may ask its relay.
func policy(live bool) string {
	rules := "default-src 'none'; script-src " + hashSource(script()) + "; style-src " + hashSource(asset("page.css")) +
		"; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
	if live {
		rules += "; connect-src 'self'"
	}
	return rules
}

// WriteHTML writes the page, with ages and deadlines as of now. It uses the diagram up.
func (d *Diagram) WriteHTML(w io.Writer, title string, now time.Time) error {
	return writePage(w, title, pageData{Update: d.takeUpdate(now)})
}

type pageData struct {
	Live   bool   `json:"live"`
	Update update `json:"update"`
}

// writePage has two places for what users wrote: the title, which is escaped,
// and the JSON, whose encoder spells "<" so that it cannot end its element.
func writePage(w io.Writer, title string, data pageData) error {
	before, after, _ := strings.Cut(asset("page.html"), "{{data}}")
	fill := strings.NewReplacer(
		"{{policy}}", policy(data.Live),
		"{{title}}", html.EscapeString(diag.Printable(title)),
		"{{style}}", asset("page.css"),
		"{{script}}", script(),
	)
	if _, err := fill.WriteString(w, before); err != nil {
		return err
	}
	if err := json.NewEncoder(w).Encode(data); err != nil {
		return err
	}
	_, err := fill.WriteString(w, after)
	return err
}
