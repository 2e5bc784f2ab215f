package relay

import (
	"cmp"
	"errors"
	"mime"
	"net/http"
	"slices"
	"strconv"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/internal/inspect/overview"
	"github.com/aicl-go/aicl/internal/inspect/people"
	"github.com/aicl-go/aicl/internal/view"
)

// mostSearchBytes bounds the words that each conversation is searched for.
const mostSearchBytes = 1000

func (s *server) getFront(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", view.FrontPolicy())
	return s.front.WriteHTML(w)
}

func (s *server) frontQuery(r *http.Request) (q view.FrontQuery, err error) {
	values := r.URL.Query()
	q.Viewer, q.Search, q.State = agentOf(r), values.Get("search"), overview.State(values.Get("state"))
	if q.Before, err = strconv.ParseUint(cmp.Or(values.Get("before"), "0"), 10, 64); err != nil {
		return q, statusErrorf(http.StatusBadRequest, "before must be the \"older\" of an answer, not %.40q", values.Get("before"))
	}
	switch {
	case !slices.Contains([]overview.State{"", overview.Running, overview.Waiting, overview.Failed, overview.Done}, q.State):
		err = statusErrorf(http.StatusBadRequest, "state is running, waiting, failed or done, not %.40q", q.State)
	case len(q.Search) > mostSearchBytes:
		err = statusErrorf(http.StatusBadRequest, "a search has at most %d bytes", mostSearchBytes)
	case q.Viewer != "" || values.Get("as") != "":
		q.Person, err = s.speaker(r)
	}
	return q, err
}

// getFrontNext is what the front page polls. Like getViewNext, it never waits.
func (s *server) getFrontNext(w http.ResponseWriter, r *http.Request) error {
	q, err := s.frontQuery(r)
	if err != nil {
		return err
	}
	update, err := s.front.Next(r.Context(), q)
	if err == nil {
		servePolled(w, r, update)
	}
	return err
}

// postPersonsAnswer takes only JSON, which no form can send, and no other site's script without asking first.
func (s *server) postPersonsAnswer(w http.ResponseWriter, r *http.Request) error {
	name, err := s.speaker(r)
	if err != nil {
		return err
	}
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		return statusErrorf(http.StatusUnsupportedMediaType, "an answer is application/json")
	}
	var body struct {
		ID, Digest, Text string
		Why              string `aicl:",optional"`
	}
	if err := s.readJSON(r, &body); err != nil {
		return err
	} else if body.Digest == "" {
		return badMemberf("digest", "give that of the request as it was shown")
	}
	if _, signs := s.opts.Check.Keys[name]; signs {
		return statusErrorf(http.StatusForbidden, "@%s must sign, and the page holds no key; use `aicl answer --key FILE`", name)
	}
	person := take.Performer{Client: s.client(s.busOf(r), name), Directory: s.directory}
	stored, err := people.Open(person, convOf(r)).Answer(r.Context(), ast.ID(body.ID), people.Answer{Text: body.Text, Why: body.Why, Digest: body.Digest})
	switch {
	case errors.Is(err, people.ErrUnfit):
		return statusErrorf(http.StatusBadRequest, "%v", err)
	case errors.Is(err, people.ErrStale):
		return statusErrorf(http.StatusConflict, "%v", err)
	case err != nil:
		return err
	}
	return writeJSON(w, http.StatusOK, struct {
		Stored []string `json:"stored"`
	}{stored})
}
