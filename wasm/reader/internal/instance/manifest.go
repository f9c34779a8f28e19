package instance

import (
	"errors"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const (
	manifestVersion = 1
	maxRedirects    = 10
)

// Manifest is the part of a snapshot's manifest that the reader uses. The rest would take longer
// to decode than this does.
type Manifest struct {
	Version  int     `json:"version"`
	Snapshot string  `json:"snapshot"`
	Entries  []Entry `json:"entries"`

	byURL map[string]*Entry
}

// Entry is one stored URL.
type Entry struct {
	URL      string `json:"url"`
	Type     string `json:"type"`
	Size     int    `json:"size"`
	SHA256   string `json:"sha256"`
	Copy     string `json:"copy"`
	Redirect string `json:"redirect"`
}

// Manifest is that of the channel's newest snapshot.
func (c Client) Manifest(id string) (*Manifest, error) {
	manifest, err := get[Manifest](c, ChannelPath(id)+"/manifest")
	if manifest.Version > manifestVersion {
		err = errors.New("the instance runs a newer Channelbar; reload the page to get that version")
	}
	return &manifest, err
}

// Find gives the stored file that a URL leads to, after any redirects.
func (m *Manifest) Find(url string) (Entry, bool) {
	if m.byURL == nil {
		m.byURL = make(map[string]*Entry, len(m.Entries))
		for i := range m.Entries {
			m.byURL[m.Entries[i].URL] = &m.Entries[i]
		}
	}
	for range maxRedirects + 1 {
		url = weburl.StripFragment(url)
		entry := m.byURL[url]
		if entry == nil {
			break
		}
		if entry.Redirect == "" {
			return *entry, true
		}
		url = entry.Redirect
	}
	return Entry{}, false
}

// Bytes is the size of all the entries.
func (m *Manifest) Bytes() (total int) {
	for _, entry := range m.Entries {
		total += entry.Size
	}
	return total
}
