package serve

import (
	"sync"
	"time"

	"github.com/channelbar/channelbar/internal/platform"
)

type rate struct {
	requests int
	period   time.Duration
}

// rates are those of wrangler.toml.
var rates = map[platform.Limit]rate{
	platform.ReadLimit:  {5000, 10 * time.Second},
	platform.WorkLimit:  {600, time.Minute},
	platform.WriteLimit: {60, time.Minute},
}

// limiter counts in windows that are the same for all clients, so it forgets them all at once.
type limiter struct {
	mu      sync.Mutex
	windows map[platform.Limit]window
}

type window struct {
	ends   time.Time
	counts map[string]int
}

func newLimiter() *limiter { return &limiter{windows: map[platform.Limit]window{}} }

func (l *limiter) Allow(limit platform.Limit, client string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	current := l.windows[limit]
	if now := time.Now(); !now.Before(current.ends) {
		current = window{now.Add(rates[limit].period), map[string]int{}}
		l.windows[limit] = current
	}
	current.counts[client]++
	return current.counts[client] <= rates[limit].requests
}
