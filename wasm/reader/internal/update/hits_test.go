package update_test

import (
	"errors"
	"testing"
	"time"

	"github.com/channelbar/channelbar/internal/core/hitlog"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
	"github.com/channelbar/channelbar/wasm/reader/internal/update"
)

func logging(t *testing.T, mode records.Mode, target, attributes string) *fixture {
	f := newFixture(t)
	f.logTarget = `<LOGTARGET HREF="` + target + `" METHOD="POST" ` + attributes + `><PURGETIME HOUR="2"/></LOGTARGET>`
	f.must(f.subscribe(update.Choice{Mode: mode, Log: true}), f.update())
	return f
}

func (f *fixture) view(lasting time.Duration) {
	listing, err := f.Records.Listing(address)
	end, starting := f.StartView(f.subscription(), listing, tides, hitlog.Window)
	f.now = f.now.Add(lasting)
	f.must(err, starting, end())
}

func (f *fixture) sent() (logs []hitlog.Log) {
	for _, upload := range f.uploads {
		log, err := hitlog.Read(upload.Body)
		f.must(err)
		logs = append(logs, log)
	}
	return logs
}

func TestAViewIsSentOnceOnTheViewersClock(t *testing.T) {
	f := logging(t, records.Offline, "hits", "")
	f.view(75 * time.Second)
	f.must(f.update(), f.update())
	want := hitlog.Hit{URL: tides, Context: hitlog.Window, Offline: true, Time: time.Date(2027, 1, 2, 9, 0, 0, 0, time.UTC), Duration: 75 * time.Second}
	f.check("uploads", 1, len(f.uploads))
	f.check("hits", []hitlog.Hit{want}, f.sent()[0].Hits)
}

func TestScopeIsHonoured(t *testing.T) {
	for mode, scopes := range map[records.Mode]map[string]int{records.Offline: {"OFFLINE": 1, "ONLINE": 0}, records.Notify: {"OFFLINE": 0, "ONLINE": 1}} {
		for scope, want := range scopes {
			f := logging(t, mode, "hits", `SCOPE="`+scope+`"`)
			f.view(time.Second)
			f.must(f.update())
			f.check(string(mode)+" "+scope, want, len(f.uploads))
		}
	}
}

func TestAnUnconfirmedBatchIsRepeatedAsItselfLessWhatHasExpired(t *testing.T) {
	f := logging(t, records.Offline, site+"log/id", "")
	f.view(time.Hour)
	f.view(time.Minute)
	f.answer = func(update.Upload) (int, error) { return 0, errors.New("the answer was lost") }
	f.check("fails", true, f.update() != nil)
	f.view(90 * time.Minute)
	f.answer = func(update.Upload) (int, error) { return 200, nil }
	f.must(f.update(), f.update())

	logs := f.sent()
	f.check("uploads", 3, len(logs))
	f.check("hits", []int{2, 1, 1}, []int{len(logs[0].Hits), len(logs[1].Hits), len(logs[2].Hits)})
	f.check("repeats", []bool{true, false}, []bool{logs[1].Fingerprint() == logs[0].Fingerprint(), logs[2].Fingerprint() == logs[0].Fingerprint()})
}

func TestConsentDoesNotFollowTheTargetToAnotherSite(t *testing.T) {
	f := logging(t, records.Offline, "hits", "")
	f.view(time.Second)
	f.logTarget, f.content = `<LOGTARGET HREF="http://b.test/hits" METHOD="POST"/>`, "second"
	f.must(f.update())
	f.view(time.Second)
	f.must(f.update())
	f.check("uploads", 0, len(f.uploads))
}

func TestOnlyTheChannelsOwnLogGetsTheOwnersCookie(t *testing.T) {
	for target, want := range map[string]bool{site + "log/id": true, site + "log/other": false, site + "api/channels/id/refresh": false} {
		f := logging(t, records.Offline, target, "")
		f.view(time.Second)
		f.must(f.update())
		f.check(target, want, f.uploads[0].WithCookie)
	}
}

func TestJustListingAChannelEndsItsLogging(t *testing.T) {
	f := logging(t, records.Notify, "hits", "")
	f.must(f.subscribe(update.Choice{Mode: records.List, Log: true}))
	f.view(time.Second)
	f.must(f.update())
	f.check("uploads", 0, len(f.uploads))
}

func TestATargetThatHasAnsweredByCORSIsNeverSentALogBlind(t *testing.T) {
	f := logging(t, records.Offline, "hits", "")
	f.view(time.Second)
	f.must(f.update())
	f.view(time.Second)
	// A gateway's error page has no CORS headers, and to a blind post looks like any other answer.
	f.answer = func(upload update.Upload) (int, error) {
		if upload.Blind {
			return 0, nil
		}
		return 0, errors.New("no CORS")
	}
	f.check("fails", true, f.update() != nil)
	f.answer = func(update.Upload) (int, error) { return 200, nil }
	f.must(f.update())
	logs := f.sent()
	f.check("uploads", 3, len(logs))
	f.check("repeated", logs[1], logs[2])
}
