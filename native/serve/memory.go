package serve

import (
	"runtime/metrics"
	"sync"

	"github.com/channelbar/channelbar/internal/platform"
)

// memory follows what the Go runtime has taken from the system.
type memory struct {
	mu            sync.Mutex
	peak, settled int64
}

func (m *memory) usage() platform.MemoryUsage {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	now := int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
	m.mu.Lock()
	defer m.mu.Unlock()
	m.peak = max(m.peak, now)
	return platform.MemoryUsage{Program: now, Peak: m.peak}
}

// hasGrown reports whether a collection is worth its time. Like settle, it is for one goroutine.
func (m *memory) hasGrown() bool { return m.usage().Program > m.settled+4<<20 }

func (m *memory) settle() { m.settled = m.usage().Program }
