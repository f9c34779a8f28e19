package render

import (
	"context"
	"sync"
	"time"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// pace keeps a page's requests and the crawl's own, together, to what a site should get.
type pace struct {
	connections int
	lines       sync.Map
}

type line struct {
	slots chan struct{}
	delay time.Duration
}

func (p *pace) set(origin string, delay time.Duration) {
	slots := p.connections
	if delay > 0 {
		slots = 1
	}
	l := &line{slots: make(chan struct{}, slots), delay: delay}
	if delay > 0 {
		// The page that is being drawn has just been fetched.
		l.slots <- struct{}{}
		l.leave()
	}
	p.lines.Store(origin, l)
}

// enter waits for a site that pages have asked for something. Others are the crawl's alone to pace.
func (p *pace) enter(ctx context.Context, url string) (leave func()) {
	target, _ := weburl.Parse(url)
	if found, paced := p.lines.Load(target.Origin()); paced {
		select {
		case found.(*line).slots <- struct{}{}:
			return found.(*line).leave
		case <-ctx.Done():
		}
	}
	return func() {}
}

func (l *line) leave() { time.AfterFunc(l.delay, func() { <-l.slots }) }
