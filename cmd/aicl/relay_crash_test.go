package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aicl-go/aicl/internal/testing/bustest"
)

func startRelayIn(t *testing.T, program string, args ...string) *relayProcess {
	t.Helper()
	r, err := startRelayProcess(exec.CommandContext(t.Context(), program, args...))
	bustest.Check(t, err)
	t.Cleanup(r.kill)
	return r
}

// post returns the position that the relay gave text, or 0 and why there is none.
func (r *relayProcess) post(t *testing.T, conv, text string) (n, status int, _ error) {
	status, answer, err := request(t.Context(), http.MethodPost, r.url+"/c/"+conv, text)
	var receipt struct{ N int }
	if err == nil && (json.Unmarshal(answer, &receipt) != nil || status != http.StatusOK) {
		return 0, status, fmt.Errorf("status %d: %s", status, answer)
	}
	return receipt.N, 0, err
}

func (r *relayProcess) transcript(t *testing.T, conv string) []string {
	t.Helper()
	status, answer, err := request(t.Context(), http.MethodGet, r.url+"/c/"+conv+"/transcript", "")
	if err != nil || status != http.StatusOK {
		t.Fatalf("the transcript: status %d, %v: %s", status, err, answer)
	}
	return strings.FieldsFunc(string(answer), func(r rune) bool { return r == '\n' })
}

// A loadSender sends numbered messages one after the other, and remembers the answers.
type loadSender struct {
	name, conv string
	padding    int   // the bytes of a message's text
	positions  []int // of its acknowledged messages
}

func (s *loadSender) text(i int) string {
	return fmt.Sprintf(`(tell #%s.%d @%[1]s>* "%[3]s")`, s.name, i, strings.Repeat("x", s.padding))
}

func (s *loadSender) sendNext(t *testing.T, r *relayProcess) (status int, _ error) {
	n, status, err := r.post(t, s.conv, s.text(len(s.positions)))
	if err == nil {
		s.positions = append(s.positions, n)
	}
	return status, err
}

// resume checks a restarted relay's log, and sends again both the last message
// that was answered and the one that was not. It reports whether that was stored.
func (s *loadSender) resume(t *testing.T, r *relayProcess, log []string) (answerWasLost bool) {
	t.Helper()
	for i, n := range s.positions {
		if n > len(log) || log[n-1] != s.text(i) {
			t.Fatalf("#%s.%d was acknowledged at %d, and is not there among %d messages", s.name, i, n, len(log))
		}
	}
	if last := len(s.positions) - 1; last >= 0 {
		if n, _, err := r.post(t, s.conv, s.text(last)); n != s.positions[last] {
			t.Fatalf("#%s.%d was at %d, and a resend got %d (%v)", s.name, last, s.positions[last], n, err)
		}
	}
	stored := slices.Index(log, s.text(len(s.positions))) + 1
	_, err := s.sendNext(t, r)
	bustest.Check(t, err)
	if n := s.positions[len(s.positions)-1]; stored > 0 && n != stored {
		t.Fatalf("a message of @%s was stored at %d without an answer, and a resend got %d", s.name, stored, n)
	}
	return stored > 0
}

// wantOnlyAcknowledged holds a conversation's log against all its senders' answers.
func wantOnlyAcknowledged(t *testing.T, r *relayProcess, conv string, senders ...*loadSender) {
	t.Helper()
	log, acknowledged := r.transcript(t, conv), 0
	for _, s := range senders {
		if s.conv != conv {
			continue
		}
		if acknowledged += len(s.positions); !slices.IsSorted(s.positions) {
			t.Errorf("the messages of @%s are out of order: %v", s.name, s.positions)
		}
		for i, n := range s.positions {
			if n > len(log) || log[n-1] != s.text(i) {
				t.Errorf("#%s.%d is not at %d", s.name, i, n)
			}
		}
	}
	if len(log) != acknowledged {
		t.Errorf("%s holds %d messages, and %d were acknowledged", conv, len(log), acknowledged)
	}
}

// killUnderLoad has all senders send until the relay is killed, delay after its count-th answer.
func killUnderLoad(t *testing.T, r *relayProcess, senders []*loadSender, count int32, delay time.Duration) {
	var answers atomic.Int32
	var killed atomic.Bool
	var load sync.WaitGroup
	kill := sync.OnceFunc(func() {
		killed.Store(true)
		r.kill()
	})
	for _, s := range senders {
		load.Go(func() {
			for {
				if status, err := s.sendNext(t, r); err != nil {
					if status != 0 || !killed.Load() {
						t.Errorf("@%s: %v", s.name, err)
					}
					kill()
					return
				}
				if answers.Add(1) == count {
					time.AfterFunc(delay, kill)
				}
			}
		})
	}
	load.Wait()
}

func TestRelayKilledUnderLoadKeepsWhatItAcknowledged(t *testing.T) {
	kills := 8
	if testing.Short() {
		kills = 2
	}
	for seed, when := range []string{syncAlways, syncInterval} {
		t.Run(when, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 4))
			call, convs := relayCall("--dir", t.TempDir(), "--sync", when), []string{"one", "two", "three"}
			senders := make([]*loadSender, 2*len(convs))
			for i := range senders {
				senders[i] = &loadSender{name: fmt.Sprint("s", i), conv: convs[i%len(convs)], padding: 1 << (2 * i)}
			}
			r, lostAnswers := startRelayIn(t, "aicl", call...), 0
			for range kills {
				killUnderLoad(t, r, senders, 1+random.Int32N(60), time.Duration(random.Int64N(int64(2*time.Millisecond))))
				r = startRelayIn(t, "aicl", call...)
				for _, s := range senders {
					if s.resume(t, r, r.transcript(t, s.conv)) {
						lostAnswers++
					}
				}
			}
			for _, conv := range convs {
				wantOnlyAcknowledged(t, r, conv, senders...)
			}
			t.Logf("%d kills lost the answers to %d stored messages", kills, lostAnswers)
		})
	}
}

// A limit on the size of files makes writes fail as they do on a full disk.
func TestRelayThatCannotWriteAcknowledgesNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no ulimit")
	}
	t.Parallel()
	call := relayCall("--dir", t.TempDir())
	r := startRelayIn(t, "sh", append([]string{"-c", `ulimit -f 256 && exec aicl "$@"`, "sh"}, call...)...)
	s := &loadSender{name: "s", conv: "c", padding: 10_000}
	for {
		status, err := s.sendNext(t, r)
		if status == http.StatusInternalServerError && len(s.positions) > 0 {
			if !strings.Contains(err.Error(), "file too large") {
				t.Errorf("the cause is missing: %v", err)
			}
			break
		}
		if err != nil || len(s.positions) > 100 {
			t.Fatalf("after %d messages: %v", len(s.positions), err)
		}
	}
	if status, _ := s.sendNext(t, r); status != http.StatusInternalServerError {
		t.Errorf("a resend got status %d", status)
	}
	if status, _, err := request(t.Context(), http.MethodGet, r.url+"/health", ""); status != http.StatusServiceUnavailable {
		t.Errorf("the health check got status %d (%v)", status, err)
	}
	r.kill()
	r = startRelayIn(t, "aicl", call...)
	s.resume(t, r, r.transcript(t, s.conv))
	wantOnlyAcknowledged(t, r, s.conv, s)
}
