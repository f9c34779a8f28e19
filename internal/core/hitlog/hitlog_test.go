package hitlog_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/internal/core/hitlog"
)

const (
	tides  = "http://a.test/tides.html"
	lights = "http://a.test/lights.html"
	header = "#Fields: s-URI\n" + tides + "\n#Fields: c-context c-cache c-date c-time c-duration\n"
	sample = header + "N 1 01-02-2024 06:41:09 00:01:15\nS 0 01-03-2024 22:05:50 00:00:30\n" +
		"#Fields: s-URI\n" + lights + "\n#Fields: c-context c-cache c-date c-time c-duration\n" +
		"D 1 12-31-2023 23:59:59 27:00:01\n"
)

var sampleHits = []hitlog.Hit{
	{URL: tides, Context: hitlog.Window, Offline: true, Time: time.Date(2024, 1, 2, 6, 41, 9, 0, time.UTC), Duration: 75 * time.Second},
	{URL: tides, Context: hitlog.ScreenSaver, Time: time.Date(2024, 1, 3, 22, 5, 50, 0, time.UTC), Duration: 30 * time.Second},
	{URL: lights, Context: hitlog.Desktop, Offline: true, Time: time.Date(2023, 12, 31, 23, 59, 59, 0, time.UTC), Duration: 27*time.Hour + time.Second},
}

func gzipped(text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return out.String()
}

var layouts = map[string]string{
	"lines":           sample,
	"CRLF":            strings.ReplaceAll(sample, "\n", "\r\n"),
	"one line":        strings.ReplaceAll(sample, "\n", " "),
	"nothing between": strings.ReplaceAll(sample, "\n", ""),
	"tabs":            strings.ReplaceAll(sample, " ", "\t"),
	"wide blanks":     strings.ReplaceAll(sample, " ", "   "),
	"byte order mark": "\ufeff" + sample,
	"W3C preamble":    "#Version: 1.0\n#Date: 12-Jan-1998 00:00:00\n" + sample,
	"custom text":     strings.ReplaceAll(sample, ":15\n", ":15 banner=7 clicked\n"),
	"gzip":            gzipped(strings.ReplaceAll(sample, "\n", " ")),
}

func TestEveryLayoutGivesTheSameHitsAndFingerprint(t *testing.T) {
	for name, text := range layouts {
		log, err := hitlog.Read([]byte(text))
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if diff := cmp.Diff(sampleHits, log.Hits); diff != "" {
			t.Errorf("%s: (-want +got)\n%s", name, diff)
		}
		if log.Fingerprint() != (hitlog.Log{Hits: sampleHits}).Fingerprint() {
			t.Errorf("%s: the fingerprint differs", name)
		}
	}
}

func TestOtherHitsOrAnotherBatchChangeTheFingerprint(t *testing.T) {
	seen := map[string]bool{}
	for _, log := range []hitlog.Log{{Hits: sampleHits}, {Hits: sampleHits[1:]}, {Batch: "7f", Hits: sampleHits}} {
		read, err := hitlog.Read(log.Bytes())
		if err != nil || seen[read.Fingerprint()] {
			t.Errorf("%+v: a repeated fingerprint, or %v", log, err)
		}
		seen[read.Fingerprint()] = true
	}
}

func TestMalformedLogsAreRefusedWithTheCause(t *testing.T) {
	const good = header + "N 1 01-02-2024 06:41:09 00:01:15\n"
	for text, cause := range map[string]string{
		" \n":                    "empty",
		"<html>Not found</html>": "not a page-hit log",
		header:                   "no hits",
		header + "hello":         `"hello"`,
		"#Fields: date time\n":   `"date time"`,
		"#Fields: s-URI\n":       "no URL",
		"#Fields: c-context c-cache c-date c-time c-duration N 1 01-02-2024 06:41:09 00:01:15": "before any s-URI",
		"#Fields: s-URI " + tides + " N 1 01-02-2024 06:41:09 00:01:15":                        "lacks the line",
		good + "N 1 01-02-20":                     `"N 1 01-02-20"`,
		good + "N 1 01-02-2024 06:41:09 00:0":     "not of the form",
		good + "N 1 2024-01-02 06:41:09 00:00:01": "MM-DD-YYYY",
		good + "N 1 13-02-2024 06:41:09 00:00:01": "13-02-2024",
		good + "N 1 02-30-2024 06:41:09 00:00:01": "02-30-2024",
		good + "N 1 01-02-2024 25:41:09 00:00:01": "25:41:09",
		good + "N 1 01-02-2024 06:41:09 00:61:01": "00:61:01",
		good + "X 1 01-02-2024 06:41:09 00:00:01": `"X 1`,
		good + "N 2 01-02-2024 06:41:09 00:00:01": `"N 2`,
		gzipped(sample)[:40]:                      "gzip data is damaged",
	} {
		log, err := hitlog.Read([]byte(text))
		if err == nil || !strings.Contains(err.Error(), cause) || log.Hits != nil {
			t.Errorf("%q gave %d hits and %v, want an error with %s", text, len(log.Hits), err, cause)
		}
	}
}

func TestTheLimitHoldsBeforeAndAfterDecompression(t *testing.T) {
	full := sample + strings.Repeat(" ", hitlog.MaxBytes-len(sample))
	if _, err := hitlog.Read([]byte(full)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	for _, text := range []string{full + " ", gzipped(full + " ")} {
		if _, err := hitlog.Read([]byte(text)); !errors.Is(err, hitlog.ErrTooLarge) {
			t.Errorf("past the limit: %v", err)
		}
	}
}

func TestOnlyLoggedItemsWithinTheScopeAreCounted(t *testing.T) {
	hits := append(sampleHits[:3:3], sampleHits[0], sampleHits[0])
	hits[4].URL = "HTTP://A.test:80/tides.html"
	offline := hitlog.Count{URL: tides, Day: "2024-01-02", Offline: 3}
	online := hitlog.Count{URL: tides, Day: "2024-01-03", Online: 1}
	for scope, want := range map[cdfcore.LogScope][]hitlog.Count{
		cdfcore.ScopeAll:     {offline, online},
		cdfcore.ScopeOffline: {offline},
		cdfcore.ScopeOnline:  {online},
	} {
		channel := &cdfcore.Channel{LogTarget: &cdfcore.LogTarget{Scope: scope}}
		channel.Children = []*cdfcore.Node{{Kind: cdfcore.KindItem, URL: tides, Log: true}, {Kind: cdfcore.KindItem, URL: lights}}
		counts, ignored := hitlog.NewFilter(channel).Count(hits)
		if diff := cmp.Diff(want, counts); diff != "" {
			t.Errorf("%s: (-want +got)\n%s", scope, diff)
		}
		for _, count := range counts {
			ignored += count.Online + count.Offline
		}
		if ignored != len(hits) {
			t.Errorf("%s: counted and ignored hits come to %d, not %d", scope, ignored, len(hits))
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range layouts {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		log, err := hitlog.Read(data)
		if err != nil || len(log.Bytes()) > hitlog.MaxBytes {
			return
		}
		again, err := hitlog.Read(log.Bytes())
		if err != nil || again.Fingerprint() != log.Fingerprint() || len(again.Hits) != len(log.Hits) {
			t.Errorf("what was read does not survive writing: %v\n%q", err, log.Bytes())
		}
	})
}
