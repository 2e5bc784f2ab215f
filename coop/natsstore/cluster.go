package natsstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	neturl "net/url"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/aicl-go/aicl/coop/bus"
)

// headerRoom is what a payload needs beside the largest message.
const headerRoom = 1024

// ClusterOptions say how to reach a cluster and how to lay the store out there.
// The credentials are those of the NATS tools; the URL may carry them too.
type ClusterOptions struct {
	User, Password string // a user without a password is a token
	Token          string
	CredsFile      string // a user's JWT and seed
	NKeyFile       string // a user's seed

	CertFile, KeyFile string // the client's TLS certificate
	CAFile            string // the authority that signed the servers'
	TLSFirst          bool   // shake hands before the server's greeting

	// Replicas is how many nodes hold the data: by default 3, or 1 on a lone
	// server. LeaseTTL is how long a dead process keeps its names: by default
	// 15 seconds. Both count only when the store is first made.
	Replicas int
	LeaseTTL time.Duration

	// Patience is how long a cluster that does not answer is tried before a
	// call fails: by default 20 seconds.
	Patience time.Duration
}

// Connect opens the store on the NATS servers at url, a comma-separated list,
// and makes it if it is not there. A write returns once a quorum holds it.
func Connect(ctx context.Context, url string, opts ClusterOptions) (*Store, error) {
	where := "NATS at " + withoutCredentials(url)
	options, err := opts.connection()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", where, err)
	}
	link := newLink()
	conn, err := nats.Connect(url, slices.Concat(options, link.options(250*time.Millisecond), []nats.Option{nats.SetCustomDialer(link)})...)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", where, withoutURL(err))
	}
	s := &Store{conn: conn, link: link, where: where, shared: true, patience: cmp.Or(opts.Patience, defaultPatience)}
	if err := s.join(ctx, opts); err != nil {
		conn.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) join(ctx context.Context, opts ClusterOptions) (err error) {
	if limit, need := s.conn.MaxPayload(), int64(bus.MaxMessageBytes+headerRoom); limit < need {
		return fmt.Errorf("%s takes payloads of %d bytes, and a message can need %d: set max_payload to 1MB or more", s.where, limit, need)
	}
	if s.js, err = jetstream.New(s.conn); err != nil {
		return err
	}
	s.batches.Store(hasBatchGet(s.conn.ConnectedServerVersion()))
	logs, err := s.prepare(ctx, opts.Replicas)
	if err != nil {
		return err
	}
	if s.names, err = openLeases(ctx, s, logs.Replicas, cmp.Or(opts.LeaseTTL, defaultLeaseTTL)); err != nil {
		return fmt.Errorf("opening the bucket %s: %w", leaseBucket, err)
	}
	_, err = s.conn.Subscribe(noticePrefix+"*", func(notice *nats.Msg) {
		s.announce(logPrefix + strings.TrimPrefix(notice.Subject, noticePrefix))
	})
	return err
}

// hasBatchGet reports whether a server's version is 2.11 or later.
func hasBatchGet(version string) bool {
	var major, minor int
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return err == nil && (major > 2 || major == 2 && minor >= 11)
}

func (o ClusterOptions) connection() ([]nats.Option, error) {
	options := []nats.Option{
		nats.Name("aicl"),
		nats.PingInterval(transferLimit / 4), // a pong may be queued behind data; the link watches requests more closely
		nats.MaxPingsOutstanding(4),
	}
	switch {
	case o.Password != "":
		options = append(options, nats.UserInfo(o.User, o.Password))
	case o.Token != "" || o.User != "":
		options = append(options, nats.Token(cmp.Or(o.Token, o.User)))
	}
	if o.CredsFile != "" {
		options = append(options, nats.UserCredentials(o.CredsFile))
	}
	if o.NKeyFile != "" {
		nkey, err := nats.NkeyOptionFromSeed(o.NKeyFile)
		if err != nil {
			return nil, fmt.Errorf("reading the nkey in %s: %w", o.NKeyFile, err)
		}
		options = append(options, nkey)
	}
	if (o.CertFile == "") != (o.KeyFile == "") {
		return nil, errors.New("a TLS certificate and its key go together: give both files")
	}
	if o.CertFile != "" {
		options = append(options, nats.ClientCert(o.CertFile, o.KeyFile))
	}
	if o.CAFile != "" {
		options = append(options, nats.RootCAs(o.CAFile))
	}
	if o.TLSFirst {
		options = append(options, nats.TLSHandshakeFirst())
	}
	return options, nil
}

// withoutCredentials drops the user, password or token from each URL of a list.
func withoutCredentials(urls string) string {
	list := strings.Split(urls, ",")
	for i, url := range list {
		if at := strings.LastIndexByte(url, '@'); at >= 0 {
			list[i] = url[at+1:]
		}
	}
	return strings.Join(list, ",")
}

// withoutURL hides the text of a URL that does not parse, as it may hold a password.
func withoutURL(err error) error {
	if _, ok := errors.AsType[*neturl.Error](err); ok {
		return errors.New("that is no URL; one looks like nats://host:4222")
	}
	return err
}
