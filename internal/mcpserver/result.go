package mcpserver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/team"
	"github.com/aicl-go/aicl/diag"
)

// A result is what aicl_send returns: lines of AICL, in which remarks are
// comments, and then a part for each artifact whose bytes are not in its message.
type result struct {
	lines                    []string
	parts                    []mcp.Content
	textBytes, artifactBytes int
}

func (r *result) add(line string) {
	r.lines, r.textBytes = append(r.lines, line), r.textBytes+len(line)+1
}

func (r *result) remark(format string, args ...any) {
	r.add("; " + diag.Printable(fmt.Sprintf(format, args...)))
}

func (r *result) fits(size int) bool { return r.textBytes+size <= maxTextBytes }

func (r *result) warn(warnings diag.List) {
	for _, d := range warnings[:min(len(warnings), codec.MaxErrors)] {
		r.remark("%s", d.Summary())
	}
}

// withArtifacts returns the whole result, with the artifacts in messages.
func (r *result) withArtifacts(ctx context.Context, opts Options, messages []*ast.Message) *mcp.CallToolResult {
	artifacts := artifactsIn(messages)
	mend := "; with --out DIR, aicl mcp writes artifacts to files"
	if opts.Out != "" {
		mend = ""
	}
	for _, artifact := range artifacts {
		if artifact.Data == nil {
			continue
		}
		if err := r.attach(ctx, opts.Bus, artifact); err != nil {
			r.remark("artifact %s is not shown: %v%s", diag.Shorten(artifact.ID), err, mend)
		}
	}
	if opts.Out != "" {
		saved, err := team.Save(ctx, opts.Bus, opts.Out, artifacts)
		for _, artifact := range saved {
			if artifact.Path != "" {
				r.remark("artifact %s was written to %s", diag.Shorten(artifact.ID), artifact.Path)
			}
		}
		if err != nil {
			r.remark("%v", err)
		}
	}
	whole := textResult(r.lines...)
	whole.Content = append(whole.Content, r.parts...)
	return whole
}

func artifactsIn(messages []*ast.Message) (artifacts []coop.Artifact) {
	for _, m := range messages {
		for _, term := range m.Body {
			ast.Walk(term, func(t ast.Term) bool {
				if form, ok := t.(*ast.Form); ok && form.Head == "coop:artifact" {
					if artifact, err := coop.ParseArtifact(form); err == nil {
						artifacts = append(artifacts, artifact)
					}
				}
				return true
			})
		}
	}
	return artifacts
}

// attach goes by the bytes and not by :mime, as a model's provider refuses an image that is not what it claims.
func (r *result) attach(ctx context.Context, bus coop.Bus, artifact coop.Artifact) error {
	blob, err := artifact.Open(ctx, bus)
	if err != nil {
		return err
	}
	defer func() { _ = blob.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(blob, maxArtifactBytes+1))
	if err != nil {
		return err
	}
	id, media := diag.Printable(diag.Shorten(artifact.ID)), http.DetectContentType(data)
	isImage, isText := media == "image/png" || media == "image/jpeg", utf8.Valid(data) && bytes.IndexByte(data, 0) < 0
	switch {
	case len(data) > maxArtifactBytes, r.artifactBytes+len(data) > maxArtifactsBytes:
		return errors.New("it is too large for a result")
	case isImage:
		r.parts = append(r.parts, &mcp.TextContent{Text: "; the image of artifact " + id}, &mcp.ImageContent{Data: data, MIMEType: media})
	case isText:
		r.parts = append(r.parts, &mcp.TextContent{Text: "; the text of artifact " + id + "\n" + string(data)})
	default:
		return fmt.Errorf("it is %s, and no text, PNG or JPEG", media)
	}
	r.artifactBytes += len(data)
	return nil
}
