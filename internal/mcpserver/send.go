package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/coop/prompt"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording"
	"github.com/aicl-go/aicl/validate"
)

type sendInput struct {
	Message string `json:"message,omitempty" jsonschema:"AICL text: one message, or several on a line each"`
}

func (s *server) send(ctx context.Context, in sendInput) (*mcp.CallToolResult, error) {
	w := &watch{server: s, awaited: map[int]bool{}, listening: strings.TrimSpace(in.Message) == ""}
	w.conv = client.Client{Bus: s.Bus, Name: s.Name, Key: s.Key}.Open(s.Conv, func(e coop.Entry) { w.entries = append(w.entries, e) })
	defer w.release()
	var r result
	if !w.listening {
		if err := w.sendAll(ctx, in.Message, &r); err != nil {
			refused := textResult(append(r.lines, err.Error())...)
			refused.IsError = true
			return refused, nil
		}
	}
	if err := w.wait(ctx); err != nil {
		if len(r.lines) > 0 {
			err = fmt.Errorf("%s\n; do not send that again; waiting for the answers failed: %w", strings.Join(r.lines, "\n"), err)
		}
		return nil, err
	}
	news := w.collect(&r)
	return r.withArtifacts(ctx, s.Options, news), nil
}

// sendAll sends the messages in text, in order, until one is refused. Its error is worded for a model.
func (w *watch) sendAll(ctx context.Context, text string, r *result) error {
	var warnings diag.List
	messages, err := draft.Read(text, codec.OnWarning(func(d diag.Diagnostic) { warnings = append(warnings, d) }))
	for _, m := range messages {
		if err == nil {
			err = w.checkParties(m)
		}
	}
	if err != nil {
		return errors.New(prompt.Correction(err))
	}
	r.warn(warnings)

	w.mu.Lock()
	defer w.mu.Unlock()
	for i, m := range messages {
		sent, err := w.conv.Send(ctx, m)
		if refusal, ok := errors.AsType[*coop.Refusal](err); ok && m.ID != "" && refusal.Findings.Has(validate.DupID) {
			m.ID = "" // models miscount
			sent, err = w.conv.Send(ctx, m)
		}
		if err != nil {
			return unsent(sent, err, i)
		}
		r.add(fmt.Sprintf("; sent as #%s", sent.Message.ID))
		r.warn(sent.Warnings)
		if client.AwaitsAnswer(sent.Message) {
			w.claim(sent.N)
		}
	}
	return nil
}

// checkParties refuses another agent's header, and a request that nobody could ever answer.
func (s *server) checkParties(m *ast.Message) error {
	if m.From != "" && m.From != s.Name {
		_, err := draft.Place{Log: validate.New(validate.Options{}), Speaker: s.Name}.Expand(m)
		return err
	}
	if s.Team == nil || !m.Act.IsRequest() || m.To == "" || m.To == ast.Everyone {
		return nil
	}
	if slices.Contains(s.Team.Names(), m.To) {
		return nil
	}
	return diag.List{{
		Level: diag.Error, Code: draft.CodeWhichReceiver, Text: fmt.Sprintf("no agent @%s is here to answer", diag.Shorten(string(m.To))),
		Help: "send it to one of: " + wording.Join(s.Team.Names(), "%s", ", "),
	}}
}

// unsent says what became of the message after the first stored.
func unsent(attempt client.Sent, err error, stored int) error {
	findings, isFault := errors.AsType[diag.List](err)
	if refusal, ok := errors.AsType[*coop.Refusal](err); ok {
		findings, isFault = refusal.Findings, true
	}
	switch {
	case isFault && stored == 0:
		return errors.New(prompt.Correction(findings))
	case isFault:
		return fmt.Errorf("; what follows is about message %d and those after it; do not repeat the others\n%s", stored+1, prompt.Correction(findings))
	case attempt.Text == "":
		return fmt.Errorf("; message %d was not sent: %w", stored+1, err)
	}
	return fmt.Errorf("; message %d may or may not be stored: %w\n; it is safe to send again in this form:\n%s", stored+1, err, attempt.Text)
}
