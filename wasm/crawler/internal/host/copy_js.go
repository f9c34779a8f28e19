package host

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/digest/stored"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/crawler/internal/device"
)

const defaultHeadlines = 10_000

// values reads snapshots, keeping what it has read for the length of one request.
type values struct {
	device.Store
	read map[string][]byte
}

func newValues() values { return values{read: map[string][]byte{}} }

func (v values) Get(key string) (value []byte, err error) {
	if value = v.read[key]; value == nil {
		value, err = v.Store.Get(key)
		v.read[key] = value
	}
	return value, err
}

// withSnapshot answers from the channel's newest snapshot.
func (c *call) withSnapshot(serve func(*snapshot.Snapshot, values) (Answer, error)) (Answer, error) {
	store := newValues()
	head, err := snapshot.ReadHead(store, c.id)
	if errors.Is(err, snapshot.ErrMissing) {
		err = c.whyNoCopy()
	}
	if err != nil {
		return Answer{}, err
	}
	answer, err := serve(head.Current, store)
	answer.Headers = append(answer.Headers, [2]string{api.SnapshotHeader, head.Current.ID})
	return answer, err
}

func (c *call) whyNoCopy() error {
	switch status, err := c.status(c.id); {
	case err != nil:
		return err
	case status.State == api.Failed:
		return api.Problemf(statusNotFound, "There is no copy of this channel, because its first crawl failed. %s", status.LastError)
	}
	return api.Problemf(statusUnavailable, "The first copy of this channel is still being made.")
}

func storedJSON(body []byte, err error) (Answer, error) {
	return Answer{statusOK, [][2]string{{"Content-Type", "application/json"}}, body}, err
}

func serveManifest(c *call) (Answer, error) {
	return c.withSnapshot(func(s *snapshot.Snapshot, store values) (Answer, error) { return storedJSON(s.ManifestJSON(store)) })
}

func serveModel(c *call) (Answer, error) {
	return c.withSnapshot(func(s *snapshot.Snapshot, store values) (Answer, error) {
		channel, err := s.Channel(store)
		if err != nil {
			return Answer{}, err
		}
		return jsonAnswer(statusOK, api.Model{Version: 1, Channel: channel})
	})
}

func serveDigest(c *call) (Answer, error) {
	c.id = c.query.Get("channel")
	return c.withSnapshot(func(s *snapshot.Snapshot, store values) (Answer, error) {
		channel, err := s.Channel(store)
		files, filesErr := s.Files(store)
		if err := errors.Join(err, filesErr); err != nil {
			return Answer{}, err
		}
		pages := stored.Open(files, store.body, func(_ *snapshot.File, url weburl.URL) string { return c.copyOf(c.id).Path(url) })
		provider := digest.Provider{ID: c.id, URL: s.URL, Title: s.Title, UpdatedAt: s.CrawledAt}
		limit, _ := strconv.Atoi(c.query.Get("limit"))
		var text bytes.Buffer
		err = digest.Gather(provider, channel, pages).Newest(cmp.Or(limit, defaultHeadlines)).WriteJSON(&text)
		return storedJSON(text.Bytes(), errors.Join(err, pages.Err()))
	})
}

func (v values) body(file *snapshot.File) ([]byte, error) { return file.Body.Load(v) }

func serveCopy(c *call) (Answer, error) {
	path := c.Path
	if path[0] != '/' {
		path = c.site.Path() + path
	}
	id, at, isEarlier := strings.Cut(c.id, "@")
	if c.id = id; !isEarlier {
		return c.withSnapshot(func(s *snapshot.Snapshot, store values) (Answer, error) {
			return c.copied(c.copyOf(id), s, store, path, mostMaxBytes)
		})
	}
	s, err := c.earlier(at)
	if err != nil {
		return Answer{}, err
	}
	return c.copied(c.copyOf(id).At(at), s, newValues(), path, mostMaxBytes)
}

// copied is the answer at a path of the copy. It has no status if the file is larger than maxBytes.
func (c *call) copied(served replay.Copy, s *snapshot.Snapshot, store values, path string, maxBytes int) (Answer, error) {
	origin := c.site.Origin()
	ownPage := func(status int, page []byte) Answer {
		return Answer{status, served.Headers(origin, &snapshot.File{ContentType: "text/html; charset=utf-8"}), page}
	}
	url, ok := served.URL(path)
	if !ok {
		channel, err := s.Channel(store)
		if err != nil {
			return Answer{}, err
		}
		return ownPage(statusOK, served.FrontPage(channel, s)), nil
	}
	file, err := replay.Find(s, store, url)
	if file == nil {
		return ownPage(statusNotFound, replay.NotStored(url, "")), err
	}
	switch location, moved := served.Location(file); {
	case moved:
		return Answer{Status: statusFound, Headers: [][2]string{{"Location", location}}}, nil
	case file.Skipped != "" || file.Redirect != "":
		return ownPage(statusNotFound, replay.NotStored(url, file.Skipped)), nil
	case file.Body.Length > maxBytes:
		return Answer{}, nil
	}
	answer := Answer{Status: statusOK, Headers: served.Headers(origin, file)}
	if answer.Body, err = store.body(file); err == nil && replay.Rewritten(file) {
		result := served.Rewrite(file, answer.Body)
		if answer.Body = result.Body; result.Refresh != "" {
			answer.Headers = append(answer.Headers, [2]string{"Refresh", result.Refresh})
		}
	}
	return answer, err
}

func serveBundle(c *call) (Answer, error) {
	var request api.BundleRequest
	if err := c.readJSON(&request); err != nil {
		return Answer{}, err
	}
	return c.withSnapshot(func(s *snapshot.Snapshot, store values) (Answer, error) {
		if s.ID != request.Snapshot {
			return Answer{}, api.Problemf(statusConflict, "That snapshot is not the channel's newest.")
		}
		var bundle bytes.Buffer
		for index, path := range request.Paths {
			answer, err := c.copied(c.copyOf(c.id), s, store, path, min(api.MaxBundledFile, api.MaxBundleBytes-bundle.Len()))
			if err == nil && answer.Status == statusOK {
				file := api.Bundled{Index: index, Headers: map[string]string{}, Body: answer.Body}
				for _, header := range answer.Headers {
					file.Headers[header[0]] = header[1]
				}
				err = file.Write(&bundle)
			}
			if err != nil {
				return Answer{}, err
			}
		}
		return Answer{statusOK, c.copyOf(c.id).SafetyHeaders(c.site.Origin()), bundle.Bytes()}, nil
	})
}
