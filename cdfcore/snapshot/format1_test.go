package snapshot_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
)

// openFormat1 continues from a ledger and a store that commit ef5270b wrote.
func openFormat1(t *testing.T) *channel {
	var dump struct {
		Ledger json.RawMessage
		Store  storetest.Memory
		Known  map[string]snapshot.Content
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/format1.dump")), &dump); err != nil {
		t.Fatal(err)
	}
	c := newChannel(t)
	c.saved, c.store, c.known = dump.Ledger, dump.Store, dump.Known
	c.restart()
	old := publication{must(c.current().Manifest(c.store)), must(c.current().ChannelJSON(c.store)), map[string]string{}}
	for _, entry := range old.manifest.Entries {
		old.site[entry.URL] = c.body(c.current(), entry.URL)
		c.site[entry.URL] = old.site[entry.URL]
	}
	if len(old.site) != 4 || len(old.site[pageURL(2)]) != 1950 || c.body(c.current(), pageURL(7)) != "not-found" {
		t.Fatalf("it opens as %v", old.site)
	}
	c.publications[old.manifest.Snapshot] = old
	c.checkHistory()
	return c
}

func TestFormat1BecomesTheFirstSnapshotOfHistoryAndIsCompressed(t *testing.T) {
	c := openFormat1(t)
	old := c.current().ID
	c.site[pageURL(0)] = "changed"
	c.update()
	c.wait(grace)
	c.checkHistory()
	for _, file := range must(c.history().At(old).Files(c.store)) {
		if file.Body.Packed == 0 {
			t.Errorf("%s is not compressed", file.URL)
		}
	}
	if changes := must(c.history().Changes(c.store, c.history().At(old), c.current())); len(changes) != 1 {
		t.Errorf("%v", changes)
	}
	c.checkNothingIsLeft()
}

func TestFormat1CanBeEditedBeforeAnyUpdate(t *testing.T) {
	c := openFormat1(t)
	if err := c.ledger.Pin(c.current().ID, true); err != nil {
		t.Fatal(err)
	}
	c.revise()
	c.wait(grace)
	c.checkHistory()
	delete(c.site, pageURL(3))
	c.update()
	if c.checkHistory(); !c.history().Snapshots[0].Pinned {
		t.Error("the pin has gone")
	}
}
