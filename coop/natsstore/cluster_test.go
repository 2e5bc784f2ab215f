package natsstore_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/internal/testing/natstest"
)

func operator(t *testing.T, url string) jetstream.JetStream {
	t.Helper()
	conn, err := nats.Connect(url)
	check(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	check(t, err)
	return js
}

func changeLogStream(t *testing.T, url string, change func(*jetstream.StreamConfig)) {
	t.Helper()
	js := operator(t, url)
	stream, err := js.Stream(t.Context(), "AICL_LOG")
	check(t, err)
	config := stream.CachedInfo().Config
	change(&config)
	_, err = js.UpdateStream(t.Context(), config)
	check(t, err)
}

func TestClusterOfANewerFormat(t *testing.T) {
	url := natstest.Server(t, nil).ClientURL()
	connect(t, url, natsstore.ClusterOptions{})
	changeLogStream(t, url, func(c *jetstream.StreamConfig) { c.Metadata["aicl.format"] = "7" })
	_, err := natsstore.Connect(t.Context(), url, natsstore.ClusterOptions{})
	if !errors.Is(err, natsstore.ErrNewerFormat) || !strings.Contains(err.Error(), "format 7") {
		t.Errorf("Connect: %v", err)
	}
}

func TestFullStoreIsAnError(t *testing.T) {
	url := natstest.Server(t, nil).ClientURL()
	s := connect(t, url, natsstore.ClusterOptions{})
	mark := add(t, s, "c", "fits")
	changeLogStream(t, url, func(c *jetstream.StreamConfig) { c.MaxBytes, c.Discard = 1000, jetstream.DiscardNew })
	if _, err := s.Append(t.Context(), "c", mark, make([]byte, 1000)); err == nil || errors.Is(err, coop.ErrConflict) {
		t.Errorf("Append to a full store: %v", err)
	}
	wantLog(t, s, "c", "fits")
}

func TestDroppedRecordsAreAnError(t *testing.T) {
	url := natstest.Server(t, nil).ClientURL()
	s := connect(t, url, natsstore.ClusterOptions{})
	changeLogStream(t, url, func(c *jetstream.StreamConfig) { c.MaxMsgs = 2 })
	for record, err := range s.Read(t.Context(), "c", 0, add(t, s, "c", "one", "two", "three")) {
		if err == nil || !strings.Contains(err.Error(), `has lost message 1 of "c"`) {
			t.Errorf("Read gave %q, %v", record.Data, err)
		}
	}
}

func TestLostStoreFailsWritesAndEndsHolds(t *testing.T) {
	t.Parallel()
	node := natstest.Server(t, nil)
	s := connect(t, node.ClientURL(), natsstore.ClusterOptions{Patience: 3 * time.Second, LeaseTTL: 3 * time.Second})
	held, release, err := s.Hold(t.Context(), "hub")
	check(t, err)
	defer release()
	node.Shutdown()
	_, err = s.Append(t.Context(), "c", coop.Mark{}, []byte("x"))
	if err == nil || !strings.Contains(err.Error(), "has not answered") {
		t.Errorf("Append: %v", err)
	}
	<-held.Done()
	if cause := context.Cause(held); !errors.Is(cause, coop.ErrLeaseLost) {
		t.Errorf("the hold ended with %v", cause)
	}
}

func TestNameOfADeadHolderRunsOut(t *testing.T) {
	t.Parallel()
	url := natstest.Server(t, nil).ClientURL()
	dying := connect(t, url, natsstore.ClusterOptions{LeaseTTL: 2 * time.Second})
	_, release, err := dying.Hold(t.Context(), "hub")
	check(t, err)
	defer release()
	check(t, dying.Close())
	_, releaseNext, err := connect(t, url, natsstore.ClusterOptions{}).Hold(t.Context(), "hub")
	check(t, err)
	releaseNext()
}

func TestLiveHolderKeepsItsName(t *testing.T) {
	t.Parallel()
	const ttl = 3 * time.Second
	url := natstest.Server(t, nil).ClientURL()
	held, release, err := connect(t, url, natsstore.ClusterOptions{LeaseTTL: ttl}).Hold(t.Context(), "hub")
	check(t, err)
	defer release()
	standing, cancel := context.WithTimeout(t.Context(), 2*ttl)
	defer cancel()
	if _, releaseNext, err := connect(t, url, natsstore.ClusterOptions{}).Hold(standing, "hub"); err == nil {
		defer releaseNext()
		if held.Err() == nil {
			t.Error("two hold the name")
		}
	}
}

func writeFile(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "secret")
	check(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestCredentials(t *testing.T) {
	user, err := nkeys.CreateUser()
	check(t, err)
	seed, err := user.Seed()
	check(t, err)
	public, err := user.PublicKey()
	check(t, err)

	// The standard library's test certificate is good for loopback.
	web := httptest.NewTLSServer(nil)
	certificate := web.TLS.Certificates[0]
	web.Close()
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	check(t, err)
	certFile := writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}))
	keyFile := writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))

	for name, c := range map[string]struct {
		guard func(*server.Options)
		opts  natsstore.ClusterOptions
	}{
		"password":      {func(o *server.Options) { o.Username, o.Password = "u", "p" }, natsstore.ClusterOptions{User: "u", Password: "p"}},
		"token":         {func(o *server.Options) { o.Authorization = "t" }, natsstore.ClusterOptions{Token: "t"}},
		"user as token": {func(o *server.Options) { o.Authorization = "t" }, natsstore.ClusterOptions{User: "t"}},
		"nkey":          {func(o *server.Options) { o.Nkeys = []*server.NkeyUser{{Nkey: public}} }, natsstore.ClusterOptions{NKeyFile: writeFile(t, seed)}},
		"mutual TLS": {func(o *server.Options) {
			o.TLSTimeout = 60
			o.TLSConfig = &tls.Config{Certificates: []tls.Certificate{certificate}, ClientAuth: tls.RequireAnyClientCert}
		}, natsstore.ClusterOptions{CAFile: certFile, CertFile: certFile, KeyFile: keyFile}},
	} {
		t.Run(name, func(t *testing.T) {
			url := natstest.Server(t, c.guard).ClientURL()
			if _, err := natsstore.Connect(t.Context(), url, natsstore.ClusterOptions{}); err == nil {
				t.Error("connected without credentials")
			}
			s := connect(t, url, c.opts)
			add(t, s, "c", "one")
			wantLog(t, s, "c", "one")
		})
	}
}

func TestErrorsKeepThePasswordOut(t *testing.T) {
	address := natstest.Server(t, func(o *server.Options) { o.Username, o.Password = "u", "right" }).Addr().String()
	for _, url := range []string{"nats://u:hunter2@" + address, "nats://u:hunter2%zz@" + address} {
		if _, err := natsstore.Connect(t.Context(), url, natsstore.ClusterOptions{}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Connect: %v", err)
		}
	}
}
