package serve

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/channelbar/channelbar/internal/platform"
)

func TestWhichNamesAreTheInstancesOwn(t *testing.T) {
	o, err := readOrigins("box.test:8787", "HTTPS://Bar.test:443", "")
	if err != nil || o.public.String() != "https://bar.test" {
		t.Fatal(o.public, err)
	}
	reachedAt := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP("192.0.2.7")})
	for host, own := range map[string]bool{
		"bar.test": true, "BAR.test.:443": true, "box.test:8787": true, "localhost:9": true, "[::1]:80": true, "192.0.2.7:8787": true,
		"other.test": false, "bar.test.other.test": false, "127.0.0.1.other.test": false, "192.0.2.8": false, "": false,
	} {
		request := httptest.NewRequestWithContext(reachedAt, http.MethodGet, "/", nil)
		if request.Host = host; o.isOwn(request) != own {
			t.Errorf("%q: want %v", host, own)
		}
	}
}

func TestForwardedAddressesAreBelievedOnlyFromTrustedProxies(t *testing.T) {
	for _, test := range []struct{ trusted, forwarded, want string }{
		{"", "192.0.2.1", "127.0.0.1"},
		{"10.0.0.1", "192.0.2.1", "127.0.0.1"},
		{"127.0.0.1", "", "127.0.0.1"},
		{"127.0.0.1", "192.0.2.9, 192.0.2.1", "192.0.2.1"},
		{"127.0.0.1, 10.0.0.0/8", "192.0.2.9, [2001:db8::1]:5000, 10.1.1.1", "2001:db8::1"},
		{"127.0.0.1", "192.0.2.9, unknown", "127.0.0.1"},
	} {
		o, err := readOrigins("", "", test.trusted)
		request := &http.Request{RemoteAddr: "127.0.0.1:5000", Header: http.Header{"X-Forwarded-For": {test.forwarded}}}
		if got := o.client(request).String(); err != nil || got != test.want {
			t.Errorf("%+v: %s, %v", test, got, err)
		}
	}
}

func TestTheRateLimitsAreTheWorkers(t *testing.T) {
	config, _ := os.ReadFile("../../wrangler.toml")
	bindings := regexp.MustCompile(`name = "(\w+)"\n.*\nsimple = \{ limit = (\d+), period = (\d+)`).FindAllStringSubmatch(string(config), -1)
	if len(bindings) != len(rates) {
		t.Fatalf("wrangler.toml has %d limits", len(bindings))
	}
	limiter := newLimiter()
	for _, binding := range bindings {
		limit, allowed := platform.Limit(binding[1]), 0
		for limiter.Allow(limit, "a") {
			allowed++
		}
		if period, _ := time.ParseDuration(binding[3] + "s"); strconv.Itoa(allowed) != binding[2] || period != rates[limit].period || !limiter.Allow(limit, "b") {
			t.Errorf("%s allows %d in %s", limit, allowed, rates[limit].period)
		}
	}
}
