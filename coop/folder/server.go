package folder

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"iter"
	"log"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/aicl-go/aicl/coop/bus"
)

// serve answers at the socket until stop is called, which cuts off the calls
// under way. The caller has won the election, so a socket there is a dead one.
func serve(ctx context.Context, socket string, store data) (stop func() error, err error) {
	_ = os.Remove(socket)
	listener, err := atSocket(socket, func(address string) (net.Listener, error) {
		return new(net.ListenConfig).Listen(ctx, "unix", address)
	})
	if err != nil {
		return nil, err
	}
	listener.(*net.UnixListener).SetUnlinkOnClose(false)
	server := &http.Server{Handler: handler{store}, ReadHeaderTimeout: answerTimeout, ErrorLog: log.New(io.Discard, "", 0)}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = server.Serve(listener) // clients notice its end
	}()
	return func() error {
		_ = os.Remove(socket)
		err := server.Close()
		<-ended
		return err
	}, nil
}

type handler struct{ store data }

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, known := strings.CutPrefix(r.URL.Path, wirePrefix)
	op, body := operation(name), bufio.NewReader(r.Body)
	var q request
	if !known || gob.NewDecoder(body).Decode(&q) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	var a answer
	var blob io.ReadCloser
	var err error
	switch op {
	case opPutBlob:
		err = h.store.PutBlob(r.Context(), q.Hash, body)
	case opGetBlob:
		blob, err = h.store.GetBlob(r.Context(), q.Hash)
	default:
		_, _ = io.Copy(io.Discard, body) // only then does the server notice a client that leaves
		a, err = h.answer(r.Context(), op, q)
	}
	if err != nil {
		a.fail(err)
	}
	w.Header().Set("Trailer", failureTrailer)
	_ = gob.NewEncoder(w).Encode(a) // a client that has left needs no answer
	if blob != nil {
		_, err := io.Copy(w, blob)
		if err = errors.Join(err, blob.Close()); err != nil {
			w.Header().Set(failureTrailer, err.Error())
		}
	}
}

func (h handler) answer(ctx context.Context, op operation, q request) (a answer, err error) {
	switch op {
	case opGreet:
	case opLast:
		a.Mark, err = h.store.Last(ctx, q.Conv)
	case opAppend:
		a.Mark, err = h.store.Append(ctx, q.Conv, q.Mark, q.Data)
	case opRead:
		return page(h.store.Read(ctx, q.Conv, q.After, q.Mark))
	case opChanges:
		return page(h.store.Changes(ctx, q.Seq, q.UpTo))
	case opWait, opHead:
		return h.wait(ctx, op, q)
	case opDelete:
		err = h.store.Delete(ctx, q.Conv, q.Mark)
	case opList:
		a.Infos, err = h.store.List(ctx)
	case opDeleteBlob:
		err = h.store.DeleteBlob(ctx, q.Hash)
	default:
		err = errors.New("the process that holds the folder is of an older version, and cannot " + string(op))
	}
	return a, err
}

func (h handler) wait(ctx context.Context, op operation, q request) (a answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	if op == opWait {
		a.Mark, err = h.store.Wait(ctx, q.Conv, q.Mark)
	} else {
		a.Mark.Seq, err = h.store.Head(ctx, q.Seq)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return answer{More: true}, nil
	}
	return a, err
}

func page(records iter.Seq2[bus.Record, error]) (a answer, err error) {
	const overhead = 64
	size := 0
	for record, err := range records {
		if err != nil {
			return a, err
		}
		a.Records = append(a.Records, record)
		if size += overhead + len(record.Data); size >= pageBytes {
			a.More = true
			break
		}
	}
	return a, nil
}
