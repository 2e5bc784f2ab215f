package relay

import (
	"context"
	"fmt"
	"net/url"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
)

// OwingIn returns the conversation of each request that an agent owes, without
// reading any. At a relay that cannot tell, the error wraps [errors.ErrUnsupported].
func (c *Client) OwingIn(ctx context.Context, name ast.Name) (convs []bus.Conv, err error) {
	type owedPage struct {
		Requests []struct{ Conv bus.Conv }
		owedEnd
	}
	for {
		page, err := get[owedPage](ctx, c, c.opts.Patience, fmt.Sprintf("/owed?for=%s&offset=%d", url.QueryEscape(string(name)), len(convs)))
		for _, request := range page.Requests {
			convs = append(convs, request.Conv)
		}
		if err != nil || !page.More || len(page.Requests) == 0 {
			return convs, err
		}
	}
}
