// Command serve runs a generated site, or a folder, on a loopback port. It prints one line of JSON that describes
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
	var folder testsite.FolderOptions
	flag.StringVar(&folder.Dir, "dir", "", "serve this folder instead")
	flag.BoolVar(&folder.Fallback, "fallback", false, "answer a folder's missing pages with its index.html")
	flag.BoolVar(&folder.Compress, "compress", false, "send a folder's text as gzip")
	flag.BoolVar(&folder.Dated, "dated", false, "give a folder a dated sitemap and far-future assets")
	megabits := flag.Float64("megabits", 0, "the speed of the line")
	flag.Parse()

	server := httptest.NewUnstartedServer(nil)
	folder.Origin = "http://" + server.Listener.Addr().String()
	build := func() (*testsite.Site, error) { return testsite.Generate(options) }
	if folder.Dir != "" {
		build = func() (*testsite.Site, error) { return testsite.ReadFolder(folder) }
	}
	generated, err := build()
	if err != nil {
		log.Fatal(err)
	}
	generated.SetLatency(options.Latency)
	generated.SetLine(*megabits)
	server.Config.Handler = generated
	server.Start()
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
