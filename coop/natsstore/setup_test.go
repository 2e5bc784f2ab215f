package natsstore_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/internal/testing/natstest"
)

func account(settings string) string {
	return fmt.Sprintf("accounts { A { users [{user: u, password: p}], %s } }\nno_auth_user: u", settings)
}

func permissions(rules string) string {
	return fmt.Sprintf("authorization { users [{user: u, password: p, permissions { %s }}] }\nno_auth_user: u", rules)
}

// useAll connects, and makes each kind of request.
func useAll(t *testing.T, url string, opts natsstore.ClusterOptions) error {
	t.Helper()
	ctx := t.Context()
	s, err := natsstore.Connect(ctx, url, opts)
	if err != nil {
		return err
	}
	defer s.Close()
	var mark bus.Mark
	for range 3 {
		if mark, err = s.Append(ctx, "c", mark, []byte("x")); err != nil {
			return err
		}
	}
	for _, err := range s.Read(ctx, "c", 0, mark) {
		if err != nil {
			return err
		}
	}
	for range 2 {
		_, release, err := s.Hold(ctx, "hub")
		if err != nil {
			return err
		}
		release()
	}
	_, err = s.List(ctx)
	return errors.Join(err, s.PutBlob(ctx, "sha256:00", strings.NewReader("x")), s.DeleteBlob(ctx, "sha256:00"), s.Delete(ctx, "c", mark))
}

func TestSetUpsWorkOrNameTheCause(t *testing.T) {
	hub := natstest.Server(t, func(o *server.Options) {
		o.JetStream, o.LeafNode = false, server.LeafNodeOpts{Host: "127.0.0.1", Port: server.RANDOM_PORT}
	})
	ports, err := hub.Varz(nil)
	check(t, err)
	for name, c := range map[string]struct {
		config   string
		replicas int
		cause    string
	}{
		"lone leaf node":             {config: fmt.Sprintf("server_name: leaf\nleafnodes { remotes [{url: \"nats://127.0.0.1:%d\"}] }", ports.LeafNode.Port)},
		"max_bytes, no limit":        {config: account("jetstream { max_bytes_required: true }")},
		"max_bytes, small account":   {config: account("jetstream { max_bytes_required: true, max_file: 10MB }")},
		"max_bytes, small streams":   {config: account("jetstream { max_bytes_required: true, disk_max_stream_bytes: 2MB }")},
		"max_bytes, small server":    {config: "jetstream { max_file_store: 50MB }\n" + account("jetstream { max_bytes_required: true }")},
		"direct get denied":          {config: permissions(`publish { deny: "$JS.API.DIRECT.>" }`)},
		"notices denied":             {config: permissions(`subscribe { deny: "aicl.>" }`)},
		"publish denied":             {config: permissions(`publish { deny: "aicl.>" }`), cause: "cannot publish to aicl.log.c"},
		"blobs denied":               {config: permissions(`publish { deny: "aicl.blob.>" }`), cause: "cannot publish to aicl.blob."},
		"names denied":               {config: permissions(`publish { deny: "$KV.>" }`), cause: "cannot publish to $KV.AICL_NAMES.hub"},
		"API denied":                 {config: permissions(`publish { allow: "aicl.>" }`), cause: "cannot publish to $JS.API.STREAM.INFO"},
		"making streams denied":      {config: permissions(`publish { deny: "$JS.API.STREAM.CREATE.>" }`), cause: "cannot publish to $JS.API.STREAM.CREATE"},
		"get denied":                 {config: permissions(`publish { deny: "$JS.API.STREAM.MSG.>" }`), cause: "cannot publish to $JS.API.STREAM.MSG.GET"},
		"answers denied":             {config: permissions(`subscribe { deny: "_INBOX.>" }`), cause: "cannot subscribe to _INBOX.>"},
		"JetStream off":              {config: "jetstream: false", cause: "JetStream is off"},
		"JetStream off for the user": {config: account("jetstream: false"), cause: "JetStream is off"},
		"too few streams":            {config: account("jetstream { max_streams: 1 }"), cause: "maximum number of streams"},
		"too few nodes":              {config: "debug: false", replicas: 3, cause: "--replicas"},
	} {
		t.Run(name, func(t *testing.T) {
			err := useAll(t, natstest.Configured(t, c.config).ClientURL(), natsstore.ClusterOptions{Replicas: c.replicas})
			if (err == nil) != (c.cause == "") || err != nil && !strings.Contains(err.Error(), c.cause) {
				t.Errorf("got %v, want the cause %q", err, c.cause)
			}
		})
	}
}

func TestAFullStoreKeepsAllAndCanDelete(t *testing.T) {
	for name, config := range map[string]string{
		"account": account("jetstream { max_file: 200KB }"),
		"stream":  account("jetstream { max_bytes_required: true, disk_max_stream_bytes: 1MB }"),
		"server":  "jetstream { max_file_store: 200KB }",
	} {
		t.Run(name, func(t *testing.T) {
			s := connect(t, natstest.Configured(t, config).ClientURL(), natsstore.ClusterOptions{})
			add(t, s, "kept", "first")
			var mark bus.Mark
			for size := 32 << 10; size > 0; {
				switch next, err := s.Append(t.Context(), "big", mark, make([]byte, size)); {
				case err == nil && next.N < 1000:
					mark = next
				case err != nil && strings.Contains(err.Error(), "is full"):
					size /= 2
				default:
					t.Fatalf("at %v: %v", next, err)
				}
			}
			check(t, s.Delete(t.Context(), "big", mark))
			if now := last(t, s, "big"); now.N != 0 || now.Epoch <= mark.Seq {
				t.Errorf("after its deletion the mark is %v", now)
			}
			add(t, s, "kept", "second")
			wantLog(t, s, "kept", "first", "second")
		})
	}
}
