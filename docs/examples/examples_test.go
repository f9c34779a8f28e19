package examples

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// The examples are run as a user would run them: from a module of their own, outside the checkout.
func TestFromAnotherModule(t *testing.T) {
	checkout, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	module := t.TempDir()
	if err := os.CopyFS(module, os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	goCommand := func(input string, args ...string) string {
		t.Helper()
		command := exec.Command("go", args...)
		command.Dir, command.Stdin = module, strings.NewReader(input)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, output)
		}
		return string(output)
	}
	expect := func(output string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if !strings.Contains(output, part) {
				t.Errorf("%q is not in:\n%s", part, output)
			}
		}
	}
	const name = "github.com/channelbar/channelbar"
	goCommand("", "mod", "init", "example.com/mine")
	goCommand("", "mod", "edit", "-require", name+"@v0.0.0", "-replace", name+"="+checkout)
	// With the checkout's checksums at hand, Go needs no network.
	sums, err := os.ReadFile(filepath.Join(checkout, "go.sum"))
	if err == nil {
		err = os.WriteFile(filepath.Join(module, "go.sum"), sums, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	goCommand("", "build", "-mod=mod", "./check", "./build", "./crawl")

	built := goCommand("", "run", "./build")
	expect(goCommand(strings.Replace(built, "&amp;", "&", 1), "run", "./check"),
		"item https://example.com/tides.html Tides", "Four times a day: 01:00-05:00", "line 3: error: An ampersand", built)

	site := httptest.NewServer(http.FileServerFS(fstest.MapFS{
		"news.cdf": {Data: []byte(built)}, "index.html": {}, "tides.html": {Data: []byte(`<a href="moon.html">`)}, "moon.html": {},
	}))
	defer site.Close()
	expect(goCommand("", "run", "./crawl", site.URL+"/news.cdf", t.TempDir()), "new "+site.URL+"/moon.html")
}
