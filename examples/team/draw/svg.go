package main

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"strings"
)

const width, height = 800.0, 500.0

// A colour is 0xRRGGBB.
type colour uint32

func (c colour) String() string { return fmt.Sprintf("#%06x", uint32(c)) }

// toward returns c mixed with a share of other.
func (c colour) toward(other colour, share float64) (mixed colour) {
	for shift := 0; shift < 24; shift += 8 {
		mixed |= colour(float64(c>>shift&255)*(1-share)+float64(other>>shift&255)*share) << shift
	}
	return mixed
}

// A paint is the attributes that fill a shape and say how it would move.
type paint string

func solid(c colour, opacity float64) paint {
	return paint(fmt.Sprintf(`fill="%s" opacity="%.2f"`, c, opacity))
}

// moving adds a hint for an animator: a kind of motion, its pivot, and its phase from 0 to 1.
func (p paint) moving(kind string, x, y, phase float64) paint {
	return p + paint(fmt.Sprintf(` data-move="%s" data-x="%.1f" data-y="%.1f" data-phase="%.2f"`, kind, x, y, phase))
}

// A canvas gathers gradients and polygons, which is all of SVG that an animator then has to know.
type canvas struct {
	defs, shapes strings.Builder
	gradients    int
}

// The directions of gradients.
const (
	downward  = `linearGradient x2="0" y2="1"`
	rightward = `linearGradient x2="1" y2="0"`
	outward   = `radialGradient`
)

// gradient spreads colours evenly, from one opacity to another.
func (c *canvas) gradient(direction string, from, to float64, colours ...colour) paint {
	c.gradients++
	fmt.Fprintf(&c.defs, `<%s id="g%d">`, direction, c.gradients)
	for i, stop := range colours {
		at := float64(i) / float64(len(colours)-1)
		fmt.Fprintf(&c.defs, `<stop offset="%.2f" stop-color="%s" stop-opacity="%.2f"/>`, at, stop, to+(from-to)*(1-at)*(1-at))
	}
	fmt.Fprintf(&c.defs, "</%s>\n", strings.Fields(direction)[0])
	return paint(fmt.Sprintf(`fill="url(#g%d)" opacity="1"`, c.gradients))
}

func (c *canvas) glow(of colour, opacity float64) paint {
	return c.gradient(outward, opacity, 0, of, of, of, of, of)
}

// polygon draws the points x0 y0 x1 y1 …, which are relative to x, y.
func (c *canvas) polygon(p paint, x, y float64, points ...float64) {
	pairs := make([]string, len(points)/2)
	for i := range pairs {
		pairs[i] = fmt.Sprintf("%.1f,%.1f", x+points[2*i], y+points[2*i+1])
	}
	fmt.Fprintf(&c.shapes, "<polygon %s points=\"%s\"/>\n", p, strings.Join(pairs, " "))
}

func (c *canvas) rect(p paint, x, y, w, h float64) { c.polygon(p, x, y, 0, 0, w, 0, w, h, 0, h) }

func (c *canvas) ellipse(p paint, x, y, rx, ry float64) {
	var points []float64
	corners := 8 + 4*int(min(rx, 40)/4)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(corners))
		points = append(points, rx*cos, ry*sin)
	}
	c.polygon(p, x, y, points...)
}

func (c *canvas) svg(title, description string) []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %g %g" role="img"><title>`, width, height)
	_ = xml.EscapeText(&out, []byte(title)) // a buffer takes everything
	fmt.Fprintf(&out, "</title><desc>%s</desc>\n<defs>\n%s</defs>\n%s</svg>\n", description, &c.defs, &c.shapes)
	return out.Bytes()
}
