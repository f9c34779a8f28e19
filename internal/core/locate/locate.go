// Package locate finds the stored file that an address stands for. It knows no stored format, so
// that snapshots, manifests, folders and devices all answer alike.
package locate

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// maxHops is as many redirects as a browser follows.
const maxHops = 20

// Lookup says whether exactly this URL is stored, and where it leads if it is a redirect.
type Lookup func(url string) (redirect string, stored bool)

// Key is the form in which a copy knows a URL.
func Key(url weburl.URL) string { return url.WithoutUserinfo().WithoutFragment().String() }

// Spellings are the other ways of writing a key that servers take for the same file: a folder with
// and without its index page, a page with and without ".html", and a path whose bars are not escaped.
func Spellings(key string) (others []string) {
	path, _, _ := strings.Cut(key, "?")
	query := key[len(path):]
	cut := strings.LastIndexByte(path, '/') + 1
	switch folder, file := path[:cut], path[cut:]; {
	case file == "":
		others = []string{folder + "index.html" + query, folder + "index.htm" + query}
	case file == "index.html", file == "index.htm":
		others = []string{folder + query}
	case strings.HasSuffix(file, ".html"):
		others = []string{strings.TrimSuffix(path, ".html") + query}
	case !strings.Contains(file, "."):
		others = []string{path + ".html" + query, path + "/" + query, path + "/index.html" + query}
	}
	if strings.Contains(path, "%7C") {
		others = append(others, strings.ReplaceAll(path, "%7C", "|")+query)
	}
	return others
}

// Find gives the key under which a URL is stored: its own, or failing that another spelling.
func Find(url weburl.URL, lookup Lookup) (key, redirect string, stored bool) {
	key = Key(url)
	if redirect, stored = lookup(key); stored {
		return key, redirect, true
	}
	for _, other := range Spellings(key) {
		// Sites redirect one spelling to the other, which would make a circle.
		if redirect, stored = lookup(other); stored && weburl.StripFragment(redirect) != key {
			return other, redirect, true
		}
	}
	return key, "", false
}

// Follow goes through stored redirects to a file with a body. It gives the last key that it came to,
// stored or not, and the fragment that a browser would arrive with.
func Follow(url weburl.URL, lookup Lookup) (key, fragment string, stored bool) {
	for range maxHops + 1 {
		if own := url.Fragment(); own != "" {
			fragment = own
		}
		var redirect string
		if key, redirect, stored = Find(url, lookup); redirect == "" {
			return key, fragment, stored
		}
		url, _ = weburl.Parse(redirect)
	}
	return key, "", false
}
