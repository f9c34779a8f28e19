package fulltext_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
	"github.com/channelbar/channelbar/wasm/reader/internal/devicetest"
	"github.com/channelbar/channelbar/wasm/reader/internal/fulltext"
	"github.com/channelbar/channelbar/wasm/reader/internal/offline"
)

func TestTheIndexFollowsTheCopy(t *testing.T) {
	const root = "/bar/copy/id/http/a.test/"
	device, snapshots := &devicetest.Device{}, 0
	copies := &fulltext.Copies{Open: device.Open, Exclusively: func(_ string, work func()) { work() }, Folder: "/bar/"}
	sync := func(pages map[string]string) error {
		snapshots++
		copied := &manifest.Manifest{Snapshot: fmt.Sprint(snapshots)}
		for name, text := range pages {
			copied.Entries = append(copied.Entries, manifest.Entry{URL: "http://a.test/" + name, Copy: root + name, SHA256: text, Role: manifest.RolePage})
		}
		device.Serve = func(path, _ string) (string, error) { return "<p>" + pages[strings.TrimPrefix(path, root)], nil }
		cache, _ := device.Open("id")
		return offline.Sync(t.Context(), cache, copied, func(offline.Progress) {})
	}
	finds := func(when, query string, errs []error, want ...string) {
		t.Helper()
		found, err := copies.Search([]string{"id"}, query, 10)
		var got []string
		for _, result := range found.Results {
			got = append(got, strings.TrimPrefix(result.Copy, root))
		}
		if err = errors.Join(append(errs, err)...); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s, %q is found in %q, want %q (%v)", when, query, got, want, err)
		}
	}

	both := map[string]string{"a": "the east pontoon", "b": "a dark buoy"}
	finds("at first", "pontoon", []error{sync(both), copies.Index("id")}, "a")
	finds("before it is indexed again", "pontoon", []error{sync(map[string]string{"b": "a bright buoy"})})
	finds("after a change", "bright", []error{copies.Index("id")}, "b")
	finds("while it is locked", "bright", []error{offline.SetLocked(device.Caches["id"], true)})
	finds("unlocked", "bright", []error{offline.SetLocked(device.Caches["id"], false)}, "b")
	snapshots--
	finds("stored anew", "pontoon", []error{device.Drop("id"), sync(both), copies.Index("id")}, "a")
}
