//go:build js && wasm

// The worker is Channelbar's edge program. One instance of it serves the front worker and every Durable Object of
// an isolate; worker/entry starts it.
package main

import (
	"runtime/debug"
	_ "time/tzdata" // a worker has no zone files

	"github.com/channelbar/channelbar/worker/cloudflare"
	"github.com/channelbar/channelbar/worker/routes"
)

func main() {
	// The isolate has 128 MB for this heap, the program's data and the bodies that JavaScript holds.
	debug.SetMemoryLimit(40 << 20)
	debug.SetGCPercent(200)
	cloudflare.Serve(routes.New)
}
