// Command serve runs a generated site on a loopback port. It prints one line of JSON that describes
// the site, and stops when its standard input closes, so that it never outlives a test.
package main

import (
	"encoding/json"
	"flag"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/channelbar/channelbar/internal/testsite"
)

func main() {
	options := testsite.Options{Corpus: os.Getenv("CHANNELBAR_CORPUS")}
	flag.StringVar(&options.Shape, "shape", "mixed", "one of "+strings.Join(testsite.Shapes(), ", "))
	flag.IntVar(&options.URLs, "urls", testsite.UsualURLs, "about how many files")
	flag.BoolVar(&options.LastMod, "lastmod", false, "give the channel's items a LASTMOD")
	flag.DurationVar(&options.Latency, "latency", 0, "delay before each answer")
	flag.Parse()

	generated, err := testsite.Generate(options)
	if err != nil {
		log.Fatal(err)
	}
	server := httptest.NewServer(generated)
	paths, size := generated.Paths(), 0
	for _, path := range paths {
		size += len(generated.Body(path))
	}
	err = json.NewEncoder(os.Stdout).Encode(map[string]any{
		"origin":  server.URL,
		"channel": server.URL + testsite.ChannelPath,
		"start":   server.URL + testsite.StartPath,
		"page":    server.URL + generated.Pages()[0],
		"urls":    len(paths),
		"bytes":   size,
	})
	if err != nil {
		log.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
}
