package session

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/channelbar/channelbar/wasm/internal/bar"
)

// maxPictures is how many images are remembered before those no longer shown are forgotten.
const maxPictures = 500

// pictures is what the page has found out about images, which a Web Worker cannot load for it.
type pictures struct {
	known map[string]bar.Picture
	// used has the URLs that the panels asked for since takeWanted.
	used map[string]bool
}

func (p *pictures) get(url string) bar.Picture {
	if p.used == nil {
		p.used = map[string]bool{}
	}
	p.used[url] = true
	return p.known[url]
}

// learn takes a JSON object of Pictures by URL.
func (p *pictures) learn(encoded string) { _ = json.Unmarshal([]byte(encoded), &p.known) }

// takeWanted lists the images that were asked for and are not known.
func (p *pictures) takeWanted() (wanted []string) {
	for url := range p.used {
		if _, ok := p.known[url]; !ok {
			wanted = append(wanted, url)
		}
	}
	if len(p.known) > len(p.used)+maxPictures {
		maps.DeleteFunc(p.known, func(url string, _ bar.Picture) bool { return !p.used[url] })
	}
	clear(p.used)
	slices.Sort(wanted)
	return wanted
}
