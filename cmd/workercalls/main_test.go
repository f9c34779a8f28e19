package main

import (
	"os"
	"testing"
)

func TestTheEntryDeclaresWhatGoImports(t *testing.T) {
	want, err := declare("../../worker/internal/cloudflare/calls.go")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../../worker/entry/calls.ts"); err != nil || string(got) != want {
		t.Errorf("calls.ts is out of date (%v). Run: go run ./cmd/workercalls worker/internal/cloudflare/calls.go worker/entry/calls.ts", err)
	}
}
