package update_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
	"github.com/channelbar/channelbar/wasm/reader/internal/devicetest"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/offline"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
	"github.com/channelbar/channelbar/wasm/reader/internal/update"
)

const (
	address = "http://a.test/c.cdf"
	tides   = "http://a.test/tides"
	site    = "https://bar.test/"
)

var siteChecked = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

// fixture is a reader, and an instance that will carry one channel of one page.
type fixture struct {
	*update.Reader
	t       *testing.T
	storage devicetest.Storage
	device  *devicetest.Device
	now     time.Time

	// logTarget goes into the channel file. The page's content names the snapshot too.
	logTarget, content     string
	carried                *api.Subscribe
	refuses, full, blocked bool
	visitor, limited       bool
	unreadable             bool
	// crawls are the requests that changed something in the browser's crawler.
	crawls  []string
	uploads []update.Upload
	answer  func(update.Upload) (int, error)
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, storage: devicetest.Storage{}, content: "first", now: time.Date(2027, 1, 2, 9, 0, 0, 0, time.FixedZone("", -5*3600))}
	f.device = &devicetest.Device{Serve: func(_, snapshot string) (string, error) {
		if snapshot != f.content {
			return "", offline.ErrSuperseded
		}
		return f.content, nil
	}}
	f.answer = func(update.Upload) (int, error) { return 200, nil }
	f.Reader = &update.Reader{
		Records: records.Store{Storage: f.storage}, Instance: f.call, Crawler: f.crawl, Device: f.device, Site: site,
		Fetch: func(url string) (*cdfcore.Document, string, error) {
			if f.unreadable {
				return nil, "", update.ErrUnreadable
			}
			return f.document(), url, nil
		},
		Send: func(upload update.Upload) (int, error) {
			f.uploads = append(f.uploads, upload)
			return f.answer(upload)
		},
		Now: func() time.Time { return f.now },
	}
	return f
}

func (f *fixture) document() *cdfcore.Document {
	text := `<CHANNEL>` + f.logTarget + `<ITEM HREF="tides"><LOG VALUE="document:view"/></ITEM></CHANNEL>`
	document, err := cdfcore.ReadText(text, cdfcore.Options{URL: address})
	f.must(err)
	return document
}

func (f *fixture) call(method, path string, body, result any) error {
	status := func() api.Status {
		return api.Status{ID: "id", URL: address, Public: f.carried.Public, State: api.Ready, Snapshot: f.content, LastChecked: &siteChecked}
	}
	var answer any
	path, _, _ = strings.Cut(path, "?")
	switch route := method + " " + path; {
	case route == "GET instance.json":
		answer = api.Instance{Worker: true, Owner: !f.visitor, MaySubscribe: new(!f.refuses), Reason: "not that host"}
	case method == "POST" && f.limited:
		return &api.Problem{Status: 429, RetryAfter: 7}
	case route == "POST api/preview" && f.blocked:
		return api.Problemf(502, "The site answered 403.")
	case route == "POST api/preview":
		answer = map[string]string{"url": address, "text": f.document().Text}
	case route == "POST api/channels" && f.full:
		return api.Problemf(507, "The instance is full.")
	case route == "POST api/channels":
		f.carried = new(body.(api.Subscribe))
		answer = status()
	case route == "DELETE api/session":
		return instance.ErrUnreachable
	case f.carried == nil || f.visitor && !f.carried.Public || route == "GET api/digest":
		return api.Problemf(404, "No such channel.")
	case route == "GET api/channels":
		answer = api.List{Channels: []api.Status{status()}}
	case route == "GET api/channels/id":
		answer = status()
	case route == "GET api/channels/id/channel":
		answer, result.(*instance.Model).Snapshot = api.Model{Channel: f.document().Channel}, f.content
	case route == "GET api/channels/id/manifest":
		answer = manifest.Manifest{Snapshot: f.content, Entries: []manifest.Entry{{URL: tides, Copy: "/copy/tides", SHA256: f.content, State: manifest.StateChanged}}}
	default:
		return fmt.Errorf("no route for %s", route)
	}
	data, err := json.Marshal(answer)
	return errors.Join(err, json.Unmarshal(data, result))
}

func (f *fixture) crawl(method, path string, _, result any) error {
	if method != "GET" {
		f.crawls = append(f.crawls, method+" "+path)
	}
	if status, wanted := result.(*api.Status); wanted {
		*status = api.Status{ID: "local-1", State: api.Crawling}
	}
	return nil
}

func (f *fixture) must(errs ...error) {
	f.t.Helper()
	if err := errors.Join(errs...); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) check(what string, want, got any) {
	f.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func (f *fixture) subscribe(choice update.Choice) error {
	_, err := f.Subscribe(f.Find(address, update.Credentials{}), choice)
	return err
}

func (f *fixture) update() error {
	_, err := f.Update(f.t.Context(), address, func(offline.Progress) {})
	return err
}

func (f *fixture) subscription() records.Subscription {
	f.t.Helper()
	subscription, err := f.Records.Subscription(address)
	f.must(err)
	return subscription
}
