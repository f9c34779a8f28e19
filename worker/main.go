//go:build js && wasm

// The worker is Channelbar's edge program. One instance of it serves the front worker and every Durable Object of
// an isolate; worker/entry starts it.
package main

import (
	_ "time/tzdata" // a worker has no zone files

	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/internal/server"
	"github.com/channelbar/channelbar/worker/internal/cloudflare"
)

func main() {
	cloudflare.Serve(func(variables map[string]string) platform.Application { return server.FromVariables(variables) })
}
