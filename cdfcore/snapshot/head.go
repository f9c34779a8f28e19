package snapshot

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/internal/lean"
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
	// ID differs for every snapshot ever published. It gains a suffix when a URL is erased from the
	// current snapshot or taken down.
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
	// VisitorParts are the manifest without what was taken down, if that is another.
	VisitorParts []int `json:"visitorManifest,omitempty"`
	// TakenDown counts the URLs, of any snapshot that is kept, that visitors may not see.
	TakenDown int `json:"takenDown,omitempty"`
	// HistoryPart lists the snapshots that the shards hold. It is zero in format 1.
	HistoryPart int `json:"history,omitempty"`
	// GivenUp is what has gone since that list was written.
	GivenUp Horizon `json:"givenUp,omitzero"`

	// CopyPath gives "copy" in the manifest of an earlier snapshot, which is not stored as text.
	CopyPath func(url, contentType string) string `json:"-"`

	visitor bool
	// earlier is set for a snapshot that is not the current one, whose shards it shares.
	earlier *Summary
}

// Tag differs whenever what can be read through s does, so it serves as an ETag or a cache's key.
func (s *Snapshot) Tag() string {
	tag := s.ID
	if s.earlier != nil || s.Hides() {
		tag += "." + strconv.Itoa(s.HistoryPart)
	}
	if s.Hides() {
		tag += ".public"
	}
	return tag
}

// Serial orders a channel's snapshots.
func (s *Snapshot) Serial() int { return SerialOf(s.ID) }

// SerialOf reads an ID such as "k3x9-12" or, once revised, "k3x9-12r20". It is zero for anything else.
func SerialOf(id string) int {
	_, number, _ := strings.Cut(id, "-")
	number, revision, _ := strings.Cut(number, "r")
	serial, err := strconv.ParseUint(number, 10, 31)
	if err != nil || strings.Trim(revision, "0123456789") != "" {
		return 0
	}
	return int(serial)
}

func (s *Snapshot) parts() []int {
	return slices.Concat(s.Shards, s.ManifestParts, s.VisitorParts, []int{s.Model, s.HistoryPart})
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
// the manifest is several megabytes long, and none for an earlier snapshot.
func (s *Snapshot) ManifestKeys() []string {
	keys := make([]string, len(s.ManifestParts))
	for i, number := range s.ManifestParts {
		keys[i] = s.key(number)
	}
	return keys
}

// ManifestJSON loads the manifest without decoding it.
func (s *Snapshot) ManifestJSON(store Getter) ([]byte, error) {
	if s.earlier != nil {
		return s.rebuildManifest(store)
	}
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
// It does not serve for an earlier snapshot, nor for one that Hides.
func (s *Snapshot) ChannelKey() string { return s.key(s.Model) }

const channelVersion = 1

type storedChannel struct {
	Version int              `json:"version"`
	Channel *cdfcore.Channel `json:"channel"`
}

// Channel loads the channel that was crawled. From an Opener, its JSON is never whole in memory.
func (s *Snapshot) Channel(store Getter) (*cdfcore.Channel, error) {
	if opener, ok := store.(Opener); ok && s.earlier == nil && !s.Hides() {
		value, err := opener.Open(s.ChannelKey())
		if err != nil {
			return nil, err
		}
		defer value.Close()
		return readChannel(value)
	}
	data, err := s.ChannelJSON(store)
	if err != nil {
		return nil, err
	}
	return ParseChannel(data)
}

// ChannelJSON loads the channel's model as JSON.
func (s *Snapshot) ChannelJSON(store Getter) ([]byte, error) {
	data, err := s.wholeChannel(store)
	if err != nil || !s.Hides() {
		return data, err
	}
	return s.withoutHidden(store, data)
}

func (s *Snapshot) wholeChannel(store Getter) ([]byte, error) {
	if s.earlier != nil && s.earlier.dropped {
		return s.remainingChannel(store)
	}
	if s.earlier != nil && s.earlier.Model.Length > 0 {
		return s.extent(s.earlier.Model).Load(store)
	}
	return store.Get(s.ChannelKey())
}

// EncodeChannel gives the value for ChannelKey.
func EncodeChannel(channel *cdfcore.Channel) ([]byte, error) {
	return lean.Marshal(storedChannel{channelVersion, channel})
}

// PackChannel is EncodeChannel for a value that is not needed yet. Until then it is compressed.
func PackChannel(channel *cdfcore.Channel) (encoded func() []byte, err error) {
	w := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(w)
	var packed bytes.Buffer
	w.Reset(&packed)
	counted := &lean.Buffer{Limit: -1}
	err = errors.Join(lean.WriteJSON(io.MultiWriter(w, counted), storedChannel{channelVersion, channel}), w.Close())
	return func() []byte {
		value, _ := Extent{Length: counted.Size, Packed: packed.Len()}.Decode(packed.Bytes()) // It was made here.
		return value
	}, err
}

// ParseChannel decodes the value at ChannelKey.
func ParseChannel(data []byte) (*cdfcore.Channel, error) { return readChannel(bytes.NewBuffer(data)) }

func readChannel(value io.Reader) (*cdfcore.Channel, error) {
	var stored storedChannel
	err := lean.ReadJSON(value, &stored)
	// The version comes first, so a newer one is known even when its fields no longer fit.
	if err == nil || stored.Version != 0 {
		if err := wire.CheckVersion(stored.Version, channelVersion); err != nil {
			return nil, err
		}
	}
	if err != nil || stored.Channel == nil {
		return nil, wire.ErrDamaged
	}
	return stored.Channel, nil
}
