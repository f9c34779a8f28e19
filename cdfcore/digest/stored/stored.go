// Package stored gives a digest or an export the pages of a snapshot.
package stored

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/locate"
	"github.com/channelbar/channelbar/internal/core/summary"
)

// wholeBudget is how much of its pages one reading parses in full. After that, it reads the first briefRead bytes of each.
const wholeBudget, briefRead = 4 << 20, 32 << 10

// Pages is a digest.Pages over stored files. Check Err after using it.
type Pages struct {
	files    map[string]*snapshot.File
	load     func(*snapshot.File) ([]byte, error)
	copyLink Link
	err      error

	recalled, used map[string]digest.Text
	learned        bool
}

// Link gives the address of a file's copy. The URL is the file's, with any fragment.
type Link func(*snapshot.File, weburl.URL) string

// Open takes a snapshot's files. Load gets a file's body, or its first summary.MaxRead bytes, and
// is called in the order of storage.
func Open(files []*snapshot.File, load func(*snapshot.File) ([]byte, error), copyLink Link) *Pages {
	pages := &Pages{files: make(map[string]*snapshot.File, len(files)), load: load, copyLink: copyLink, used: map[string]digest.Text{}}
	for _, file := range files {
		pages.files[file.URL] = file
	}
	return pages
}

// Err is the first error met in loading a body.
func (p *Pages) Err() error { return p.err }

// find follows redirects to the file that a browser would end up showing, and its URL.
func (p *Pages) find(url string) (*snapshot.File, weburl.URL) {
	address, _ := weburl.Parse(url)
	key, fragment, stored := locate.Follow(address, func(url string) (string, bool) {
		if file := p.files[url]; file != nil {
			return file.Redirect, true
		}
		return "", false
	})
	if !stored {
		return nil, address
	}
	if fragment != "" {
		fragment = "#" + strings.TrimPrefix(fragment, "#")
	}
	address, _ = weburl.Parse(key + fragment)
	return p.files[key], address
}

// Locate implements digest.Pages.
func (p *Pages) Locate(url string) (string, time.Time) {
	file, address := p.find(url)
	if file == nil {
		return "", time.Time{}
	}
	return p.copyLink(file, address), file.FetchedAt.UTC().Truncate(time.Second)
}

// Read implements digest.Pages.
func (p *Pages) Read(urls []string) []digest.Text {
	type wanted struct {
		*snapshot.File
		index int
	}
	var order []wanted
	for i, url := range urls {
		if file, _ := p.find(url); file != nil && summary.Readable(file.ContentType) {
			order = append(order, wanted{file, i})
		}
	}
	slices.SortStableFunc(order, func(a, b wanted) int { return cmp.Compare(a.Body.Key, b.Body.Key) })
	texts := make([]digest.Text, len(urls))
	parsed := 0
	for _, file := range order {
		sum := sha256.Sum256(append(file.SHA256[:], file.ContentType...))
		key := hex.EncodeToString(sum[:12])
		text, known := p.recalled[key]
		if !known {
			body, err := p.load(file.File)
			if err != nil {
				p.err = cmp.Or(p.err, err)
				break
			}
			if parsed += min(len(body), summary.MaxRead); parsed > wholeBudget {
				body = body[:min(len(body), briefRead)]
			}
			text.Title, text.Summary = summary.Read(file.ContentType, body)
			p.learned = true
		}
		texts[file.index], p.used[key] = text, text
	}
	return texts
}

// memory is the texts of bodies, by hash and type.
type memory struct {
	Version int                    `json:"version"`
	Texts   map[string]digest.Text `json:"texts"`
}

const memoryVersion = 1

// Recall takes what Remember gave earlier, so that only new bodies are parsed. It can all be made
// again, so what is in any other format is ignored.
func (p *Pages) Recall(remembered []byte) {
	var earlier memory
	if snapshot.DecodeVersioned(remembered, memoryVersion, &earlier) == nil {
		p.recalled = earlier.Texts
	}
}

// Learned reports whether a body had to be parsed.
func (p *Pages) Learned() bool { return p.learned }

// Remember gives the texts that were used. They come to less than 1 MiB.
func (p *Pages) Remember() []byte {
	var remembered bytes.Buffer
	encoder := json.NewEncoder(&remembered)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(memory{memoryVersion, p.used}) // Strings always encode.
	return remembered.Bytes()
}
