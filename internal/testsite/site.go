// Package testsite generates web sites with a channel, for tests and benchmarks, and serves them.
//
// The same options always give the same bytes. Every file can be reached both from the channel
// and by following links from the start page, so that any crawler can be given the same work.
package testsite

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// The paths that every site has.
const (
	ChannelPath = "/channel.cdf"
	StartPath   = "/index.html"
)

// UsualURLs is the size of a site when Options do not give one.
const UsualURLs = 1600

// Options choose a site.
type Options struct {
	// Shape is one of Shapes; the default is "mixed".
	Shape string
	// URLs is about how many files the site has.
	URLs int
	// Corpus is a folder with pages/*.html, which the "corpus" shape is made from.
	Corpus string
	// LastMod gives the channel's items a LASTMOD, so that an update may skip them.
	LastMod bool
	// Latency delays each answer.
	Latency time.Duration
}

var shapes = map[string]func(*builder) error{
	"mixed":   (*builder).mixed,
	"images":  (*builder).images,
	"links":   (*builder).linkHeavy,
	"corpus":  (*builder).corpus,
	"small":   (*builder).smallFiles,
	"archive": (*builder).archive,
}

// Shapes lists the kinds of site. Leave "archive" out of any tuning: it shows whether speed carries
// over to a site that nobody has looked at.
func Shapes() []string { return slices.Sorted(maps.Keys(shapes)) }

// Generate builds a site.
func Generate(options Options) (*Site, error) {
	if options.Shape == "" {
		options.Shape = "mixed"
	}
	if options.URLs == 0 {
		options.URLs = UsualURLs
	}
	build, ok := shapes[options.Shape]
	if !ok {
		return nil, fmt.Errorf("there is no shape %q, only %s", options.Shape, strings.Join(Shapes(), ", "))
	}
	if options.URLs < 40 {
		return nil, fmt.Errorf("a site needs at least 40 URLs, not %d", options.URLs)
	}
	noise := rand.NewChaCha8(sha256.Sum256([]byte(options.Shape)))
	b := &builder{options: options, noise: noise, random: rand.New(noise), files: map[string]*file{}}
	if err := build(b); err != nil {
		return nil, err
	}
	b.addNavigation()
	s := &Site{files: b.files, pages: b.pages, served: map[string]bool{}}
	s.SetLatency(options.Latency)
	return s, nil
}
