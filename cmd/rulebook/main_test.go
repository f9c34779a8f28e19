package main

import (
	"os"
	"strings"
	"testing"
)

func TestTheDocsAreCurrent(t *testing.T) {
	var want strings.Builder
	if err := writeMarkdown(&want); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../../docs/rules.md"); err != nil || string(got) != want.String() {
		t.Errorf("run: go run ./cmd/rulebook markdown > docs/rules.md (%v)", err)
	}
}
