package server

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// addPhotos makes a channel of photos that do not compress, each a value of its own, and new ones at each call.
func (in *testInstance) addPhotos(name string, count int, seed byte) string {
	url, items := "https://"+name+".test/news.cdf", ""
	random := rand.NewChaCha8([32]byte{seed, name[0]})
	for i := range count {
		photo := make([]byte, snapshot.PackSize)
		_, _ = random.Read(photo)
		in.files[fmt.Sprintf("https://%s.test/%d.jpg", name, i)] = string(photo)
		items += fmt.Sprintf(`<ITEM HREF="%d.jpg"/>`, i)
	}
	in.files[url] = "<CHANNEL>" + items + "</CHANNEL>"
	return url
}

func TestTwoUpdatesThatNeedTheLastStorageDoNotWaitForEachOther(t *testing.T) {
	in := newInstance(t, map[string]string{"MAX_STORAGE_BYTES": fmt.Sprint(11 * snapshot.PackSize), "SLICE_REQUESTS": "2"})
	in.startCrawl(in.addPhotos("first", 8, 0))
	in.startCrawl(in.addPhotos("second", 8, 0))
	in.Advance(3 * time.Hour)
	states := map[api.State]int{}
	for _, status := range in.list().Channels {
		states[status.State]++
	}
	if states[api.Ready] != 1 || states[api.Crawling] != 1 {
		t.Errorf("the list is %+v", in.list())
	}
}

func TestAnUpdateThatCanNeverFitLetsAnotherPass(t *testing.T) {
	in := newInstance(t, map[string]string{"MAX_STORAGE_BYTES": fmt.Sprint(6 * snapshot.PackSize), "SLICE_REQUESTS": "2"})
	in.startCrawl(in.addPhotos("huge", 12, 0))
	in.Advance(time.Minute)
	small := in.startCrawl(in.addPhotos("small", 3, 0))
	if in.Advance(4 * time.Hour); in.status(small.ID).State != api.Ready {
		t.Errorf("the list is %+v", in.list())
	}
}

func TestAnotherChannelsHistoryGivesWayBeforeStorageStopsAnUpdate(t *testing.T) {
	in := newInstance(t, map[string]string{"MAX_STORAGE_BYTES": fmt.Sprint(9 * snapshot.PackSize)})
	old := in.subscribe(api.Subscribe{URL: in.addPhotos("old", 2, 0)}).ID
	for seed := range byte(2) {
		in.Advance(time.Hour)
		in.addPhotos("old", 2, seed+1)
		in.owner("POST /api/channels/"+old+"/refresh?wait=60", "").want(http.StatusOK)
	}
	in.Advance(time.Hour)
	if stored := in.status(old).StorageBytes; stored < 6*snapshot.PackSize {
		t.Fatalf("three snapshots take %d bytes", stored)
	}
	added := in.startCrawl(in.addPhotos("new", 4, 0))
	if in.Advance(3 * time.Hour); in.status(added.ID).State != api.Ready || in.status(old).Entries != 2 {
		t.Errorf("the list is %+v", in.list())
	}
}
