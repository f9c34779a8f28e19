//go:build !js

package cdfcore_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/channelbar/channelbar/"

// list runs go list for js/wasm, and gives each package's line, split into words.
func list(t *testing.T, format string, patterns ...string) (lines [][]string) {
	command := exec.Command("go", append([]string{"list", "-f", format}, patterns...)...)
	command.Dir, command.Env = "..", append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(output), module, "")) {
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

func TestImportsPointOneWay(t *testing.T) {
	hosts := []string{"native", "worker", "wasm", "cmd", "internal/server", "internal/channels", "internal/host"}
	forbidden := map[string][]string{
		"internal/core/vocabulary": {"cdfcore/"},
		"cdfcore/weburl":           {"cdfcore/"},
		"cdfcore/schedule":         {"cdfcore/"},
		"cdfcore/syntax":           {"cdfcore/schedule", "cdfcore/weburl"},
		"cdfcore":                  {"cdfcore/lint", "cdfcore/links", "cdfcore/snapshot"},
		"cdfcore/lint":             {"internal/core/report", "cdfcore/links", "cdfcore/snapshot"},
		"internal/core/report":     {"cdfcore/links", "cdfcore/snapshot"},
		"cdfcore/links":            {"cdfcore/snapshot", "cdfcore/lint"},
		"cdfcore/snapshot":         {"cdfcore/crawl", "cdfcore/lint"},
		"cdfcore/crawl":            {"cdfcore/importer", "cdfcore/lint"},
		"wasm/previewer":           {"cdfcore/crawl", "cdfcore/importer", "github.com/PuerkitoBio/goquery", "net/http"},
	}
	for _, line := range list(t, `{{.ImportPath}} {{join .Deps " "}}`, "./cdfcore/...", "./internal/core/...", "./wasm/previewer") {
		name, rules := line[0], forbidden[line[0]]
		delete(forbidden, name)
		if name != "wasm/previewer" {
			rules = append(rules, hosts...)
		}
		for _, dependency := range line[1:] {
			if slices.ContainsFunc(rules, func(prefix string) bool { return strings.HasPrefix(dependency, prefix) }) {
				t.Errorf("%s depends on %s", name, dependency)
			}
		}
	}
	for name := range forbidden {
		t.Errorf("there is no package %s", name)
	}
}

// The network, the clock and randomness are passed in. A generator with a given seed is not randomness.
func TestTheCoreIsPure(t *testing.T) {
	impure := regexp.MustCompile(`"(os|net|net/http|syscall/js|crypto/rand)"\n|\btime\.(Now|Since|Until|Sleep|After|Local)\b|\brand\.(N|Int\w*|Uint\w*|Float\w*|Perm|Shuffle)\(`)
	for _, line := range list(t, `{{.ImportPath}} {{join .GoFiles " "}}`, "./cdfcore/...", "./internal/core/...") {
		for _, file := range line[1:] {
			path := filepath.Join("..", line[0], file)
			if found := impure.FindString(readFile(t, path)); found != "" {
				t.Errorf("%s uses %s", path, found)
			}
		}
	}
}
