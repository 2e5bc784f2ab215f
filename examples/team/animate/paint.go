package main

import (
	"image"
	"math"
	"slices"
)

// paint returns the picture at a time of its loop, from 0 to 1.
func (p *picture) paint(time float64) *image.RGBA {
	frame := image.NewRGBA(image.Rect(0, 0, int(p.width*scale), int(p.height*scale)))
	for _, s := range p.Shapes {
		s.fill(frame, math.Mod(time+s.Phase, 1))
	}
	return frame
}

// at returns where a point of s is at time t, and how much of its opacity it has then. Every motion loops.
func (s *shape) at(p point, t float64) (point, float64) {
	sin, cos := math.Sincos(2 * math.Pi * t)
	x, y := p.x-s.PivotX, p.y-s.PivotY
	switch s.Move {
	case "drift":
		p.x += 7 * sin
	case "bob":
		p.y += 4 * sin
	case "twinkle":
		return p, 0.65 + 0.35*sin
	case "flap":
		p.y += 0.45 * math.Abs(x) * math.Sin(6*math.Pi*t)
	case "sweep":
		p.x = s.PivotX + x*cos
	case "spin":
		sin, cos = math.Sincos(math.Pi / 2 * t)
		p = point{s.PivotX + x*cos - y*sin, s.PivotY + x*sin + y*cos}
	case "fall":
		return point{p.x + 5*sin, p.y + 90*(t-0.5)}, math.Sin(math.Pi * t)
	case "pour":
		p.y += 160 * (math.Mod(6*t, 1) - 0.5)
	}
	return p, 1
}

// fill paints s a row at a time, with smooth edges.
func (s *shape) fill(frame *image.RGBA, t float64) {
	outline, opacity := make(points, len(s.Points)), 0.0
	low, high := point{math.Inf(1), math.Inf(1)}, point{math.Inf(-1), math.Inf(-1)}
	for i, p := range s.Points {
		p, opacity = s.at(p, t)
		p = point{p.x * scale, p.y * scale}
		outline[i], low, high = p, point{min(low.x, p.x), min(low.y, p.y)}, point{max(high.x, p.x), max(high.y, p.y)}
	}
	if !(high.x > low.x && high.y > low.y) {
		return
	}
	box := image.Rect(int(low.x), int(low.y), int(high.x)+1, int(high.y)+1).Intersect(frame.Rect)
	mirrored := s.Move == "sweep" && math.Cos(2*math.Pi*t) < 0
	ramp, cover := s.paint.ramp(opacity*s.Opacity), make([]float64, box.Dx())
	for y := box.Min.Y; y < box.Max.Y; y++ {
		outline.cover(cover, box.Min.X, y)
		v := (float64(y) + 0.5 - low.y) / (high.y - low.y)
		for i, share := range cover {
			if share == 0 {
				continue
			}
			u := (float64(box.Min.X+i) + 0.5 - low.x) / (high.x - low.x)
			if mirrored {
				u = 1 - u
			}
			ink := &ramp[max(0, min(int(s.paint.offset(u, v)*255), 255))]
			pixel := frame.Pix[frame.PixOffset(box.Min.X+i, y):]
			for n := range 3 {
				pixel[n] = uint8(float64(pixel[n]) + (ink[n]-float64(pixel[n]))*ink[3]*share + 0.5)
			}
		}
	}
}

// cover sets how much of each pixel of row y, from left on, is inside the outline.
func (ps points) cover(row []float64, left, y int) {
	const samples = 3
	clear(row)
	var crossings []float64
	for sample := range samples {
		level := float64(y) + (float64(sample)+0.5)/samples
		crossings = crossings[:0]
		for i, a := range ps {
			if b := ps[(i+1)%len(ps)]; (a.y <= level) != (b.y <= level) {
				crossings = append(crossings, a.x+(b.x-a.x)*(level-a.y)/(b.y-a.y)-float64(left))
			}
		}
		slices.Sort(crossings)
		for i := 0; i+1 < len(crossings); i += 2 {
			from, to := max(crossings[i], 0), min(crossings[i+1], float64(len(row)))
			for from < to {
				next := min(math.Floor(from)+1, to)
				row[int(from)] += (next - from) / samples
				from = next
			}
		}
	}
}

// offset returns how far along g the place u, v of a shape's box is.
func (g *gradient) offset(u, v float64) float64 {
	if g.X2 == 0 && g.Y2 == 0 {
		return 2 * math.Sqrt((u-0.5)*(u-0.5)+(v-0.5)*(v-0.5))
	}
	return u*g.X2 + v*g.Y2
}

// ramp returns red, green, blue and opacity at 256 places along g.
func (g *gradient) ramp(opacity float64) (ramp [256][4]float64) {
	for i := range ramp {
		place, share := math.Modf(float64(i) / 256 * float64(len(g.Stops)-1))
		a, b := g.Stops[int(place)], g.Stops[int(place)+1]
		mix := func(x, y uint8) float64 { return float64(x) + (float64(y)-float64(x))*share }
		ramp[i] = [4]float64{
			mix(a.Colour.r, b.Colour.r), mix(a.Colour.g, b.Colour.g), mix(a.Colour.b, b.Colour.b),
			opacity * (a.Opacity + (b.Opacity-a.Opacity)*share),
		}
	}
	return ramp
}
