package main

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const ownModule = "github.com/aicl-go/aicl/"

// layers may import only those before them. All other packages come after the last, but for those that one of these imports.
var layers = []string{"ast", "diag", "codec", "sign", "vocab", "validate", "coop/bus", "coop/client", "coop"}

// helpers are the packages outside layers that one in it may link, by the first that may.
var helpers = map[string][]string{
	"codec":       {"parser"},
	"vocab":       {"vocab/internal/", "internal/wording", "internal/snapshot"},
	"coop/bus":    {"coop/internal/"},
	"coop/client": {"coop/draft"},
	"coop":        {"ast/match", "coop/take", "internal/wording/spelling", "internal/media"},
}

// heavy are parts of the paths of libraries that no layer may link.
var heavy = []string{"nats-io/", "modelcontextprotocol/", "tiktoken", "prometheus/", "urfave/"}

func TestImportsRunOneWay(t *testing.T) {
	var allowed []string
	for _, layer := range layers {
		allowed = append(append(allowed, layer), helpers[layer]...)
		loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedModule}, ownModule+layer)
		if err != nil || packages.PrintErrors(loaded) > 0 {
			t.Fatal(layer, err)
		}
		for linked := range packages.Postorder(loaded) {
			path, own := strings.CutPrefix(linked.PkgPath, ownModule)
			switch {
			case linked.Module == nil: // the standard library
			case own && slices.ContainsFunc(allowed, func(a string) bool { return path == a || strings.HasSuffix(a, "/") && strings.HasPrefix(path, a) }):
			case own, layer == "ast", slices.ContainsFunc(heavy, func(part string) bool { return strings.Contains(path, part) }):
				t.Errorf("%s links %s", layer, path)
			}
		}
	}
}
