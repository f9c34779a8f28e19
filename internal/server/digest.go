package server

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	streamed "github.com/go-json-experiment/json"
	"github.com/klauspost/compress/gzip"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/digest/sheet"
	"github.com/channelbar/channelbar/cdfcore/digest/stored"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/channels/message"
)

const (
	// askHeadlines is answered with a digest's JSON, compressed, as a message is copied several times on its way.
	askHeadlines message.Kind[headlinesWanted, []byte] = "headlines"
	// These keep a digest, and the part that is being merged into it, within the isolate's memory.
	maxDigestItems, maxDigestBytes = 10_000, 8 << 20
	maxDigestQuery                 = 200
)

// headlinesWanted is what is asked of one channel's partition.
type headlinesWanted struct {
	ID     string `json:"id"`
	Search string `json:"search"`
	Limit  int    `json:"limit"`
	// Owner says who asks, since a visitor is not shown what a site has taken down.
	Owner bool `json:"owner"`
}

// serveDigest merges the last good snapshots of the channels. Each was refreshed on its own period.
func serveDigest(c *call) error {
	query := c.r.URL.Query()
	format := strings.ToLower(cmp.Or(query.Get("format"), "json"))
	if format != "json" && format != "csv" {
		return problem(http.StatusBadRequest, "The format must be json or csv.")
	}
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(maxDigestItems)))
	if err != nil || limit < 1 || limit > maxDigestItems {
		return problem(http.StatusBadRequest, "The limit must be a number of items from 1 to 10000.")
	}
	if len(query.Get("q")) > maxDigestQuery {
		return problem(http.StatusBadRequest, "The words to search for may have at most 200 bytes.")
	}
	list, err := c.channels()
	if err != nil {
		return err
	}
	providers := slices.DeleteFunc(list.Channels, func(status api.Status) bool {
		return !c.maySee(status.ID) || query.Has("channel") && !slices.Contains(query["channel"], status.ID)
	})
	wanted := headlinesWanted{Search: query.Get("q"), Limit: limit, Owner: c.owner}
	version := digestVersion(c.r.URL.RawQuery, c.owner, providers)
	if c.notModified(version) {
		return nil
	}
	c.w.Header().Set("Content-Type", "application/json")
	if format == "csv" {
		c.startExport(sheet.ContentType, "attachment", "digest.csv")
	}
	return c.sendKept("digest "+version, func(answer *keptAnswer) error {
		whole, err := c.mergeHeadlines(wanted, providers)
		if err != nil {
			return err
		}
		return writeDigest(answer, whole, format, query.Has("limit"))
	})
}

// digestVersion changes whenever the answer would.
func digestVersion(query string, owner bool, providers []api.Status) string {
	parts := []any{query, owner}
	for _, status := range providers {
		parts = append(parts, edition(status), describe(status))
	}
	text, _ := json.Marshal(parts) // These are all plain values.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// edition changes with a channel's headlines. An update that is held may take pages down without a new snapshot.
func edition(status api.Status) string {
	if status.Held == nil || status.LastChecked == nil {
		return status.Snapshot
	}
	return status.Snapshot + " " + status.LastChecked.String()
}

func describe(status api.Status) digest.Provider {
	provider := digest.Provider{ID: status.ID, URL: status.URL, Title: status.Title, UpdatedAt: status.CrawledAt}
	if status.State == api.Failed {
		provider.Error = status.LastError
	}
	return provider
}

func writeDigest(out io.Writer, whole digest.Digest, format string, limitAsked bool) error {
	if format == "json" {
		return whole.WriteJSON(out)
	}
	// A sheet has no place to say that it is not whole.
	if whole.Omitted > 0 && !limitAsked {
		return problem(http.StatusUnprocessableEntity,
			"The digest has more than 10,000 items or 8 MiB, which is the limit. Name some channels with channel=, or take the newest with limit=.")
	}
	return whole.WriteCSV(out)
}

func (c *call) mergeHeadlines(wanted headlinesWanted, providers []api.Status) (digest.Digest, error) {
	var parts []digest.Digest
	held, size := 0, 0
	for _, status := range providers {
		wanted.ID = status.ID
		part, err := c.headlines(status, wanted)
		if err != nil {
			return digest.Digest{}, err
		}
		if parts, held, size = append(parts, part), held+len(part.Items), size+part.Size(); held > maxDigestItems || size > maxDigestBytes {
			merged := digest.Merge(parts...).Newest(wanted.Limit).Within(maxDigestBytes)
			// What was cut off would stay in memory behind the rest.
			merged.Items = slices.Clone(merged.Items)
			parts, held, size = []digest.Digest{merged}, len(merged.Items), merged.Size()
		}
	}
	return digest.Merge(parts...).Newest(wanted.Limit), nil
}

// headlines gives one channel's part. A snapshot's part is remembered, so that the channel's partition can stay asleep.
func (c *call) headlines(status api.Status, wanted headlinesWanted) (digest.Digest, error) {
	provider := describe(status)
	if status.Snapshot == "" {
		return digest.Digest{Channels: []digest.Provider{provider}}, nil
	}
	key := fmt.Sprint("headlines ", edition(status), " ", wanted)
	text, err := c.cached(key, func() ([]byte, error) {
		return askHeadlines.Ask(c.env, channels.Partition(status.ID), wanted)
	})
	if refusal, ok := errors.AsType[*api.Problem](err); ok && refusal.Status == http.StatusNotFound {
		return digest.Digest{}, nil // It was deleted a moment ago.
	}
	if err != nil {
		return digest.Digest{}, err
	}
	var part digest.Digest
	unpacked, err := gzip.NewReader(bytes.NewReader(blob.Take(text)))
	if err == nil {
		err = streamed.UnmarshalRead(unpacked, &part, answerFormat)
	}
	if err == nil {
		provider.UnreadPages = part.Channels[0].UnreadPages
		part.Channels[0] = provider
	}
	return part, err
}

func answerHeadlines(c *call, wanted headlinesWanted) ([]byte, error) {
	c.id, c.owner = wanted.ID, wanted.Owner
	var text bytes.Buffer
	err := c.withSnapshot(c.id, func(s *snapshot.Snapshot) error {
		var part digest.Digest
		err := c.withPages(s, "", func(channel *cdfcore.Channel, pages *stored.Pages) error {
			part = digest.Gather(digest.Provider{URL: s.URL}, channel, pages)
			return nil
		})
		if err != nil {
			return err
		}
		part = part.Search(wanted.Search).Newest(wanted.Limit).Within(maxDigestBytes)
		packed, _ := gzip.NewWriterLevel(&text, gzip.BestSpeed) // The level is valid.
		return cmp.Or(part.WriteJSON(packed), packed.Close())
	})
	return text.Bytes(), err
}
