package main

import (
	"math"
	"math/rand"
)

const (
	horizon = 330.0

	white colour = 0xfff8ec
	red   colour = 0xd9463e
	lamp  colour = 0xffe9a3
)

// A light is the colours of an hour.
type light struct {
	zenith, sky, haze, sun, land colour
	sunY, gloom                  float64
}

var lights = map[feature]light{
	"dawn":  {0x4b6cb0, 0xe8a9b8, 0xffe0b0, 0xfff6dc, 0x28395e, 270, 0.15},
	"noon":  {0x2f80d0, 0x7ec0ee, 0xe2f3f7, 0xfffbe0, 0x17524a, 90, 0},
	"dusk":  {0x1f1d52, 0xa8487f, 0xffab5e, 0xffe7b0, 0x191536, 285, 0.25},
	"night": {0x050a24, 0x12224f, 0x35558c, 0xf0f3ff, 0x060b1e, 110, 0.5},
}

// A scene is a landscape, drawn from the back to the front.
type scene struct {
	canvas
	light
	chance       *rand.Rand
	has          map[feature]bool
	hour, ground feature
	sunX         float64
	groundAt     func(x float64) float64 // the foreground's height
}

func (s *scene) between(low, high float64) float64 { return low + (high-low)*s.chance.Float64() }

// lit returns the paint of something of that colour at this hour.
func (s *scene) lit(c colour) paint { return solid(c.toward(s.zenith, s.gloom), 1) }

func (s *scene) draw() {
	if s.has["rain"] {
		s.zenith, s.sky, s.haze = s.zenith.toward(0x2c3440, 0.7), s.sky.toward(0x566270, 0.7), s.haze.toward(0x8b98a3, 0.6)
	}
	s.sunX = s.between(140, 330)
	s.drawSky()
	s.drawDistance()
	s.drawForeground()
	places := []float64{620, 510, 730}
	for _, building := range []struct {
		feature
		draw func(x, y float64)
	}{{"lighthouse", s.lighthouse}, {"windmill", s.windmill}, {"cabin", s.cabin}} {
		if s.has[building.feature] {
			building.draw(places[0], s.groundAt(places[0])+10)
			places = places[1:]
		}
	}
	if s.has["balloon"] {
		s.balloon(s.between(390, 470), s.between(110, 160))
	}
	s.drawSwarms()
}

func (s *scene) drawSky() {
	s.rect(s.gradient(downward, 1, 1, s.zenith, s.sky, s.haze, s.haze), 0, 0, width, height)
	for range int(s.gloom * s.gloom * 600) {
		size := s.between(0.7, 1.7)
		s.ellipse(solid(white, s.between(0.4, 1)).moving("twinkle", 0, 0, s.between(0, 1)), s.between(0, width), s.between(0, 500*s.gloom), size, size)
	}
	s.ellipse(s.glow(s.sun, 0.85-s.gloom), s.sunX, s.sunY, 190, 190)
	s.ellipse(solid(s.sun, 1), s.sunX, s.sunY, 32, 32)
	for range 5 {
		x, y, size := s.between(0, width), s.between(60, 240), s.between(70, 140)
		cloud := s.glow(s.haze.toward(white, 0.6-s.gloom), 0.75).moving("drift", 0, 0, s.between(0, 1))
		s.ellipse(cloud, x, y, size*1.4, size/7)
		s.ellipse(cloud, x+size/3, y-9, size*0.8, size/7)
	}
}

// ridge fills all below a random skyline, and returns that.
func (s *scene) ridge(p paint, base, rise float64, jagged bool) func(x float64) float64 {
	a, b, c := s.between(0, 7), s.between(0, 7), s.between(0, 7)
	skyline := func(x float64) float64 {
		if jagged {
			peak := func(angle float64) float64 { return 1 - math.Abs(math.Asin(math.Sin(angle)))/(math.Pi/2) }
			return base - rise*(0.62*peak(x/105+a)+0.3*peak(x/41+b)+0.08*peak(x/13+c))
		}
		return base - rise*(0.5+0.35*math.Sin(x/150+a)+0.15*math.Sin(x/67+b))
	}
	s.below(p, skyline)
	return skyline
}

func (s *scene) below(p paint, skyline func(x float64) float64) {
	points := []float64{width, height, 0, height}
	for x := 0.0; x <= width; x += 5 {
		points = append(points, x, min(skyline(x), height))
	}
	s.polygon(p, 0, 0, points...)
}

func (s *scene) drawDistance() {
	tone := s.land
	switch {
	case s.has["snow"]:
		tone = colour(0xb4c8ea).toward(s.sky, 0.6*s.gloom)
	case s.has["desert"]:
		tone = colour(0xc4702f).toward(s.zenith, 1.3*s.gloom)
	}
	far := func(depth float64) paint {
		c := s.sky.toward(tone, depth)
		return s.gradient(downward, 1, 1, c, c.toward(s.haze, 0.45), c.toward(s.haze, 0.45))
	}
	if s.has["mountains"] {
		s.ridge(far(0.35), horizon-10, 190, true)
		s.ridge(far(0.6), horizon+10, 120, true)
	} else {
		s.ridge(far(0.35), horizon+8, 42, false)
	}
	if s.has["city"] {
		s.city()
	}
	if s.ground == "sea" {
		s.sea()
		return
	}
	s.ridge(far(0.7), horizon+45, 50, false)
	if middle := s.ridge(far(0.9), horizon+90, 55, false); s.has["forest"] {
		for range 70 {
			x := s.between(0, width)
			s.pine(s.sky.toward(s.land, 0.75), x, middle(x)+6, s.between(22, 44))
		}
	}
	s.groundAt = s.ridge(solid(tone.toward(s.land, 0.25), 1), horizon+135, 50, false)
}

func (s *scene) city() {
	for x := -10.0; x < width; {
		w, h := s.between(26, 50), s.between(40, 90)+s.between(0, 110)*math.Sin(math.Pi*x/width)
		s.rect(solid(s.sky.toward(s.land, s.between(0.6, 0.9)), 1), x, horizon-h, w, h+50)
		for range int(w * h / 260) {
			window := solid(lamp, s.between(0.4, 0.9)).moving("twinkle", 0, 0, s.between(0, 1))
			s.rect(window, x+4+7*math.Floor(s.between(0, w/7-1.5)), horizon-h+7+10*math.Floor(s.between(0, h/10-1)), 3.5, 5)
		}
		x += w + s.between(-4, 5)
	}
}

func (s *scene) sea() {
	s.rect(s.gradient(downward, 1, 1, s.haze.toward(s.sky, 0.6), s.sky.toward(s.zenith, 0.65), s.zenith.toward(s.land, 0.5)), 0, horizon, width, height-horizon)
	for i := range 150 {
		depth := math.Pow(s.between(0.1, 1), 1.7)
		x, glint := s.between(0, width), solid(s.haze, s.between(0.1, 0.3))
		if i%2 == 0 {
			x, glint = s.sunX+s.between(-1, 1)*(16+70*depth), solid(s.sun, 0.85-0.6*depth)
		}
		s.ellipse(glint.moving("drift", 0, 0, s.between(0, 1)), x, horizon+depth*(height-horizon), s.between(8, 22)+22*depth, 0.7+1.2*depth)
	}
	if s.has["boat"] {
		s.boat(s.between(250, 360), horizon+75)
	}
	a := s.between(0, 7)
	s.groundAt = func(x float64) float64 {
		return 368 + 150/(1+math.Exp((x-452)/26)) + 4*math.Sin(x/23+a) + 2*math.Sin(x/7)
	}
	s.below(s.gradient(downward, 1, 1, s.land.toward(s.sky, 0.22), s.land), s.groundAt)
	s.below(solid(s.land, 1), func(x float64) float64 { return s.groundAt(x-70) + 48 })
}

func (s *scene) drawForeground() {
	for i := 0; s.has["forest"] && i < 16; i++ {
		x := math.Mod(s.between(690, 690+330), width) // at the sides, clear of the buildings
		s.pine(s.land, x, s.groundAt(x)+14, s.between(70, 150)*max(0, min(1, height-s.groundAt(x))))
	}
}

func (s *scene) pine(c colour, x, y, size float64) {
	for tier := range 4 {
		top, half := -size+float64(tier)*size*0.19, size*(0.12+0.045*float64(tier))
		s.polygon(solid(c, 1), x, y, 0, top, half, top+size*0.43, -half, top+size*0.43)
	}
}

func (s *scene) lighthouse(x, y float64) {
	const tall, bands = 190.0, 5
	top := y - tall
	beam := s.gradient(rightward, 0, 0.3+s.gloom, lamp, lamp).moving("sweep", x, top-18, 0)
	s.polygon(beam, x, top-18, 0, -4, 0, 4, -520, 55, -520, -75)
	for i := range bands {
		upper, lower := float64(i)/bands, float64(i+1)/bands
		s.polygon(s.lit([]colour{white, red}[i%2]), x, top, -17-12*upper, tall*upper, 17+12*upper, tall*upper, 17+12*lower, tall*lower+1, -17-12*lower, tall*lower+1)
	}
	s.polygon(solid(s.land, 0.35), x, top, 5, 0, 17, 0, 29, tall+1, 9, tall+1)
	dark := solid(s.land, 1)
	s.rect(solid(lamp, 1), x-12, top-32, 24, 28)
	s.rect(dark, x-25, top-6, 50, 7)
	s.polygon(s.lit(red), x, top-31, -19, 0, 0, -21, 19, 0)
	s.rect(dark, x-9, y-24, 13, 25)
	s.rect(dark, x-6, top+88, 7, 12)
	s.ellipse(s.glow(lamp, 0.9), x, top-18, 60, 60)
}

func (s *scene) windmill(x, y float64) {
	s.polygon(s.lit(white), x, y, -34, 4, -19, -120, 19, -120, 34, 4)
	s.polygon(solid(s.land, 0.3), x, y, 12, 4, 7, -120, 19, -120, 34, 4)
	s.polygon(s.lit(red), x, y-119, -24, 0, -13, -22, 0, -28, 13, -22, 24, 0)
	s.rect(solid(s.land, 1), x-8, y-26, 16, 30)
	for i := range 4 {
		sin, cos := math.Sincos(0.5 + float64(i)*math.Pi/2)
		var points []float64
		for _, p := range [][2]float64{{0, -2}, {100, -2}, {100, 20}, {24, 16}, {24, 2}, {0, 2}} {
			points = append(points, p[0]*cos-p[1]*sin, p[0]*sin+p[1]*cos)
		}
		s.polygon(s.lit(0x6b3f2a).moving("spin", x, y-122, 0), x, y-122, points...)
	}
}

func (s *scene) cabin(x, y float64) {
	s.rect(s.lit(0x8a4630), x-44, y-48, 88, 54)
	s.rect(s.lit(0x4a3030), x+18, y-92, 12, 34)
	roof := colour(0x3a2632)
	if s.has["snow"] {
		roof = white
	}
	s.polygon(s.lit(roof), x, y-46, -56, 0, 0, -44, 56, 0)
	s.rect(solid(s.land, 1), x+10, y-32, 18, 38)
	s.ellipse(s.glow(lamp, 0.3+s.gloom), x-18, y-24, 55, 55)
	s.rect(solid(lamp, 1), x-28, y-33, 20, 18)
	for i := range 4 {
		puff := float64(i)
		s.ellipse(s.glow(white, 0.7).moving("drift", 0, 0, puff/6), x+24+4*puff, y-104-17*puff, 13+4*puff, 13+3*puff)
	}
}

func (s *scene) boat(x, y float64) {
	afloat := func(p paint) paint { return p.moving("bob", 0, 0, 0) }
	s.ellipse(solid(s.land, 0.3), x, y+12, 58, 5)
	s.polygon(afloat(s.lit(white)), x, y, 2, -120, 50, -14, 2, -14)
	s.polygon(afloat(s.lit(red)), x, y, -3, -100, -3, -14, -44, -14)
	s.polygon(afloat(solid(s.land, 1)), x, y, -56, -10, 58, -10, 40, 10, -38, 10)
}

func (s *scene) balloon(x, y float64) {
	aloft := func(c colour) paint { return s.lit(c).moving("bob", 0, 0, 0.3) }
	s.polygon(aloft(0x6b3f2a), x, y, -11, 56, -9, 56, -5, 72, 5, 72, 9, 56, 11, 56, 7, 73, 6, 84, -6, 84, -7, 73)
	for i, girth := range []float64{1, 0.72, 0.3} {
		points := []float64{11 * girth, 58, -11 * girth, 58}
		for angle := 0.78 * math.Pi; angle < 2.23*math.Pi; angle += 0.04 * math.Pi {
			points = append(points, 44*girth*math.Cos(angle), 46*math.Sin(angle))
		}
		s.polygon(aloft([]colour{red, lamp}[i%2]), x, y, points...)
	}
}

func (s *scene) drawSwarms() {
	for i := 0; s.has["birds"] && i < 9; i++ {
		x, y, r := s.between(330, 560), s.between(60, 200), s.between(7, 13)
		s.polygon(solid(s.land, 0.9).moving("flap", x, y, s.between(0, 1)), x, y, -r, -r/3, -r/2, -r/2, 0, -1, r/2, -r/2, r, -r/3, r/2, -r/3, 0, 2, -r/2, -r/3)
	}
	for i := 0; (s.has["snow"] || s.has["rain"]) && i < 220; i++ {
		x, y, size := s.between(0, width), s.between(0, height), s.between(1, 2.6)
		if s.has["snow"] {
			s.ellipse(solid(white, 0.9).moving("fall", 0, 0, s.between(0, 1)), x, y, size, size)
		} else {
			s.rect(solid(white, 0.35).moving("pour", 0, 0, s.between(0, 1)), x, y, 1, 9*size)
		}
	}
}
