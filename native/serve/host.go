package serve

import (
	"context"
	"log/slog"
	"maps"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/internal/site"
	"github.com/channelbar/channelbar/native/serve/internal/data"
)

const (
	tidyEvery = 10 * time.Second
	// stateFor is how long a partition keeps its state after the last work has left.
	stateFor = 30 * time.Second
)

// host is the platform on an ordinary machine.
type host struct {
	// ctx ends when the host is shutting down.
	ctx    context.Context
	app    platform.Application
	folder *data.Folder
	log    *slog.Logger
	// site and smtp may be nil.
	site *site.Site
	smtp *smtpServer

	alarms  *alarms
	cache   *cache
	limiter *limiter
	bodies  *semaphore.Weighted
	memory  memory

	mu         sync.Mutex
	partitions map[platform.Name]*partition
}

// start sets the stored alarms going.
func (h *host) start() error {
	h.cache, h.limiter, h.bodies = newCache(), newLimiter(), semaphore.NewWeighted(largeBodiesBytes)
	h.partitions = map[platform.Name]*partition{}
	h.alarms = &alarms{host: h, slots: make(chan struct{}, mostAlarms), byName: map[platform.Name]*alarm{}}
	stored, err := h.folder.Rows.Alarms()
	if err != nil {
		return err
	}
	h.alarms.running.Go(h.tidy)
	for name, due := range stored {
		h.alarms.set(name, due)
	}
	return nil
}

// take gives the partition, which stays in memory until it is given back. Each request has its own for Compute.
func (h *host) take(name platform.Name) *partition {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.partitions[name]
	if p == nil {
		p = &partition{name: name, host: h, notified: make(chan struct{})}
		if name.Kind != platform.Compute {
			h.partitions[name] = p
		}
	}
	p.users++
	return p
}

func (h *host) giveBack(p *partition) {
	h.mu.Lock()
	defer h.mu.Unlock()
	p.users--
	p.leftAt = time.Now()
}

// tidy drops what is no longer used, and gives the memory back to the system once all work has ended.
func (h *host) tidy() {
	for ticks := time.Tick(tidyEvery); ; {
		select {
		case <-h.ctx.Done():
			return
		case <-ticks:
		}
		h.cache.dropUnused()
		busy := false
		h.mu.Lock()
		maps.DeleteFunc(h.partitions, func(_ platform.Name, p *partition) bool {
			busy = busy || p.users > 0
			return p.users == 0 && time.Since(p.leftAt) > stateFor
		})
		h.mu.Unlock()
		if !busy && h.memory.hasGrown() {
			debug.FreeOSMemory()
			h.memory.settle()
		}
	}
}
