// Command animate is a specialist that paints the SVG of the draw specialist
// frame by frame, moves the shapes that ask for it, and writes a looping GIF.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"image"
	"image/color"
	"image/gif"
	"log"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

const (
	frames = 36
	delay  = 8 // hundredths of a second
	scale  = 0.8
)

func animate(p *picture) *gif.GIF {
	painted := make([]*image.RGBA, frames)
	var painters sync.WaitGroup
	for i := range painted {
		painters.Go(func() { painted[i] = p.paint(float64(i) / frames) })
	}
	painters.Wait()
	palette := paletteOf(painted)
	const same = 0                       // a pixel that stays as it was, which keeps the file small
	nearest := new([128][128][128]uint8) // 0 until it is looked up
	movie := &gif.GIF{}
	var shown []uint8
	for _, rgba := range painted {
		frame := image.NewPaletted(rgba.Rect, append(color.Palette{color.Transparent}, palette...))
		for i := range frame.Pix {
			c := dithered(rgba, i)
			index := &nearest[c.R/2][c.G/2][c.B/2]
			if *index == 0 {
				*index = uint8(1 + palette.Index(c))
			}
			frame.Pix[i] = *index
		}
		before := shown
		shown = slices.Clone(frame.Pix)
		for i := range before {
			if before[i] == shown[i] {
				frame.Pix[i] = same
			}
		}
		movie.Image, movie.Delay, movie.Disposal = append(movie.Image, frame), append(movie.Delay, delay), append(movie.Disposal, gif.DisposalNone)
	}
	return movie
}

var bayer = [4][4]int{{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}}

// dithered returns pixel i, nudged in a fixed pattern that hides the steps between a GIF's few colours.
func dithered(frame *image.RGBA, i int) color.RGBA {
	nudge := bayer[i/frame.Rect.Dx()%4][i%frame.Rect.Dx()%4]/2 - 3
	channel := func(n int) uint8 { return uint8(min(max(int(frame.Pix[4*i+n])+nudge, 0), 255)) &^ 1 }
	return color.RGBA{channel(0), channel(1), channel(2), 255}
}

// paletteOf chooses 255 colours by median cut: the box of colours with the widest side is halved, again and again.
func paletteOf(painted []*image.RGBA) color.Palette {
	type rgb [3]uint8
	var all []rgb
	seen := map[rgb]bool{}
	for i := 0; i < len(painted); i += 6 {
		for pix := painted[i].Pix; len(pix) > 0; pix = pix[4:] {
			if c := (rgb{pix[0] | 1, pix[1] | 1, pix[2] | 1}); !seen[c] {
				seen[c], all = true, append(all, c)
			}
		}
	}
	boxes := [][]rgb{all}
	for len(boxes) < min(255, len(all)) {
		var widest, side, spread int
		for i, box := range boxes {
			for n := range 3 {
				low, high := box[0][n], box[0][n]
				for _, c := range box {
					low, high = min(low, c[n]), max(high, c[n])
				}
				if int(high-low) > spread {
					widest, side, spread = i, n, int(high-low)
				}
			}
		}
		box := boxes[widest]
		slices.SortFunc(box, func(a, b rgb) int { return cmp.Compare(a[side], b[side]) })
		boxes = append(boxes, box[len(box)/2:])
		boxes[widest] = box[:len(box)/2]
	}
	var palette color.Palette
	for _, box := range boxes {
		var r, g, b int
		for _, c := range box {
			r, g, b = r+int(c[0]), g+int(c[1]), b+int(c[2])
		}
		palette = append(palette, color.RGBA{uint8(r / len(box)), uint8(g / len(box)), uint8(b / len(box)), 255})
	}
	return palette
}

func run() error {
	var task struct {
		In  struct{ Picture struct{ Path string } }
		Dir string
	}
	if err := json.NewDecoder(os.Stdin).Decode(&task); err != nil {
		return err
	}
	p, err := readPicture(task.In.Picture.Path)
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := gif.EncodeAll(&file, animate(p)); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(task.Dir, "animation.gif"), file.Bytes(), 0o666); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]string{"type": "image", "path": "animation.gif"})
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
