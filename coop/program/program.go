// Package program makes a specialist of any program: it is given a task as JSON
// on its standard input, and prints its artifact as JSON. docs/teams.md has both formats.
package program

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/procgroup"
)

const (
	// maxOutputBytes is the most that a program may write to each of its two outputs.
	maxOutputBytes = 32 << 20
	// quotedBytes is how much of the end of its standard error a failure quotes.
	quotedBytes = 2 << 10
)

// A Program is an argument list, and the folder in which it runs.
type Program struct {
	Args []string
	Dir  string // if empty, the current one

	// Logger, unless it is nil, is told the end of the standard error of a
	// program whose time ran out, which no message carries.
	Logger *slog.Logger
}

// Check returns an error unless the program is there. Args[0] names a file in
// Dir if it has a folder in it, and else one on the PATH.
func (p Program) Check() error {
	_, err := p.find()
	return err
}

func (p Program) find() (string, error) {
	dir, err := filepath.Abs(p.Dir)
	if err != nil || len(p.Args) == 0 {
		return "", cmp.Or(err, errors.New("no program is named"))
	}
	name := p.Args[0]
	shown, inDir := diag.Shorten(name), name
	if !filepath.IsAbs(name) {
		inDir = filepath.Join(dir, name)
	}
	if filepath.Base(name) == name {
		path, err := exec.LookPath(name)
		if err == nil {
			return path, nil
		}
		if info, err := os.Stat(inDir); err == nil && !info.IsDir() {
			return "", fmt.Errorf("there is no program %q on the PATH; for the file of that name, write %q", shown, "./"+shown)
		}
		return "", fmt.Errorf("there is no program %q on the PATH", shown)
	}
	path, err := exec.LookPath(inDir)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return "", fmt.Errorf("%q is not executable; make it so, or name its interpreter before it", shown)
	case err != nil:
		return "", fmt.Errorf("there is no program %q in %s", shown, dir)
	}
	return path, nil
}

// Work runs the program on one task. It is a [coop.Work].
func (p Program) Work(ctx context.Context, job *coop.Job) (coop.Artifact, error) {
	scratch, remove, err := procgroup.TempDir("aicl-task-")
	if err != nil {
		return coop.Artifact{}, err
	}
	defer remove()
	folders := folders{inputs: filepath.Join(scratch, "in"), work: filepath.Join(scratch, "work")}
	request, err := folders.request(ctx, job)
	if err != nil {
		return coop.Artifact{}, err
	}
	stdout, stderr, err := p.run(ctx, request)
	if err != nil {
		if ctx.Err() != nil {
			p.reportOverdue(job, stderr)
		}
		return coop.Artifact{}, err
	}
	reply, err := parseReply(stdout)
	if err != nil {
		_, quotable := parseReply(masked(stdout))
		return coop.Artifact{}, p.failure(ast.FailParse, stderr, "%v", cmp.Or(quotable, err))
	}
	artifact, err := reply.artifact(ctx, job, folders.work)
	if errors.Is(err, errNoFile) {
		return coop.Artifact{}, p.failure(ast.FailNotFound, stderr, "%v", err)
	}
	return artifact, err
}

func (p Program) run(ctx context.Context, request []byte) (stdout, stderr []byte, err error) {
	path, err := p.find()
	if err != nil {
		return nil, nil, coop.Failf(ast.FailNotFound, "%v", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out, errOut := &capture{keep: maxOutputBytes, flooded: stop}, &capture{keep: maxSecretBytes + quotedBytes, flooded: stop}
	cmd := exec.CommandContext(ctx, path, p.Args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.Dir, bytes.NewReader(request), out, errOut
	err = procgroup.Run(cmd)
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case max(out.total, errOut.total) > maxOutputBytes:
		err = p.failure(ast.FailLimit, errOut.tail(), "wrote more than %d MiB of output, which is the limit; a larger result goes in a file", maxOutputBytes>>20)
	case errors.Is(err, procgroup.ErrTerminal):
		err = p.failure(ast.FailInternal, errOut.tail(), "%v; a task has none, so pass that in a file or the environment", err)
	case exited:
		err = p.failure(ast.FailInternal, errOut.tail(), "ended with %v", exit)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOEXEC): // though find has seen the file
		err = p.failure(ast.FailInternal, nil, "could not be run: %v; a script starts with #! and an interpreter that exists, on a line that ends in LF, not CRLF", err)
	case err != nil:
		err = p.failure(ast.FailInternal, errOut.tail(), "could not be run: %v", err)
	}
	return out.tail(), errOut.tail(), err
}

func (p Program) reportOverdue(job *coop.Job, stderr []byte) {
	if p.Logger == nil || quoted(stderr) == "" {
		return
	}
	if by, ok := job.Message.Deadline(); ok && time.Now().After(by) {
		p.Logger.Warn("a program ran out of time", "task", job.Task.ID, "stderr", quoted(stderr))
	}
}

func quoted(stderr []byte) string {
	return strings.TrimSpace(strings.ToValidUTF8(string(maskedEnd(stderr)), ""))
}

func (p Program) failure(code ast.FailCode, stderr []byte, format string, args ...any) error {
	text := diag.Shorten(filepath.Base(p.Args[0])) + " " + fmt.Sprintf(format, args...)
	if end := quoted(stderr); end != "" {
		text += "; its stderr ends: " + end
	}
	return coop.Failf(code, "%s", text)
}

// A capture keeps the end of an output, and calls flooded once there is too much of it.
type capture struct {
	keep    int
	flooded func()
	total   int
	kept    []byte
}

func (c *capture) Write(p []byte) (int, error) {
	if c.total += len(p); c.total > maxOutputBytes {
		c.flooded()
		return 0, coop.ErrTooLarge
	}
	if c.kept = append(c.kept, p...); len(c.kept) > 2*c.keep {
		c.kept = append(c.kept[:0], c.tail()...)
	}
	return len(p), nil
}

func (c *capture) tail() []byte { return c.kept[max(len(c.kept)-c.keep, 0):] }
