package server

import (
	"cmp"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/platform"
)

const (
	// keepHead is how long a head is trusted. The store itself may be a minute behind.
	keepHead = 5 * time.Second
	// keepValue is for values that never change. They leave memory sooner if it is needed.
	keepValue = 10 * time.Minute
	// A manifest of more entries is streamed, so that many readers of it need little memory.
	streamFromEntries = 3000
)

// withSnapshot calls read with the channel's newest snapshot and, if the store does not show all of that yet, again with
// the one before. So read should load what it needs before it writes. A visitor's snapshot lacks what its site has
// taken down.
func (c *call) withSnapshot(id string, read func(*snapshot.Snapshot) error) error {
	if !c.maySee(id) {
		return errNoChannel
	}
	head, err := c.head(id)
	if err != nil {
		return err
	}
	if !c.owner {
		head = head.ForVisitors()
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
	if c.env.Inside(platform.Channel) && id == c.id {
		subscription, err := c.subscription()
		if err != nil {
			return nil, err
		}
		return subscription.Head()
	}
	value, err := c.env.Blobs.Load(snapshot.HeadKey(id), keepHead)
	if err != nil {
		return nil, err
	}
	if value != nil {
		return c.parseHead(blob.Take(value))
	}
	// A store may remember a miss, so only the channel knows whether there is a copy, and why not.
	return askHead.Ask(c.env, channels.Partition(id), struct{}{})
}

func (c *call) parseHead(data []byte) (*snapshot.Head, error) {
	if head, found := c.heads.Get(string(data)); found {
		return head, nil
	}
	head, err := snapshot.ParseHead(data)
	if err == nil {
		c.heads.Add(string(data), head)
	}
	return head, err
}

// load gives an immutable value without copying it, or snapshot.ErrMissing.
func (c *call) load(key string) (blob.Blob, error) { return present(c.env.Blobs.Load(key, keepValue)) }

func present(value blob.Blob, err error) (blob.Blob, error) {
	if err == nil && value == nil {
		return nil, snapshot.ErrMissing
	}
	return value, err
}

// Get makes a call a snapshot.Getter. It copies the whole value.
func (c *call) Get(key string) ([]byte, error) {
	value, err := c.load(key)
	return blob.Take(value), err
}

// Open makes a call a snapshot.Opener. The value is read once and may be large, so it is not cached.
func (c *call) Open(key string) (io.ReadCloser, error) {
	value, err := present(c.env.Blobs.Load(key, 0))
	if err != nil {
		return nil, err
	}
	return blob.Reader(value), nil
}

// GetRange makes a call a snapshot.RangeGetter.
func (c *call) GetRange(key string, offset, length int) ([]byte, error) {
	part, err := present(c.env.Blobs.Range(key, offset, length))
	return blob.Take(part), err
}

// extent gives a stored body, or its headers. One that is not compressed stays out of Go's memory.
func (c *call) extent(extent snapshot.Extent) (blob.Blob, error) {
	switch {
	case extent.Length == 0:
		return blob.Bytes(nil), nil
	case extent.Packed == 0:
		return present(c.env.Blobs.Range(extent.Key, extent.Offset, extent.Length))
	case extent.Length > frontBytes && c.env.ShortOfTime:
		return nil, errNeedsTime
	}
	body, err := extent.Load(c)
	return blob.Bytes(body), err
}

// cached keeps what build makes in the platform's cache. The key must name all that the result depends on.
func (c *call) cached(key string, build func() ([]byte, error)) (blob.Blob, error) {
	key = "made " + key
	if value := c.env.Cache.Recall(key); value != nil {
		return value, nil
	}
	value, err := build()
	if err != nil {
		return nil, err
	}
	return c.env.Cache.Remember(key, keepValue, blob.Bytes(value)), nil
}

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

func serveManifest(c *call) error {
	return c.withSnapshot(c.id, func(s *snapshot.Snapshot) error { return c.sendStoredJSON(s, s.ManifestKeys()...) })
}

func serveModel(c *call) error {
	return c.withSnapshot(c.id, func(s *snapshot.Snapshot) error {
		switch {
		case !s.Hides():
			return c.sendStoredJSON(s, s.ChannelKey())
		case c.notModified(s.Tag()):
			return nil
		}
		model, err := c.cached("model "+s.Tag(), func() ([]byte, error) {
			if c.env.ShortOfTime {
				return nil, errNeedsTime
			}
			return s.ChannelJSON(c)
		})
		if err != nil {
			return err
		}
		c.w.Header().Set("Content-Type", "application/json")
		return c.send(model)
	})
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
	if c.r.Method != http.MethodPost && c.notModified(s.Tag()) {
		return nil
	}
	parts := make([]blob.Blob, len(keys))
	for i, key := range keys {
		var err error
		if s.Entries > streamFromEntries || len(keys) > 1 {
			parts[i], err = present(c.env.Blobs.Range(key, 0, platform.ToEnd))
		} else {
			parts[i], err = c.load(key)
		}
		if err != nil {
			return err
		}
	}
	c.w.Header().Set("Content-Type", "application/json")
	for _, part := range parts {
		if err := c.send(part); err != nil {
			return err
		}
	}
	return nil
}
