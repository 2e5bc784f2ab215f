package main

import (
	"bytes"
	"encoding/base64"
	"image/gif"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The team is copied out of the module, as it is in a release.
func TestTheExampleTeamMakesAPageFromTheGoal(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles three programs")
	}
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../examples/team")); err != nil {
		t.Fatal(err)
	}
	var transcript, progress bytes.Buffer
	args := []string{"run", filepath.Join(dir, "team.aicl"), "--goal", "Boats & <a lighthouse> at dusk", "--dir", filepath.Join(dir, "store"), "--out", dir}
	if run(t.Context(), args, nil, &transcript, &progress) != statusOK || run(t.Context(), []string{"check", "--strict"}, &transcript, &progress, &progress) != statusOK {
		t.Fatal(&progress)
	}
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	picture, animation := read("picture.svg"), read("animation.gif")
	movie, err := gif.DecodeAll(bytes.NewReader(animation))
	if err != nil || len(movie.Image) < 10 || bytes.Equal(movie.Image[1].Pix, movie.Image[9].Pix) {
		t.Errorf("the animation does not move: %v", err)
	}
	page := strings.ReplaceAll(string(read("page.html")), "&#43;", "+")
	for _, want := range []string{
		"Boats &amp; &lt;a lighthouse&gt; at dusk</h1>", "lighthouse · boat · sea · dusk",
		"data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(picture), "data:image/gif;base64," + base64.StdEncoding.EncodeToString(animation),
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %.60s", want)
		}
	}
}
