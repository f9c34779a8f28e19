package native

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/native/internal/web"
)

const (
	maxConnections = 64
	maxSecretsFile = 8 << 20
	// forgotten stands for a secret in what a folder remembers.
	forgotten = "not-stored"
)

var (
	// harmlessHeaders hold no secret, so a folder remembers their values.
	harmlessHeaders = []string{"Accept", "Accept-Language", "Cache-Control", "Dnt", "From", "Host", "Pragma", "User-Agent"}
	// ownHeaders are those on which the crawl's reading of an answer rests.
	ownHeaders = []string{"Accept-Encoding", "Connection", "Content-Length", "If-Modified-Since", "If-None-Match", "Range", "Transfer-Encoding"}
)

// Requests adjust how a site is asked.
type Requests struct {
	// Wait is left between requests to a site.
	Wait time.Duration `json:"wait,omitzero"`
	// Connections, unless zero, is how many requests a site gets at once.
	Connections int    `json:"connections,omitzero"`
	UserAgent   string `json:"userAgent,omitempty"`
	// Headers are "Name: value", or "@FILE" for a file of such lines. They go to the site's own origin.
	Headers []string `json:"headers,omitempty"`
	// CookiesFile names a cookies.txt, whose cookies for the site go to its own origin.
	CookiesFile string `json:"cookiesFile,omitempty"`
	// Proxy is an http, https or socks5 URL, or "@FILE" for a file that holds one.
	Proxy string `json:"proxy,omitempty"`
	// IgnoreRobots passes over the robots.txt of the site's own host.
	IgnoreRobots bool `json:"ignoreRobots,omitzero"`
}

// clientOptions reads the files that are named. No error repeats a value, which may be a secret.
func (r Requests) clientOptions(site weburl.URL) (options web.Options, err error) {
	options = web.Options{Guard: policy.For(site), Site: site, UserAgent: r.UserAgent}
	switch {
	case r.Wait < 0 || r.Wait > longestWait:
		return options, fmt.Errorf("the wait must be from 0 to %g seconds", longestWait.Seconds())
	case r.Connections < 0 || r.Connections > maxConnections:
		return options, fmt.Errorf("there may be from 1 to %d connections", maxConnections)
	case !httpguts.ValidHeaderFieldValue(r.UserAgent):
		return options, errors.New("the user agent must be one line of text")
	}
	if options.Secrets.Header, err = readHeaders(r.Headers); err != nil {
		return options, err
	}
	if r.CookiesFile != "" {
		file, err := readFile(r.CookiesFile, maxSecretsFile)
		if err != nil {
			return options, err
		}
		if options.Secrets.Cookies, err = web.ReadCookies(file, site, time.Now()); err != nil {
			return options, fmt.Errorf("%s: %w", r.CookiesFile, err)
		}
	}
	if r.Proxy != "" {
		options.Proxy, err = readProxy(r.Proxy)
	}
	return options, err
}

// valueOf is the option itself, or the text of the file that it names after an @.
func valueOf(option string) (string, error) {
	name, inFile := strings.CutPrefix(option, "@")
	if !inFile {
		return option, nil
	}
	file, err := readFile(name, maxSecretsFile)
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(file))
	return strings.TrimSpace(text), err
}

func splitHeader(line string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(line, ":")
	name, value = http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value)
	return name, value, ok && httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value)
}

func readHeaders(options []string) (http.Header, error) {
	header := http.Header{}
	for _, option := range options {
		text, err := valueOf(option)
		if err != nil {
			return nil, err
		}
		lines := []string{text}
		if strings.HasPrefix(option, "@") {
			lines = strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
		}
		for _, line := range lines {
			switch name, value, ok := splitHeader(line); {
			case strings.TrimSpace(line) == "":
			case !ok:
				return nil, errors.New(`a header must be one line of the form "Name: value"`)
			case value == forgotten:
				return nil, fmt.Errorf("the folder is crawled with the header %s, whose value it does not store; give --header again, or --header @FILE so that it can remember where to look", name)
			case slices.Contains(ownHeaders, name):
				return nil, fmt.Errorf("the crawl sets the header %s itself", name)
			default:
				header.Add(name, value)
			}
		}
	}
	return header, nil
}

func parseProxy(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	proxy, err := url.Parse(text)
	if err != nil || proxy.Hostname() == "" || strings.Trim(proxy.RequestURI(), "/") != "" || proxy.Fragment != "" ||
		!slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		return nil, errors.New("the proxy must be an http, https or socks5 address, such as http://localhost:3128")
	}
	return proxy, nil
}

func readProxy(option string) (*url.URL, error) {
	text, err := valueOf(option)
	if err != nil {
		return nil, err
	}
	proxy, err := parseProxy(text)
	if err == nil && proxy.User.Username() == forgotten {
		return nil, fmt.Errorf("the folder is crawled through %s, whose password it does not store; give --proxy again, or --proxy @FILE so that it can remember where to look", proxy.Host)
	}
	return proxy, err
}

// toRemember has no secret, and names its files from the root.
func (r Requests) toRemember() Requests {
	r.CookiesFile, r.Headers = absolute(r.CookiesFile), slices.Clone(r.Headers)
	for i, header := range r.Headers {
		if file, inFile := strings.CutPrefix(header, "@"); inFile {
			r.Headers[i] = "@" + absolute(file)
		} else if name, _, ok := splitHeader(header); ok && !slices.Contains(harmlessHeaders, name) {
			r.Headers[i] = name + ": " + forgotten
		}
	}
	if file, inFile := strings.CutPrefix(r.Proxy, "@"); inFile {
		r.Proxy = "@" + absolute(file)
	} else if proxy, err := parseProxy(r.Proxy); err == nil && proxy.User != nil {
		proxy.User = url.User(forgotten)
		r.Proxy = proxy.String()
	}
	return r
}

func absolute(name string) string {
	if whole, err := filepath.Abs(name); err == nil && name != "" {
		return whole
	}
	return name
}
