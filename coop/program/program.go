// Package program makes an agent of any program: it is given a task, or the use
// of a word that it serves, as JSON on its standard input, and prints the outcome
// as JSON. docs/teams.md has both formats.
package program

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/procgroup"
	"github.com/aicl-go/aicl/internal/secret"
)

// maxOutputBytes is the most that a program may write to each of its two outputs.
const maxOutputBytes = 32 << 20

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
	_, err := procgroup.Find(p.Args, p.Dir)
	return err
}

// Work runs the program on one task. It is a [coop.Work].
func (p Program) Work(ctx context.Context, job *coop.Job) (artifact coop.Artifact, err error) {
	given := &coop.Call{In: &ast.Map{}, Answers: job.Answers, Message: job.Message, Conv: job.Conv, Bus: job.Bus}
	for key, value := range job.Task.In {
		given.In.Entries = append(given.In.Entries, ast.Entry{Key: ast.Str(key), Value: value})
	}
	err = p.exchange(ctx, request{Task: job.Task.ID, Skill: job.Task.Skill}, given, func(r reply, dir string) (err error) {
		artifact, err = r.artifact(ctx, job, dir)
		return err
	})
	return artifact, err
}

// Handle runs the program on one use of a word. It is a [coop.Handler].
func (p Program) Handle(ctx context.Context, call *coop.Call) (result coop.Result, err error) {
	err = p.exchange(ctx, request{Act: call.Act.String(), Word: call.Word.Name}, call, func(r reply, _ string) (err error) {
		result, err = r.result(ctx, call)
		return err
	})
	return result, err
}

// Serve returns a service for each of the words, which the agent's vocabulary must declare.
func (p Program) Serve(words ...string) (services []coop.Service) {
	for _, word := range words {
		services = append(services, coop.Service{Word: word, Handle: p.Handle})
	}
	return services
}

// exchange runs the program once. If it prints a result, use gets that while the program's folder still exists.
func (p Program) exchange(ctx context.Context, r request, given *coop.Call, use func(r reply, dir string) error) error {
	path, err := procgroup.Find(p.Args, p.Dir)
	if err != nil {
		return coop.Failf(ast.FailNotFound, "%v", err)
	}
	scratch, remove, err := procgroup.TempDir("aicl-task-")
	if err != nil {
		return coop.Failf(ast.FailInternal, "%v", err)
	}
	defer remove()
	folders := folders{inputs: filepath.Join(scratch, "in"), work: filepath.Join(scratch, "work")}
	line, err := folders.line(ctx, r, given)
	if _, isFailure := errors.AsType[*coop.Failure](err); err != nil && !isFailure && given.Act == ast.Do {
		return coop.Failf(ast.FailInternal, "%v", err) // it has not run
	} else if err != nil {
		return err
	}

	run := run{Program: p, isAction: given.Act == ast.Do}
	stdout, err := run.output(ctx, path, line)
	if err != nil && ctx.Err() != nil {
		run.reportOverdue(r, given.Message)
	}
	printed, unreadable := parseReply(stdout, r.Task != "")
	switch {
	case unreadable == nil && printed.fail != "" && (err == nil || run.exited):
		return printed.failure()
	case err != nil:
		return err
	case unreadable != nil:
		_, quotable := parseReply([]byte(secret.MaskEnvironment(string(stdout))), r.Task != "")
		return run.failure(ast.FailParse, "%v", cmp.Or(quotable, unreadable))
	case printed.ask != "":
		return coop.Question(printed.ask)
	}
	if err = use(printed, folders.work); errors.Is(err, errNoFile) {
		return run.failure(ast.FailNotFound, "%v", err)
	} else if errors.Is(err, errNoTerm) {
		return run.failure(ast.FailParse, "%v", err)
	}
	return err
}

// A run is one run of a program.
type run struct {
	Program
	isAction bool
	stderr   procgroup.Stderr
	exited   bool // by itself, with another status than 0
}

func (r *run) output(ctx context.Context, path string, request []byte) ([]byte, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var stdout bytes.Buffer
	out, errOut := &limited{to: &stdout, flooded: stop}, &limited{to: &r.stderr, flooded: stop}
	cmd := exec.CommandContext(ctx, path, r.Args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = r.Dir, bytes.NewReader(request), out, errOut
	err := procgroup.Run(cmd)
	exit, ended := errors.AsType[*exec.ExitError](err)
	r.isAction = r.isAction && cmd.Process != nil // one that never started has had no effect
	switch {
	case max(out.total, errOut.total) > maxOutputBytes:
		return nil, r.failure(ast.FailLimit, "wrote more than %d MiB of output, which is the limit; a larger result goes in a file", maxOutputBytes>>20)
	case errors.Is(err, procgroup.ErrTerminal):
		err = r.failure(ast.FailInternal, "%v; a task has none, so pass that in a file or the environment", err)
	case ended:
		r.exited, err = exit.Exited() && ctx.Err() == nil, r.failure(ast.FailInternal, "ended with %v", exit)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOEXEC): // though the file was found
		err = r.failure(ast.FailInternal, "could not be run: %v; a script starts with #! and an interpreter that exists, on a line that ends in LF, not CRLF", err)
	case err != nil:
		err = r.failure(ast.FailInternal, "could not be run: %v", err)
	}
	return stdout.Bytes(), err
}

func (r *run) reportOverdue(what request, m *ast.Message) {
	end := r.stderr.End()
	if r.Logger == nil || m == nil || end == "" {
		return
	}
	if by, ok := m.Deadline(); ok && time.Now().After(by) {
		r.Logger.Warn("a program ran out of time", "task", cmp.Or(string(what.Task), what.Word), "stderr", end)
	}
}

// failure says what went wrong with the run. For an action that is no
// [*coop.Failure], which would say that it has had no effect.
func (r *run) failure(code ast.FailCode, format string, args ...any) error {
	text := r.stderr.After(diag.Shorten(filepath.Base(r.Args[0])) + " " + fmt.Sprintf(format, args...))
	if r.isAction {
		return errors.New(text)
	}
	return coop.Failf(code, "%s", text)
}

// A limited passes an output on, and calls flooded once there is too much of it.
type limited struct {
	to      io.Writer
	flooded func()
	total   int
}

func (l *limited) Write(p []byte) (int, error) {
	if l.total += len(p); l.total > maxOutputBytes {
		l.flooded()
		return 0, coop.ErrTooLarge
	}
	return l.to.Write(p)
}
