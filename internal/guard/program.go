package guard

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"

	"github.com/aicl-go/aicl/internal/mcpserver/lines"
	"github.com/aicl-go/aicl/internal/procgroup"
)

// A Program is a server on standard input and output. It ends with the guard, even one that is killed.
type Program struct {
	Args   []string
	Env    []string // nil for the guard's own
	Stderr io.Writer
}

func (p Program) serve(ctx context.Context, s *session) error {
	cmd := exec.CommandContext(ctx, p.Args[0], p.Args[1:]...)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	output, stdout := io.Pipe()
	cmd.Env, cmd.Stdout, cmd.Stderr = p.Env, stdout, p.Stderr
	go func() {
		for m := range s.outgoing {
			_, _ = stdin.Write(append(slices.Clip(m.raw), '\n')) // if it has ended, that ends its requests
		}
		_ = stdin.Close()
	}()
	ended := make(chan error, 1)
	go func() {
		ended <- procgroup.Run(cmd)
		_ = stdout.Close()
	}()
	for r, end := bufio.NewReader(output), error(nil); end == nil; {
		var line []byte
		var tooLong bool
		if line, tooLong, end = lines.Read(r, maxMessageBytes); !tooLong {
			s.fromServer(line)
			continue
		}
		s.Logger.Warn("a line of the server was dropped", "reason", errTooLong)
		dropped := fmt.Errorf("an answer of the server was dropped, as %w", errTooLong)
		if id, ok := answeredBy(line); ok {
			s.lose(id, dropped)
		} else if bytes.HasPrefix(line, []byte("{")) {
			s.losePassed(dropped) // there is no telling whose it was
		}
	}
	switch err := <-ended; {
	case err != nil && cmd.Process == nil:
		return fmt.Errorf("cannot start the server: %w", err)
	case err != nil:
		return fmt.Errorf("the server %s ended: %w", p.Args[0], err)
	}
	return fmt.Errorf("the server %s ended", p.Args[0])
}
