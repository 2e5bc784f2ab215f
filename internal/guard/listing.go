package guard

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aicl-go/aicl/internal/atomicfile"
	"github.com/aicl-go/aicl/vocab"
	"github.com/aicl-go/aicl/vocab/schema"
)

// The limits on a server's list of tools.
const (
	maxTools = 10_000 // and pages
	listTime = 30 * time.Second
)

// warm checks the rules and reads the history before the first call needs them. The caller holds s.mu.
func (s *session) warm() {
	s.warming.Do(func() {
		s.work.Go(func() {
			if c, err := s.current(""); err == nil {
				_ = c.record.Sweep(s.ctx)             // a call meets the same error, and reports it
				_ = s.closeLeftovers(s.ctx, c.record) // or the next guard does
			}
		})
	})
}

// current returns the catalog of the server's tools. It asks for them again if
// they may have changed, or if they lack the tool that is wanted.
func (s *session) current(wanted string) (*catalog, error) {
	s.listing.Lock()
	defer s.listing.Unlock()
	if s.ctx.Err() != nil {
		return nil, s.ending()
	}
	earlier, judges := s.catalog, len(s.Rules.files) > 0
	_, remote := s.Server.(Remote) // some arguments go in headers too
	lists := judges || remote || s.redactor.hides()
	if stale := s.stale.Swap(false); earlier != nil {
		if _, listed := earlier.tools[wanted]; !lists || (!stale && (listed || wanted == "" || !judges)) {
			return earlier, nil
		}
	}
	var tools []schema.Tool
	var err error
	if lists {
		if tools, err = s.listTools(); err != nil && judges {
			s.stale.Store(true)
			return nil, fmt.Errorf("the rules cannot be checked against the server's tools: %w", err)
		}
	}
	c, err := s.Rules.apply(tools, earlier)
	if err != nil {
		if s.stale.Store(true); earlier == nil {
			s.stop(err)
		}
		return nil, fmt.Errorf("the guard's rules do not fit the server: %s", summary(err))
	}
	if earlier != nil && earlier.vocabulary.Digest() == c.vocabulary.Digest() {
		c.record = earlier.record
	} else if c.record = s.openRecord(c.vocabulary); judges {
		s.report(s.save(c.vocabulary))
	}
	s.catalog = c
	return c, nil
}

// ending returns why the session is over.
func (s *session) ending() error {
	if err := context.Cause(s.ctx); !errors.Is(err, context.Canceled) {
		return errors.New(summary(err))
	}
	return errClosed
}

// forgetHistory has the conversation read from its start.
func (s *session) forgetHistory() {
	s.listing.Lock()
	defer s.listing.Unlock()
	c := *s.catalog
	c.record = s.openRecord(c.vocabulary)
	s.catalog = &c
}

// save writes the vocabulary that the oks name, by which a transcript can be checked.
func (s *session) save(v *vocab.Vocabulary) error {
	var text strings.Builder
	for _, source := range v.Sources() {
		for _, t := range source.Terms {
			text.WriteString(t.String() + "\n")
		}
	}
	if err := os.MkdirAll(s.Folder, 0o700); err != nil {
		return err
	}
	return atomicfile.WriteBytes(s.Rules.SavedIn(s.Folder), []byte(text.String()))
}

// listTools asks for all pages of the server's tools, in the client's session.
func (s *session) listTools() (tools []schema.Tool, _ error) {
	ctx, cancel := context.WithTimeoutCause(s.ctx, listTime, fmt.Errorf("it did not list them within %v", listTime))
	defer cancel()
	for pages, cursor := 0, ""; pages < maxTools && len(tools) <= maxTools; pages++ {
		answer, err := s.askForPage(ctx, cursor)
		if err != nil {
			return nil, err
		}
		result := objectOf(answer.envelope.get("result"))
		if result.get("tools") == nil {
			return nil, fmt.Errorf("it did not list them: %s", objectOf(answer.envelope.get("error")).text("message"))
		}
		page, err := schema.ParseTools(result.get("tools"))
		if err != nil {
			return nil, errors.New(summary(err))
		}
		if tools, cursor = append(tools, page...), result.text("nextCursor"); cursor == "" {
			return tools, nil
		}
	}
	return nil, fmt.Errorf("it lists more than the limit of %d", maxTools)
}

func (s *session) askForPage(ctx context.Context, cursor string) (message, error) {
	params := struct {
		Cursor string                    `json:"cursor,omitempty"`
		Meta   map[string]jsontext.Value `json:"_meta,omitempty"`
	}{cursor, map[string]jsontext.Value{}}
	s.mu.Lock()
	for _, name := range []string{metaVersion, metaClient, metaCapabilities} {
		if value := s.meta.get(name); value != nil {
			params.Meta[name] = value
		}
	}
	text, err := json.Marshal(params, lenient)
	r := &request{passed: true, own: make(chan message, 1)}
	r.message = messageOf(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%q,"method":%q,"params":%s}`, rand.Text(), methodList, text))
	if err == nil {
		err = s.send(r.message)
	}
	if err == nil {
		s.requests[idOf(r.id)] = r
	}
	s.mu.Unlock()
	if err != nil {
		return message{}, err
	}
	select {
	case answer := <-r.own:
		return answer, nil
	case <-ctx.Done():
		return message{}, context.Cause(ctx)
	}
}
