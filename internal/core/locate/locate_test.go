package locate_test

import (
	"testing"

	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/locate"
)

func TestFollow(t *testing.T) {
	const site = "http://a.test"
	stored := map[string]string{
		"/a/index.html": "", "/b/": "", "/both/": "", "/both/index.html": "", "/q/?x=/": "", "/bar|": "", "/clean.html": "",
		"/old": site + "/a/", "/older": site + "/old#own", "/circle": site + "/circle", "/c/index.html": site + "/c/",
	}
	lookup := func(url string) (string, bool) {
		redirect, found := stored[url[len(site):]]
		return redirect, found
	}
	for _, c := range []struct {
		path, key, fragment string
		stored              bool
	}{
		{"/a/#x", "/a/index.html", "x", true},
		{"/b/index.html", "/b/", "", true},
		{"/both/index.html", "/both/index.html", "", true},
		{"/q/index.htm?x=/", "/q/?x=/", "", true},
		{"/a", "/a/index.html", "", true},
		{"/clean", "/clean.html", "", true},
		{"/bar%7C", "/bar|", "", true},
		{"/old#x", "/a/index.html", "x", true},
		{"/older#x", "/a/index.html", "own", true},
		{"/b/?other", "/b/?other", "", false},
		{"/c/index.html", "/c/", "", false},
		{"/circle", "/circle", "", false},
	} {
		url, _ := weburl.Parse(site + c.path)
		if key, fragment, stored := locate.Follow(url, lookup); key != site+c.key || fragment != c.fragment || stored != c.stored {
			t.Errorf("%s leads to %s#%s, stored: %t", c.path, key, fragment, stored)
		}
	}
}
