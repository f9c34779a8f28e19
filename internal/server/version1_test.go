package server

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/channels/directory"
)

// The dump is every KV value and row that commit ef5270b wrote for a channel file with mail, a feed that a post has
// left, a page, and a channel in the middle of its first crawl.
func TestAnInstanceOfVersion1OpensWholeAndUpdates(t *testing.T) {
	var dump struct {
		Now       time.Time
		Web       map[string]string
		KV        storetest.Memory
		Directory map[string][]byte
		Channels  map[string]map[string][]byte
		IDs       []string
	}
	text, err := os.ReadFile("testdata/version1.dump")
	if err == nil {
		err = json.Unmarshal(text, &dump)
	}
	if err != nil {
		t.Fatal(err)
	}
	in := newInstance(t, map[string]string{"MAIL_FROM": "bar@a.test", "MAIL_TO": "owner@b.test"})
	in.Now, in.files, in.KV = dump.Now, dump.Web, dump.KV
	maps.Copy(in.Rows(directory.Partition), dump.Directory)
	for id, rows := range dump.Channels {
		maps.Copy(in.Rows(channels.Partition(id)), rows)
	}
	stored := func(id string) string {
		var manifest snapshot.Manifest
		in.owner("GET /api/channels/"+id+"/manifest", "").want(http.StatusOK).into(&manifest)
		var names []string
		for _, entry := range manifest.Entries {
			start, _, _ := strings.Cut(in.files[entry.URL], "<a ")
			in.owner("GET "+entry.Copy, "").want(http.StatusOK, start)
			names = append(names, strings.TrimPrefix(entry.URL, "https://a.test/"))
		}
		return strings.Join(slices.Sorted(slices.Values(names)), " ")
	}
	const listed = "index.html logo.gif one.html"
	want := []string{listed, "index.html new.html old.html", "one.html start.html", listed}
	check := func(when string, ids []string) {
		for i, id := range ids {
			if got := stored(id); got != want[i] {
				t.Errorf("%s, channel %d holds %q, want %q", when, i, got, want[i])
			}
		}
	}
	check("as it was left", dump.IDs[:3])
	in.owner("GET /api/digest", "").want(http.StatusOK, "Posts", "News")

	in.files["https://a.test/one.html"] = `<title>One</title><p>Changed <a href="two.html">two</a>`
	for _, id := range dump.IDs {
		in.owner("POST /api/channels/"+id+"/refresh?wait=60", "").want(http.StatusOK)
	}
	in.Advance(48 * time.Hour)
	check("after updates", dump.IDs)
	if list := in.list().Channels; len(list) != 4 || len(in.Mail) != 1 || slices.ContainsFunc(list, func(s api.Status) bool { return s.State != api.Ready }) {
		t.Errorf("%d mails were sent, and the list is %+v", len(in.Mail), list)
	}
	for _, id := range dump.IDs {
		in.owner("DELETE /api/channels/"+id, "").want(http.StatusNoContent)
	}
	if in.Advance(time.Hour); len(dump.KV) > 0 {
		t.Errorf("%d values are left", len(dump.KV))
	}
}
