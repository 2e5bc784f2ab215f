package natsstore

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// In an account that demands a size of each stream.
const (
	defaultReserve = 1 << 30 // if the account has no limit
	leastReserve   = 1 << 20
	leaseReserve   = 1 << 20
)

func logConfig() jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name:        logStream,
		Description: "AICL conversations",
		Subjects:    []string{logPrefix + "*"},
		AllowDirect: true,
		AllowRollup: true,
		Duplicates:  time.Second, // no message has an id to repeat, yet a server that starts reads all within this window
		Metadata:    map[string]string{formatKey: strconv.Itoa(format)},
	}
}

func blobConfig() jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name:              blobStream,
		Description:       "AICL blobs",
		Subjects:          []string{blobPrefix + "*.*"},
		AllowDirect:       true,
		MaxMsgsPerSubject: 1,
	}
}

// prepare checks the format of the streams, makes those that are missing, and
// returns how the log is kept. Replicas may be 0, for as many as suit the server.
func (s *Store) prepare(ctx context.Context, replicas int) (jetstream.StreamConfig, error) {
	logs := logConfig()
	if logs.Replicas = replicas; s.shared {
		logs.RePublish = &jetstream.RePublish{Source: logPrefix + "*", Destination: noticePrefix + "{{wildcard(1)}}", HeadersOnly: true}
	}
	if replicas == 0 && s.conn.ConnectedClusterName() != "" {
		logs.Replicas = 3
	}
	found, err := s.ensureStream(ctx, logs)
	if replicas == 0 && apiCode(err) == codeNotClustered { // a lone leaf node has a cluster's name too
		logs.Replicas = 1
		found, err = s.ensureStream(ctx, logs)
	}
	if err != nil {
		return found, err
	}
	if err := checkFormat(found.Metadata[formatKey]); err != nil {
		return found, fmt.Errorf("the stream %s in %s: %w", logStream, s.where, err)
	}
	blobs := blobConfig()
	blobs.Replicas = found.Replicas
	_, err = s.ensureStream(ctx, blobs)
	return found, err
}

var errNoJetStream = errors.New("JetStream is off; start nats-server with --jetstream, and enable it for this user's account")

// ensureStream leaves an existing stream as its operator set it.
func (s *Store) ensureStream(ctx context.Context, want jetstream.StreamConfig) (jetstream.StreamConfig, error) {
	stream, err := retry(ctx, s, streamCall("INFO"), func(ctx context.Context) (jetstream.Stream, error) {
		stream, err := s.js.Stream(ctx, want.Name)
		// Every server with JetStream listens here, with or without a leader.
		if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
			err = errNoJetStream
		}
		return stream, err
	})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = s.createStream(ctx, want)
	}
	switch code := apiCode(err); {
	case err == nil:
		return stream.CachedInfo().Config, nil
	case errors.Is(err, errNoJetStream):
		return want, err
	case code == codeNotClustered || code == codeNoPeers || code == codeNoTier:
		return want, fmt.Errorf("making the stream %s on %d nodes: %w; ask for as many replicas as there is room for (--replicas)", want.Name, max(want.Replicas, 1), err)
	}
	return want, fmt.Errorf("opening the stream %s: %w", want.Name, err)
}

// createStream gives the stream a size only if the account demands one: the
// largest that is granted, of a third of what is free and its halves.
func (s *Store) createStream(ctx context.Context, want jetstream.StreamConfig) (jetstream.Stream, error) {
	create := func() (jetstream.Stream, error) {
		return retry(ctx, s, streamCall("CREATE"), func(ctx context.Context) (jetstream.Stream, error) {
			return s.js.CreateStream(ctx, want)
		})
	}
	stream, err := create()
	if apiCode(err) == codeMaxBytesRequired {
		want.Discard = jetstream.DiscardNew // or the oldest messages would make room
		for want.MaxBytes = s.reserve(ctx, max(want.Replicas, 1)); ; want.MaxBytes /= 2 {
			stream, err = create()
			if code := apiCode(err); want.MaxBytes/2 < leastReserve || code != codeNoRoomToReserve && code != codeNoPeers && !isFull(err) {
				break
			}
		}
	}
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) { // another process was quicker
		return s.stream(ctx, want.Name)
	}
	return stream, err
}

func (s *Store) reserve(ctx context.Context, replicas int) int64 {
	account, err := retry(ctx, s, call{subject: "$JS.API.INFO"}, s.js.AccountInfo)
	if err != nil {
		return defaultReserve // the server will say if that is too much
	}
	tier, tiered := account.Tiers["R"+strconv.Itoa(replicas)]
	if tiered {
		replicas = 1 // a tier counts a stream once
	} else {
		tier = account.Tier
	}
	size := int64(defaultReserve)
	if tier.Limits.MaxStore > 0 {
		size = max(leastReserve, (tier.Limits.MaxStore-int64(tier.ReservedStore))/int64(3*replicas))
	}
	return min(size, cmp.Or(max(tier.Limits.StoreMaxStreamBytes, 0), size))
}

func (s *Store) stream(ctx context.Context, name string) (jetstream.Stream, error) {
	return retry(ctx, s, streamCall("INFO"), func(ctx context.Context) (jetstream.Stream, error) { return s.js.Stream(ctx, name) })
}

// subjects lists the subjects of a stream that match filter and hold a message.
// The client library would ask twice.
func (s *Store) subjects(ctx context.Context, name, filter string) (subjects []string, err error) {
	c := call{subject: streamCall("INFO").subject + name, fetches: true}
	type page struct {
		Error *jetstream.APIError   `json:"error"`
		Total int                   `json:"total"`
		State jetstream.StreamState `json:"state"`
	}
	for {
		body, err := json.Marshal(struct {
			Filter string `json:"subjects_filter"`
			Offset int    `json:"offset"`
		}{filter, len(subjects)})
		if err != nil {
			return nil, err
		}
		found, err := retry(ctx, s, c, func(ctx context.Context) (found page, err error) {
			answer, err := s.conn.RequestWithContext(ctx, c.subject, body)
			if err == nil {
				err = json.Unmarshal(answer.Data, &found)
			}
			if found.Error != nil {
				err = found.Error
			}
			return found, err
		})
		subjects = slices.AppendSeq(subjects, maps.Keys(found.State.Subjects))
		if err != nil || len(found.State.Subjects) == 0 || len(subjects) >= found.Total {
			slices.Sort(subjects)
			return slices.Compact(subjects), err // pages overlap if subjects are added meanwhile
		}
	}
}

// purge removes a stream's messages on subject: those below the seq before, unless that is 0.
func (s *Store) purge(ctx context.Context, name, subject string, before uint64) error {
	stream, err := s.stream(ctx, name)
	if err != nil {
		return err
	}
	_, err = retry(ctx, s, streamCall("PURGE"), func(ctx context.Context) (struct{}, error) {
		return struct{}{}, stream.Purge(ctx, jetstream.WithPurgeSubject(subject), jetstream.WithPurgeSequence(before))
	})
	return err
}
