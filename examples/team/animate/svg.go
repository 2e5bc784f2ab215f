package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"strings"
)

// A picture is the part of SVG that the draw specialist uses: polygons, filled with colours or gradients.
type picture struct {
	ViewBox string     `xml:"viewBox,attr"`
	Linear  []gradient `xml:"defs>linearGradient"`
	Radial  []gradient `xml:"defs>radialGradient"`
	Shapes  []*shape   `xml:"polygon"`

	width, height float64
}

// A gradient runs to X2, Y2 of a shape's box, or outward if both are 0.
type gradient struct {
	ID    string  `xml:"id,attr"`
	X2    float64 `xml:"x2,attr"`
	Y2    float64 `xml:"y2,attr"`
	Stops []stop  `xml:"stop"` // evenly spaced
}

type stop struct {
	Colour  colour  `xml:"stop-color,attr"`
	Opacity float64 `xml:"stop-opacity,attr"`
}

type shape struct {
	Points  points  `xml:"points,attr"`
	Fill    string  `xml:"fill,attr"`
	Opacity float64 `xml:"opacity,attr"`
	Move    string  `xml:"data-move,attr"`
	PivotX  float64 `xml:"data-x,attr"`
	PivotY  float64 `xml:"data-y,attr"`
	Phase   float64 `xml:"data-phase,attr"`

	paint gradient
}

type colour struct{ r, g, b uint8 }

func (c *colour) UnmarshalText(text []byte) error {
	if _, err := fmt.Sscanf(string(text), "#%02x%02x%02x", &c.r, &c.g, &c.b); err != nil {
		return fmt.Errorf("%q is no colour of the form #rrggbb", text)
	}
	return nil
}

type point struct{ x, y float64 }

type points []point

func (ps *points) UnmarshalText(text []byte) error {
	for pair := range strings.FieldsSeq(string(text)) {
		var p point
		if _, err := fmt.Sscanf(pair, "%g,%g", &p.x, &p.y); err != nil {
			return fmt.Errorf("%q is no point", pair)
		}
		*ps = append(*ps, p)
	}
	return nil
}

func readPicture(path string) (*picture, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var p picture
	if err := xml.Unmarshal(source, &p); err != nil {
		return nil, fmt.Errorf("the picture is not the SVG that draw makes: %w", err)
	}
	if _, err := fmt.Sscanf(p.ViewBox, "0 0 %g %g", &p.width, &p.height); err != nil || p.width < 2 || p.height < 2 {
		return nil, fmt.Errorf("the picture's viewBox, %q, gives no size", p.ViewBox)
	}
	gradients := map[string]gradient{}
	for _, g := range append(p.Linear, p.Radial...) {
		gradients["url(#"+g.ID+")"] = g
	}
	for _, s := range p.Shapes {
		if s.paint = gradients[s.Fill]; len(s.paint.Stops) < 2 {
			only := stop{Opacity: 1}
			if err := only.Colour.UnmarshalText([]byte(s.Fill)); err != nil {
				return nil, err
			}
			s.paint = gradient{Y2: 1, Stops: []stop{only, only}}
		}
	}
	return &p, nil
}
