//go:build js && wasm

package cloudflare

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// heapTarget is Go's part of the isolate's 128 MB, beside the program's data and the bodies that JavaScript holds.
	heapTarget = 32 << 20
	// leastGarbage is what a heap that has outgrown that may still gather between collections.
	leastGarbage = 6 << 20
	// largeCopy is a body that should take the place of garbage, since wasm memory never shrinks.
	largeCopy = 2 << 20
)

// paceCollector lets a small heap grow severalfold between collections, and a large one only a little.
// debug.SetMemoryLimit would not do: past its limit it collects without pause, checked only by a clock, and a
// worker's clock stands still while it computes.
func paceCollector(struct{}) {
	const mostPercent = 300
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(1, int(sample[0].Value.Uint64()))
	debug.SetGCPercent(min(100*max(heapTarget-live, leastGarbage)/live, mostPercent))
	// This comes back after the next collection.
	runtime.AddCleanup(new(*int), paceCollector, struct{}{})
}
