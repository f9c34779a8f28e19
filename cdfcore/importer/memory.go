package importer

import (
	"bytes"
	"cmp"
	"compress/gzip"

	"github.com/channelbar/channelbar/cdfcore/importer/feed"
	"github.com/channelbar/channelbar/cdfcore/internal/lean"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

const memoryVersion = 2

// memory is what one update of a subscription leaves for the next.
type memory struct {
	Version int    `json:"version"`
	Format  Format `json:"format"`
	// ViaPage says that the subscription's URL was a page, and Announced is the channel or feed that it led to.
	ViaPage   bool   `json:"viaPage,omitempty"`
	Announced string `json:"announced,omitempty"`
	// Site says that the page was taken for its site, and Chosen that the subscriber said what it was.
	// Version 1 knew neither, so a page that it stored stays the links or the feed that it was.
	Site   bool `json:"site,omitempty"`
	Chosen bool `json:"chosen,omitempty"`
	// HadItems says that the channel, or a site's sitemaps, listed something.
	HadItems bool `json:"hadItems,omitempty"`
	// EndedNodes counts the nodes of a channel file that had its last end tag.
	EndedNodes int `json:"endedNodes,omitempty"`
	// Favicon is whether a site that names no icon has one at the usual place, once that is known.
	Favicon *bool       `json:"favicon,omitempty"`
	Posts   []feed.Post `json:"posts,omitempty"`
}

// encode compresses many posts, since the crawl holds the last memory and the next, and each more than once.
func (m *memory) encode() ([]byte, error) {
	const manyPosts = 500
	if len(m.Posts) < manyPosts {
		return lean.Marshal(m)
	}
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // The level is valid.
	err := cmp.Or(lean.WriteJSON(w, m), w.Close())
	return packed.Bytes(), err
}

func (m *memory) decode(stored []byte) error {
	text, err := unpack(stored, 4*MaxSize)
	if err != nil || len(text) == 0 {
		return err
	}
	return snapshot.DecodeVersioned(text, memoryVersion, m)
}
