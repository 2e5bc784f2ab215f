// Command page is a specialist that writes one HTML file with a picture and its animation inside it.
package main

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html/template"
	"image/gif"
	"log"
	"os"
	"path/filepath"
)

//go:embed page.html
var layout string

// An artifact is what an earlier task made, as a local file.
type artifact struct{ MIME, Path string }

func (a artifact) read() (data []byte, uri template.URL, err error) {
	data, err = os.ReadFile(a.Path)
	return data, template.URL("data:" + a.MIME + ";base64," + base64.StdEncoding.EncodeToString(data)), err
}

type page struct {
	Title              string `xml:"-"`
	Picture, Animation template.URL
	Frames             int

	// From the SVG.
	Description string     `xml:"desc"`
	Shapes      []struct{} `xml:"polygon"`
	Gradients   []struct {
		Stops []struct {
			Colour string `xml:"stop-color,attr"`
		} `xml:"stop"`
	} `xml:"defs>linearGradient"`
}

func run() error {
	var task struct {
		In struct {
			Title              string
			Picture, Animation artifact
		}
		Dir string
	}
	if err := json.NewDecoder(os.Stdin).Decode(&task); err != nil {
		return err
	}
	p := page{Title: task.In.Title}
	data, picture, err := task.In.Picture.read()
	if err == nil {
		err = xml.Unmarshal(data, &p)
	}
	if err != nil {
		return fmt.Errorf("the picture: %w", err)
	}
	data, animation, err := task.In.Animation.read()
	if err != nil {
		return err
	}
	movie, err := gif.DecodeAll(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("the animation: %w", err)
	}
	p.Picture, p.Animation, p.Frames = picture, animation, len(movie.Image)

	var file bytes.Buffer
	if err := template.Must(template.New("page").Parse(layout)).Execute(&file, p); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(task.Dir, "page.html"), file.Bytes(), 0o666); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]string{"type": "page", "path": "page.html"})
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
