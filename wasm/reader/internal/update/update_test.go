package update_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/offline"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
	"github.com/channelbar/channelbar/wasm/reader/internal/update"
)

var keepOffline = update.Choice{Mode: records.Offline, Public: true}

func (f *fixture) served() string {
	snapshot, _, err := offline.Current(f.device.Caches["id"])
	f.must(err)
	return snapshot
}

func TestTheListingChangesOnlyWhenTheCopyHas(t *testing.T) {
	f := newFixture(t)
	f.must(f.subscribe(keepOffline), f.update())
	f.content = "second"
	f.device.Fault = func(string) error { return offline.ErrFull }
	f.check("full", true, errors.Is(f.update(), offline.ErrFull))
	failed := f.subscription()
	f.check("after the failure", []any{"first", "first", 0, offline.ErrFull.Error()}, []any{failed.Snapshot, failed.Copy.Snapshot, len(failed.Unread), failed.Problem})

	f.device.Fault = nil
	f.must(f.update())
	synced := f.subscription()
	f.check("after the sync", []any{"second", "second", true, ""}, []any{synced.Snapshot, synced.Copy.Snapshot, synced.Unread[tides], synced.Problem})
}

func TestASyncStartsAgainWhenTheInstanceMovesOn(t *testing.T) {
	f := newFixture(t)
	f.must(f.subscribe(keepOffline))
	f.device.Fault = func(string) error {
		f.content = "second"
		return nil
	}
	f.must(f.update())
	f.check("snapshot", "second", f.subscription().Copy.Snapshot)
}

func TestACopyThatTheBrowserClearedIsFetchedAgain(t *testing.T) {
	f := newFixture(t)
	f.must(f.subscribe(keepOffline), f.update(), f.device.Drop("id"), f.update())
	f.check("snapshot", "first", f.served())
}

func TestTheCopyOutlivesTheChannelOnTheInstance(t *testing.T) {
	f := newFixture(t)
	f.must(f.subscribe(keepOffline), f.update())
	f.carried = nil
	f.check("error", "the instance no longer carries this channel", fmt.Sprint(f.update()))
	f.check("copies", 1, len(f.device.Caches))
}

func TestLeavingOfflineModeFreesTheDevice(t *testing.T) {
	f := newFixture(t)
	f.must(f.subscribe(keepOffline), f.update(), f.subscribe(update.Choice{Mode: records.Notify}), f.update())
	f.check("copies", []any{0, records.Copy{}}, []any{len(f.device.Caches), f.subscription().Copy})
}

func TestAnInstanceIsAskedOnlyForWhatItMayAndNeedCarry(t *testing.T) {
	for _, test := range []struct {
		mode                               records.Mode
		refuses, full, blocked, unreadable bool
		want                               string
	}{
		{mode: records.List, want: "browser"},
		{mode: records.Notify, want: "instance"},
		{mode: records.Notify, refuses: true, want: "browser"},
		{mode: records.Notify, full: true, want: "browser"},
		{mode: records.Notify, blocked: true, want: "browser"},
		{mode: records.Offline, refuses: true, want: "crawler"},
		{mode: records.Offline, full: true, want: "crawler"},
		{mode: records.Offline, blocked: true, want: "crawler"},
		{mode: records.Offline, refuses: true, unreadable: true, want: "not that host"},
		{mode: records.Offline, full: true, unreadable: true, want: "The instance is full."},
	} {
		f := newFixture(t)
		f.refuses, f.full, f.blocked, f.unreadable = test.refuses, test.full, test.blocked, test.unreadable
		got := "browser"
		if err := f.subscribe(update.Choice{Mode: test.mode}); err != nil {
			got = err.Error()
		} else if f.subscription().CrawledHere() {
			got = "crawler"
		} else if f.subscription().ID != "" {
			got = "instance"
		}
		f.check(fmt.Sprint(test), test.want, got)
	}
}

func TestCredentialsInAnAddressMakeItPrivateAndAreNotKept(t *testing.T) {
	f := newFixture(t)
	_, err := f.Subscribe(f.Find("http://me:s%40cret@a.test/c.cdf", update.Credentials{}), keepOffline)
	f.must(err, f.update())
	f.check("request", api.Subscribe{URL: address, Username: "me", Password: "s@cret"}, *f.carried)
	f.check("private", true, f.subscription().Private)
	f.check("kept", false, strings.Contains(fmt.Sprintf("%s", f.storage), "cret"))
}

func TestSigningOutRemovesPrivateChannelsEvenOffline(t *testing.T) {
	for public, left := range map[bool]bool{true: true, false: false} {
		f := newFixture(t)
		f.must(f.subscribe(update.Choice{Mode: records.Offline, Public: public}), f.update())
		f.check("says that the cookie stays", true, f.SignOut() != nil)
		f.check("left", []bool{left, left}, []bool{len(f.storage) > 0, len(f.device.Caches) > 0})
	}
}

func TestSigningOutDuringASyncLeavesNothing(t *testing.T) {
	f := newFixture(t)
	f.must(f.subscribe(update.Choice{Mode: records.Offline}))
	f.device.Fault = func(string) error { return f.Records.Remove(address) }
	f.must(f.update())
	f.check("left", 0, len(f.storage)+len(f.device.Caches))
}

func TestAnEndedSessionLocksPrivateChannelsAndASignInBringsThemBack(t *testing.T) {
	f := newFixture(t)
	f.must(f.subscribe(update.Choice{Mode: records.Offline}), f.update())
	before := f.subscription()
	f.visitor = true
	f.check("fails", true, f.update() != nil)
	f.check("locked", []any{true, "", ""}, []any{f.subscription().Locked, f.subscription().Problem, f.served()})
	f.visitor = false
	_, err := f.CheckSession()
	f.must(err)
	f.check("unlocked", []any{before, "first"}, []any{f.subscription(), f.served()})
}

func TestAskingTheInstanceIsNoCheckOfTheSite(t *testing.T) {
	f := newFixture(t)
	f.must(f.subscribe(keepOffline), f.update())
	f.check("checked", siteChecked, f.subscription().Checked)
}

func TestARefusedVisitorIsToldTheInstancesReason(t *testing.T) {
	f := newFixture(t)
	f.refuses, f.unreadable = true, true
	f.check("problem", "Not that host. Nor can this browser read it from its site", f.Find(address, update.Credentials{}).Problem.Error())
}

func TestAnImportKeepsWhatItCanAndOverwritesNothing(t *testing.T) {
	f := newFixture(t)
	f.refuses = true
	entry := api.Subscription{URL: address, Title: "Mine", Folder: []string{"Sea"}, Mode: "offline", IntervalMinutes: 1}
	added, err := f.Import([]api.Subscription{entry})
	again, errAgain := f.Import([]api.Subscription{{URL: address, Mode: "list"}})
	f.must(err, errAgain, f.update())
	listing, err := f.Records.Listing(address)
	f.must(err)
	entry.IntervalMinutes = 15
	f.check("imported", []any{1, 0, false, entry}, []any{len(added), len(again), f.subscription().Imported, update.Exported(f.subscription(), listing)})
}

func TestAnImportWaitsForARateLimitAndDoesNotDoWithoutTheInstance(t *testing.T) {
	f := newFixture(t)
	f.limited = true
	_, err := f.Import([]api.Subscription{{URL: address}})
	f.must(err)
	f.check("wait", 7*time.Second, instance.RetryAfter(f.update()))
	f.check("waiting", []any{true, ""}, []any{f.subscription().Imported, f.subscription().Problem})
	f.limited = false
	f.must(f.update())
	f.check("snapshot", "first", f.subscription().Snapshot)
}

func TestAVisitorsImportStaysInsideTheRateLimit(t *testing.T) {
	f := newFixture(t)
	f.visitor = true
	subscribed := func() (count int) {
		for range 40 {
			f.carried = nil
			f.must(f.Records.Remove(address))
			_, err := f.Import([]api.Subscription{{URL: address}})
			f.must(err)
			if instance.RetryAfter(f.update()) == 0 {
				count++
			}
		}
		return count
	}
	f.check("in the first minute", 25, subscribed())
	f.now = f.now.Add(61 * time.Second)
	f.check("in the second", 25, subscribed())
}

func TestTheBrowsersCrawlOutlivesSavingAgainAndGoesWithItsSubscription(t *testing.T) {
	f := newFixture(t)
	f.refuses = true
	f.must(f.subscribe(keepOffline), f.update(), f.subscribe(keepOffline), f.update())
	f.check("id", "local-1", f.subscription().ID)
	f.must(f.Unsubscribe(address))
	f.check("requests", []string{"POST api/channels", "DELETE api/channels/local-1"}, f.crawls)
}

func TestHowLongAnOpenReaderWaits(t *testing.T) {
	f := newFixture(t)
	notify, planned := records.Subscription{Mode: records.Notify, Added: f.now}, api.Status{NextUpdate: new(f.now.Add(time.Hour))}
	for want, test := range map[time.Duration]struct {
		subscription records.Subscription
		status       api.Status
	}{
		0:                {records.Subscription{Mode: records.List}, planned},
		time.Second:      {notify, api.Status{State: api.Crawling}},
		update.Retry:     {notify, api.Status{State: api.Crawling, Waiting: "for tomorrow's quota"}},
		30 * time.Minute: {records.Subscription{Mode: records.Notify, IntervalMinutes: 30}, planned},
		61 * time.Minute: {notify, planned},
		15 * time.Hour:   {notify, api.Status{}},
	} {
		wait, waits := update.Wait(test.subscription, f.document().Channel, test.status, f.now, 0)
		f.check("wait", []any{want, want > 0}, []any{wait, waits})
	}
}

func TestAVisitorsLoginIsIgnoredSoTheSubscriptionIsNotTakenForTheOwners(t *testing.T) {
	f := newFixture(t)
	f.refuses, f.visitor = true, true
	_, err := f.Subscribe(f.Find("http://me:secret@a.test/c.cdf", update.Credentials{}), update.Choice{Mode: records.Notify})
	f.must(err, f.ForgetPrivate())
	f.check("address", address, f.subscription().URL)
}
