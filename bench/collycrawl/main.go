// Command collycrawl is the benchmark's colly peer: collycrawl URL DIR. It saves every file that it
// can reach on the URL's host, six at a time. Unlike Channelbar it neither hashes nor rewrites them.
package main

import (
	"log"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gocolly/colly/v2"
)

const inFlight = 6

var (
	cssURL    = regexp.MustCompile(`(?:url\(\s*['"]?|@import\s*['"])([^'")]+)`)
	candidate = regexp.MustCompile(`(?:^|,)\s*([^\s,]+)`)
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: collycrawl URL DIR")
	}
	start, err := url.Parse(os.Args[1])
	check(err)
	collector := colly.NewCollector(colly.Async(), colly.AllowedDomains(start.Hostname()))
	collector.IgnoreRobotsTxt = false
	collector.WithTransport(&http.Transport{MaxIdleConnsPerHost: inFlight})
	check(collector.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: inFlight}))

	collector.OnHTML("[href], [src], [srcset], [background], [poster], [style], style, object, param[name=movie]", followElement)
	collector.OnResponse(func(response *colly.Response) {
		if strings.HasPrefix(response.Headers.Get("Content-Type"), "text/css") {
			followAll(response.Request, cssURL, string(response.Body))
		}
		path := filepath.Join(os.Args[2], response.Request.URL.Path+response.Request.URL.RawQuery)
		check(os.MkdirAll(filepath.Dir(path), 0o777))
		check(response.Save(path))
	})
	check(collector.Visit(start.String()))
	collector.Wait()
}

func followElement(element *colly.HTMLElement) {
	if element.Name == "style" {
		followAll(element.Request, cssURL, element.Text)
	}
	for _, attribute := range element.DOM.Nodes[0].Attr {
		switch attribute.Key {
		case "href", "src", "background", "poster", "data", "value":
			// The error of a URL that has been seen before is the usual case.
			_ = element.Request.Visit(attribute.Val)
		case "srcset":
			followAll(element.Request, candidate, attribute.Val)
		case "style":
			followAll(element.Request, cssURL, attribute.Val)
		}
	}
}

func followAll(from *colly.Request, pattern *regexp.Regexp, text string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		_ = from.Visit(match[1])
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
