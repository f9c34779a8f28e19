package crawl_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

var rewrite = flag.Bool("update", false, "write what happened into the scenarios")

const channelURL = "http://a.test/c.cdf"

// TestScenarios plays the files in testdata. Their sections take effect in order:
//
//	-- config --    JSON that is laid over the crawl.Config, with "hosts" for a visitor's channel
//	-- URL --       what the URL answers from now on; see parsePage. "*" is every other URL
//	-- update --    an update that is asked for, and what must come of it; also "update force"
//	-- wait --      the same for the next update that comes by itself
//	-- file URL --  what the snapshot must serve for the URL
//
// Each is played in large slices, and again in slices of two fetches that answer in random order,
// with the crawler rebuilt from its journal after each.
func TestScenarios(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatal("no scenarios", err)
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			play(t, archive, sim.NewWorld(t).Subscribe(channelURL), *rewrite)
			if *rewrite {
				if err := os.WriteFile(name, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			play(t, archive, unsteady(sim.NewWorld(t).Subscribe(channelURL), 1), false)
		})
	}
}

func unsteady(h *sim.Host, seed uint64) *sim.Host {
	random := rand.New(rand.NewPCG(seed, 0))
	h.Web.Latency = func() time.Duration { return time.Duration(1+random.IntN(100)) * time.Millisecond }
	h.Room = crawl.Room{Fetches: 2, Ops: 30}
	h.Fails = func(fault sim.Fault) bool { return fault == sim.Evicted }
	return h
}

func play(t *testing.T, archive *txtar.Archive, h *sim.Host, record bool) {
	for i, section := range archive.Files {
		var got string
		switch verb, argument, _ := strings.Cut(section.Name, " "); verb {
		case "config":
			configure(t, h, section.Data)
			continue
		case "update":
			puts := h.Puts
			manifest := h.Refresh(argument == "force")
			got = describeUpdate(h, manifest, h.Puts > puts)
		case "wait":
			puts := h.Puts
			h.NextUpdate()
			got = "at " + h.Web.Requests[0].At.Format("Mon 15:04\n")
			got += describeUpdate(h, nil, h.Puts > puts)
		case "file":
			got = describeFile(h, argument)
		case "*":
			page := parsePage(t, section.Data)
			h.Web.Intercept = func(fetch crawl.Fetch) (sim.Page, bool) {
				_, known := h.Web.Pages[fetch.URL]
				return page, !known
			}
			continue
		default:
			h.Web.Pages[section.Name] = parsePage(t, section.Data)
			continue
		}
		if record {
			archive.Files[i].Data = []byte(got)
		} else if diff := cmp.Diff(strings.Split(string(section.Data), "\n"), strings.Split(got, "\n")); diff != "" {
			t.Fatalf("section %d, %s, in slices of %d (-want +got):\n%s", i+1, section.Name, h.Room.Fetches, diff)
		}
	}
}

func configure(t *testing.T, h *sim.Host, text []byte) {
	config := struct {
		*crawl.Config
		Hosts string
	}{Config: &h.Config}
	if err := json.Unmarshal(text, &config); err != nil {
		t.Fatal(err)
	}
	if config.Hosts != "" {
		h.Config.Policy.Restricted, h.Config.Policy.Hosts = true, address.ParseHosts(config.Hosts)
	}
	h.Evict()
}

var failures = map[string]crawl.Failure{"network": crawl.Network, "timeout": crawl.Timeout, "blocked": crawl.Blocked}

// parsePage reads a body, which may follow "HTTP status" or "HTTP failure", headers and a blank
// line. "HTTP 200 bare" has no headers but those given. A body in backquotes has Go's escapes.
func parsePage(t *testing.T, text []byte) (page sim.Page) {
	if rest, ok := bytes.CutPrefix(text, []byte("HTTP ")); ok {
		head, body, _ := strings.Cut(string(rest)+"\n", "\n\n")
		status, header, _ := strings.Cut(head+"\n", "\n")
		status, page.Bare = strings.CutSuffix(status, " bare")
		page.Status, _ = strconv.Atoi(status)
		page.Failure, page.Header, text = failures[status], snapshot.Header(header), []byte(body)
	}
	page.Body = bytes.TrimSpace(text)
	if escaped, ok := strings.CutPrefix(string(page.Body), "`"); ok {
		body, err := strconv.Unquote(`"` + strings.ReplaceAll(strings.TrimSuffix(escaped, "`"), `"`, `\"`) + `"`)
		if page.Body = []byte(body); err != nil {
			t.Fatal(err)
		}
	}
	return page
}

// describeUpdate writes URLs on http://a.test from their path on.
func describeUpdate(h *sim.Host, manifest *snapshot.Manifest, wrote bool) string {
	var lines []string
	for _, request := range h.Web.TakeRequests() {
		line := fmt.Sprintf("GET %s %d", request.URL, request.Status)
		for _, name := range []string{"authorization", "cookie"} {
			if value := request.Header.Get(name); value != "" {
				line += fmt.Sprintf(" [%s]", value)
			}
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	if served := h.Served(); wrote {
		manifest = served
	} else {
		lines = append(lines, "nothing is written")
	}
	if manifest != nil {
		lines = append(lines, describeManifest(manifest)...)
	}
	lines = append(lines, describeStatus(h.Crawler().Status())...)
	return strings.ReplaceAll(strings.Join(lines, "\n")+"\n", "http://a.test/", "/")
}

func describeManifest(manifest *snapshot.Manifest) (lines []string) {
	for _, entry := range manifest.Entries {
		line := fmt.Sprintf("%s %s %s via %s", entry.State, entry.Role, entry.URL, entry.Via)
		if entry.Redirect != "" {
			line += " -> " + entry.Redirect
		}
		if entry.Reason != "" {
			line += fmt.Sprintf(" (%s)", entry.Reason)
		}
		lines = append(lines, line)
	}
	for _, url := range manifest.Removed {
		lines = append(lines, "removed "+url)
	}
	for _, skip := range manifest.Skipped {
		lines = append(lines, fmt.Sprintf("skip %s %s via %s", skip.Reason, skip.URL, skip.Via))
	}
	if !manifest.Complete {
		lines = append(lines, "incomplete")
	}
	return lines
}

func describeStatus(status crawl.Status) []string {
	next := "never"
	if status.NextUpdate != nil {
		next = status.NextUpdate.Format("Mon 15:04")
	}
	lines := []string{fmt.Sprintf("%s %q, next %s", status.State, status.Title, next)}
	if status.LastError != "" {
		lines = append(lines, "error: "+status.LastError)
	}
	if status.MovedTo != "" {
		lines = append(lines, "moved to "+status.MovedTo)
	}
	if status.NeedsLogin {
		lines = append(lines, "needs login")
	}
	return lines
}

func served(h *sim.Host, url string) (*snapshot.File, snapshot.Header, []byte) {
	h.Helper()
	store := h.KV.Settled()
	file, err := h.Crawler().Head().Current.Find(store, url)
	if err != nil || file == nil {
		h.Fatalf("looking up %s: %v, %v", url, file, err)
	}
	header, err := file.Header(store)
	if err != nil {
		h.Fatal(err)
	}
	body, err := file.Body.Load(store)
	if err != nil {
		h.Fatal(err)
	}
	return file, header, body
}

func describeFile(h *sim.Host, url string) string {
	file, header, body := served(h, url)
	if file.Skipped != "" {
		return fmt.Sprintf("skipped: %s\n", file.Skipped)
	}
	return fmt.Sprintf("%d %s\n%s%+q\n", file.Status, file.ContentType, header, body)
}
