package mcpagent

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/aicl-go/aicl/internal/procgroup"
)

// exitTime is how long a program may take to exit once its input or its output has ended.
const exitTime = 500 * time.Millisecond

// A process is a server's program. It ends with this process, even if that is killed.
type process struct {
	stdin    io.WriteCloser
	messages io.ReadCloser // its standard output, less what is no message
	stderr   procgroup.Stderr

	kill    context.CancelFunc
	flooded atomic.Bool
	ended   chan struct{}
	exit    error // once it has ended
}

func start(args []string, dir string) (*process, error) {
	path, err := procgroup.Find(args, dir)
	if err != nil {
		return nil, err
	}
	input, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = input.Close() }() // the program has its own
	ctx, kill := context.WithCancel(context.Background())
	output, stdout := io.Pipe()
	messages, sifted := io.Pipe()
	p := &process{stdin: stdin, messages: messages, kill: kill, ended: make(chan struct{})}
	cmd := exec.CommandContext(ctx, path, args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, input, stdout, &p.stderr
	wait, err := procgroup.Start(cmd)
	if err != nil {
		kill()
		return nil, errors.Join(fmt.Errorf("the server could not be run: %w", err), stdin.Close())
	}
	go func() {
		p.exit = wait()
		close(p.ended)
		_, _ = stdout.Close(), stdin.Close()
	}()
	go func() {
		p.flooded.Store(sift(sifted, output))
		_, _ = sifted.Close(), output.Close()
		time.AfterFunc(exitTime, kill)
	}()
	return p, nil
}

// sift passes on the lines that are requests or responses. A banner or a line of
// a log would end the SDK's session, and nothing here listens for notifications.
func sift(to io.Writer, from io.Reader) (flooded bool) {
	lines, since := bufio.NewScanner(from), 0
	lines.Buffer(nil, maxMessageBytes)
	for lines.Scan() {
		if since += len(lines.Bytes()) + 1; since > maxMessageBytes {
			return true
		}
		start := bytes.IndexByte(lines.Bytes(), '{') // a banner may lack its newline
		if start < 0 {
			continue
		}
		m, err := jsonrpc.DecodeMessage(lines.Bytes()[start:])
		if request, isRequest := m.(*jsonrpc.Request); err != nil || (isRequest && !request.IsCall()) {
			continue
		} else if !isRequest {
			since = 0
		}
		line, err := jsonrpc.EncodeMessage(m) // without whatever followed it
		if err == nil {
			_, err = to.Write(append(line, '\n'))
		}
		if err != nil {
			return false
		}
	}
	return errors.Is(lines.Err(), bufio.ErrTooLong)
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return p.flooded.Load()
	}
}

// fate says how the program ended, or returns otherwise if it is still there.
func (p *process) fate(otherwise string) string {
	if p.flooded.Load() {
		return fmt.Sprintf("it wrote more than the limit of %d MiB for one answer", maxMessageBytes>>20)
	}
	select {
	case <-time.After(exitTime):
		return otherwise
	case <-p.ended:
	}
	if p.exit == nil {
		return "it ended"
	}
	return "it ended with " + p.exit.Error()
}

// stop closes the program's input, as the protocol has it, and then insists.
func (p *process) stop() {
	_ = p.stdin.Close() // it may be closed already
	insist := time.AfterFunc(exitTime, func() {
		p.kill()
		_ = p.messages.Close()
	})
	defer insist.Stop()
	<-p.ended
	_ = p.messages.Close()
}
