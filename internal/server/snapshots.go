package server

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/host"
)

const (
	// keepHead is how long an isolate trusts a head, or repeats an answer made from one. KV itself may be a minute behind.
	keepHead = 5 * time.Second
	// keepValue is for values that never change. They leave memory sooner if it is needed.
	keepValue = 10 * time.Minute
	// A body or a manifest past these sizes is streamed from KV, so that many readers of it need little memory.
	streamFrom        = snapshot.PackSize
	streamFromEntries = 3000
	maxValue          = 25 << 20
)

// withSnapshot calls read with the channel's newest snapshot and, if KV does not show all of that yet, again with
// the one before. So read should load what it needs before it writes.
func (c *call) withSnapshot(id string, read func(*snapshot.Snapshot) error) error {
	if !c.maySee(id) {
		return errNoChannel
	}
	head, err := c.head(id)
	if err != nil {
		return err
	}
	return head.Read(func(s *snapshot.Snapshot) error {
		if c.w.begun {
			return snapshot.ErrMissing
		}
		if id == c.id {
			c.w.Header().Set(api.SnapshotHeader, s.ID)
		}
		return read(s)
	})
}

func (c *call) head(id string) (*snapshot.Head, error) {
	if c.place == inChannel && id == c.id {
		subscription, err := c.subscription()
		if err != nil {
			return nil, err
		}
		return subscription.Head()
	}
	value, err := c.host.Load(snapshot.HeadKey(id), keepHead)
	if err != nil {
		return nil, err
	}
	if value != nil {
		return parseHead(host.Take(value))
	}
	// KV remembers a miss for a minute, so only the object knows whether there is a copy, and why not.
	head := new(snapshot.Head)
	return head, host.Ask(c.host, channels.Object(id), headPath, nil, head)
}

// parsedHeads is keyed by a head's bytes, so it is never stale. Decoding one is a tenth of serving a file.
var parsedHeads, _ = lru.New[string, *snapshot.Head](64)

func parseHead(data []byte) (*snapshot.Head, error) {
	if head, found := parsedHeads.Get(string(data)); found {
		return head, nil
	}
	head, err := snapshot.ParseHead(data)
	if err == nil {
		parsedHeads.Add(string(data), head)
	}
	return head, err
}

// load gives an immutable value without bringing it into wasm, or snapshot.ErrMissing.
func (c *call) load(key string) (host.Blob, error) { return present(c.host.Load(key, keepValue)) }

func present(value host.Blob, err error) (host.Blob, error) {
	if err == nil && value == nil {
		return nil, snapshot.ErrMissing
	}
	return value, err
}

// Get makes a call a snapshot.Getter. It copies the whole value into wasm.
func (c *call) Get(key string) ([]byte, error) {
	value, err := c.load(key)
	return host.Take(value), err
}

// extent gives a stored body, or its headers, without bringing the pack into wasm. Releasing it lets go of the pack.
func (c *call) extent(extent snapshot.Extent) (host.Blob, error) {
	if extent.Length == 0 {
		return host.Bytes(nil), nil
	}
	load := c.load
	if extent.Length > streamFrom {
		load = func(key string) (host.Blob, error) { return present(c.host.Open(key, extent.Offset+extent.Length)) }
	}
	pack, err := load(extent.Key)
	if err != nil {
		return nil, err
	}
	if extent.Offset+extent.Length > pack.Len() {
		return nil, errors.New("a stored value is shorter than its index says")
	}
	return pack.Narrow(extent.Offset, extent.Offset+extent.Length), nil
}

// cached keeps what build makes in the isolate's bounded memory. The key must name all that the result depends on.
func (c *call) cached(key string, build func() ([]byte, error)) (host.Blob, error) {
	key = "made " + key
	if value := c.host.Memory().Recall(key); value != nil {
		return value, nil
	}
	value, err := build()
	if err != nil {
		return nil, err
	}
	return c.host.Memory().Remember(key, keepValue, host.Bytes(value)), nil
}

// repeatable lets this answer, if it is a whole 200, be given again for a few seconds to the same URL and
// credentials without entering Go.
func (c *call) repeatable() { c.host.Memory().RepeatAnswer(keepHead) }

// notModified sets the ETag and, if the caller has that version already, answers 304.
func (c *call) notModified(version string) bool {
	etag := `"` + version + `"`
	c.w.Header().Set("ETag", etag)
	for known := range strings.SplitSeq(c.r.Header.Get("If-None-Match"), ",") {
		if known = strings.TrimPrefix(strings.TrimSpace(known), "W/"); known == etag || known == "*" {
			c.w.WriteHeader(http.StatusNotModified)
			return true
		}
	}
	return false
}

func init() {
	handle("GET /api/channels/{id}/manifest", route{cost: costRead, serve: serveManifest})
	handle("GET /api/manifest", route{cost: costRead, serve: serveManifestByURL})
	handle("GET /api/channels/{id}/channel", route{cost: costRead, serve: serveModel})
}

func serveManifest(c *call) error {
	return c.withSnapshot(c.id, func(s *snapshot.Snapshot) error { return c.sendStoredJSON(s, s.ManifestKeys()...) })
}

func serveModel(c *call) error {
	return c.withSnapshot(c.id, func(s *snapshot.Snapshot) error { return c.sendStoredJSON(s, s.ChannelKey()) })
}

// serveManifestByURL gives the owner the private subscription if there are two.
func serveManifestByURL(c *call) error {
	address, err := channelURL(c.r.URL.Query().Get("url"))
	if err != nil {
		return err
	}
	var refusal error
	for _, public := range []bool{false, true} {
		if c.use(channels.ID(address, public)) != nil {
			continue
		}
		err := serveManifest(c)
		if err == nil || c.w.begun {
			return err
		}
		if err.Error() != errNoChannel.Error() {
			refusal = cmp.Or(refusal, err)
		}
	}
	return cmp.Or[error](refusal, errNoChannel)
}

// sendStoredJSON joins values without decoding them.
func (c *call) sendStoredJSON(s *snapshot.Snapshot, keys ...string) error {
	if c.r.Method != http.MethodPost && c.notModified(s.ID) {
		return nil
	}
	parts := make([]host.Blob, len(keys))
	for i, key := range keys {
		var err error
		if s.Entries > streamFromEntries || len(keys) > 1 {
			parts[i], err = present(c.host.Open(key, maxValue))
		} else {
			parts[i], err = c.load(key)
		}
		if err != nil {
			return err
		}
	}
	c.w.Header().Set("Content-Type", "application/json")
	c.repeatable()
	for _, part := range parts {
		if err := c.send(part); err != nil {
			return err
		}
	}
	return nil
}
