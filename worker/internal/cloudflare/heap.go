//go:build js && wasm

package cloudflare

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// heapTarget is Go's part of the isolate's 128 MB, beside the program's data and the bodies that JavaScript holds.
const heapTarget = 32 << 20

// paceCollector lets a small heap grow severalfold between collections, and a large one only a little.
// debug.SetMemoryLimit would not do: past its limit it collects without pause, checked only by a clock, and a
// worker's clock stands still while it computes.
func paceCollector(struct{}) {
	const leastPercent, mostPercent = 30, 300
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100*heapTarget/max(1, int(live[0].Value.Uint64())) - 100
	debug.SetGCPercent(min(max(percent, leastPercent), mostPercent))
	// This comes back after the next collection.
	runtime.AddCleanup(new(*int), paceCollector, struct{}{})
}
