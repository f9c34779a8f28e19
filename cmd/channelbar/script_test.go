package main

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"
)

var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		status := 0
		if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("channelbar", args[1:]...)); ok {
			status = exit.ExitCode()
		}
		if strconv.Itoa(status) != args[0] {
			ts.Fatalf("exit status %d, want %s", status, args[0])
		}
	},
	// "bytes FILE TEXT" writes a file from a Go string literal, for bytes that a script cannot hold.
	"bytes": func(ts *testscript.TestScript, _ bool, args []string) {
		data, err := strconv.Unquote(`"` + args[1] + `"`)
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(data), 0o644))
	},
	// "serve DIR" serves a folder on loopback, at $SITE, until the script ends.
	"serve": func(ts *testscript.TestScript, _ bool, args []string) {
		server := httptest.NewServer(http.FileServer(http.Dir(ts.MkAbs(args[0]))))
		ts.Defer(server.Close)
		ts.Setenv("SITE", server.URL)
	},
}
