package render

import (
	"bytes"
	"maps"
	"slices"
	"strings"
)

// inputs has the version of each URL that a page was drawn from, its own included. They are stored
// in a comment at the page's end, where they cannot get out of step with it.
type inputs map[string]string

const (
	inputsStart = "\n<!-- Drawn by Channelbar from:\n"
	inputsEnd   = "-->\n"
)

// comment is safe because a URL in normal form has neither ">" nor a line break.
func (in inputs) comment() string {
	var text strings.Builder
	for _, url := range slices.Sorted(maps.Keys(in)) {
		text.WriteString(in[url] + " " + url + "\n")
	}
	return inputsStart + text.String() + inputsEnd
}

func inputsOf(drawn []byte) inputs {
	in := inputs{}
	if start := bytes.LastIndex(drawn, []byte(inputsStart)); start >= 0 {
		for line := range strings.Lines(string(drawn[start+len(inputsStart):])) {
			if version, url, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
				in[url] = version
			}
		}
	}
	return in
}

// used are the URLs for the crawl to store beside the page. What only its scripts wanted, and could
// not be reached, is nothing that the copy lacks.
func (in inputs) used(page string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(in)), func(url string) bool { return url == page || in[url] == failedVersion })
}
