package main

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// By default the heap doubles between collections. That keeps the collector busy in a small crawl,
// which discards far more than it keeps, and takes twice the memory that a large one needs.
const (
	leastGarbage              = 64 << 20
	leastPercent, mostPercent = 35, 800
)

// paceCollector fits the collector to the size of the crawl, for the rest of the program.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for ; ; time.Sleep(250 * time.Millisecond) {
		metrics.Read(live)
		debug.SetGCPercent(int(min(max(100*leastGarbage/(live[0].Value.Uint64()+1), leastPercent), mostPercent)))
	}
}
