package snapshot

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// Head names a channel's snapshots. It is written after everything that it names.
type Head struct {
	Version  int       `json:"version"`
	Current  *Snapshot `json:"current,omitempty"`
	Previous *Snapshot `json:"previous,omitempty"`
	// Settled is an earlier snapshot, named only when Previous was too new to show everywhere.
	Settled *Snapshot `json:"settled,omitempty"`
}

// Snapshot describes one finished crawl and says where its parts are.
type Snapshot struct {
	// ID differs for every snapshot ever published, so it serves as an ETag.
	ID    string `json:"id"`
	URL   string `json:"url"`
	Title string `json:"title"`
	// Public says that anyone may read the snapshot.
	Public    bool      `json:"public"`
	CrawledAt time.Time `json:"crawledAt"`
	Entries   int       `json:"entries"`
	Bytes     int       `json:"bytes"`

	// Prefix and a number make a key; the remaining fields are such numbers.
	Prefix        string `json:"prefix"`
	Shards        []int  `json:"shards"`
	ManifestParts []int  `json:"manifest"`
	Model         int    `json:"model"`
}

// HeadKey is where the channel's head is kept.
func HeadKey(channelID string) string { return channelID + "/head" }

// ReadHead loads a channel's head. It gives ErrMissing until a snapshot has been published.
func ReadHead(store Getter, channelID string) (*Head, error) {
	data, err := store.Get(HeadKey(channelID))
	if err != nil {
		return nil, err
	}
	return ParseHead(data)
}

// ParseHead decodes the value at HeadKey.
func ParseHead(data []byte) (*Head, error) {
	head := new(Head)
	if err := DecodeVersioned(data, Version, head); err != nil {
		return nil, err
	}
	if head.Current == nil || slices.ContainsFunc(head.snapshots(), func(s *Snapshot) bool { return len(s.Shards) == 0 }) {
		return nil, wire.ErrDamaged
	}
	return head, nil
}

// Read calls read with the current snapshot and, if that gives ErrMissing, with those before it: a
// store may show a head before the values that it names. An answer must be made within one call, so
// that it comes from one snapshot. ErrMissing from Read means "try again shortly".
func (h *Head) Read(read func(*Snapshot) error) error {
	err := ErrMissing
	for _, s := range h.snapshots() {
		if err = read(s); !errors.Is(err, ErrMissing) {
			break
		}
	}
	return err
}

func (h *Head) snapshots() []*Snapshot {
	return slices.DeleteFunc([]*Snapshot{h.Current, h.Previous, h.Settled}, func(s *Snapshot) bool { return s == nil })
}

func (s *Snapshot) key(number int) string { return s.Prefix + strconv.Itoa(number) }

// ManifestKeys are the values that, joined in order, are the manifest's JSON. There is one unless
// the manifest is several megabytes long.
func (s *Snapshot) ManifestKeys() []string {
	keys := make([]string, len(s.ManifestParts))
	for i, number := range s.ManifestParts {
		keys[i] = s.key(number)
	}
	return keys
}

// ManifestJSON loads the manifest without decoding it.
func (s *Snapshot) ManifestJSON(store Getter) ([]byte, error) {
	var whole []byte
	for _, key := range s.ManifestKeys() {
		part, err := store.Get(key)
		if err != nil {
			return nil, err
		}
		whole = append(whole, part...)
	}
	return whole, nil
}

// Manifest loads and decodes the manifest.
func (s *Snapshot) Manifest(store Getter) (*Manifest, error) {
	data, err := s.ManifestJSON(store)
	if err != nil {
		return nil, err
	}
	return ParseManifest(data)
}

// ChannelKey is the value that holds the channel's model as {"version": 1, "channel": {...}}.
func (s *Snapshot) ChannelKey() string { return s.key(s.Model) }

type storedChannel struct {
	Version int              `json:"version"`
	Channel *cdfcore.Channel `json:"channel"`
}

// Channel loads the channel that was crawled.
func (s *Snapshot) Channel(store Getter) (*cdfcore.Channel, error) {
	data, err := store.Get(s.ChannelKey())
	if err != nil {
		return nil, err
	}
	return ParseChannel(data)
}

// EncodeChannel gives the value for ChannelKey.
func EncodeChannel(channel *cdfcore.Channel) ([]byte, error) {
	return json.Marshal(storedChannel{Version, channel})
}

// ParseChannel decodes the value at ChannelKey.
func ParseChannel(data []byte) (*cdfcore.Channel, error) {
	var stored storedChannel
	if err := DecodeVersioned(data, Version, &stored); err != nil {
		return nil, err
	}
	if stored.Channel == nil {
		return nil, wire.ErrDamaged
	}
	return stored.Channel, nil
}
