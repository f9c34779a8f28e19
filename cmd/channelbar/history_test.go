package main

import (
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// "snapshot NAME FILE" sets a variable to the snapshot that a manifest describes.
func init() {
	scriptCommands["snapshot"] = func(ts *testscript.TestScript, _ bool, args []string) {
		manifest, err := snapshot.ParseManifest([]byte(ts.ReadFile(args[1])))
		ts.Check(err)
		ts.Setenv(args[0], manifest.Snapshot)
	}
}
