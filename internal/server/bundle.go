package server

import (
	"net/http"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
)

// serveBundle spares a reader's sync one request for each file, which would be most of its cost.
func serveBundle(c *call) error {
	var request api.BundleRequest
	if err := c.readJSON(&request); err != nil {
		return err
	}
	if len(request.Paths) > api.MaxBundlePaths {
		return api.Problemf(http.StatusRequestEntityTooLarge, "A bundle holds at most %d files.", api.MaxBundlePaths)
	}
	c.setHeaders(replay.Copy(c.id).SafetyHeaders(c.origin()))
	c.w.Header().Set("Content-Type", api.BundleType)
	return c.withSnapshot(c.id, func(s *snapshot.Snapshot) error {
		if s.ID != request.Snapshot {
			return problem(http.StatusConflict, "That snapshot is not the channel's newest.")
		}
		room := api.MaxBundleBytes
		for index, path := range request.Paths {
			file, err := c.bundled(s, path, min(room, api.MaxBundledFile))
			if err == nil && file != nil {
				file.Index, room = index, room-len(file.Body)
				err = file.Write(c.w)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// bundled is nil for anything but a stored file of at most that size. The client asks for the rest one by one.
func (c *call) bundled(s *snapshot.Snapshot, path string, maxBytes int) (*api.Bundled, error) {
	url, ok := replay.Copy(c.id).URL(path)
	if !ok {
		return nil, nil
	}
	file, err := replay.Find(s, snapshot.GetterFunc(c.shard), url)
	if file == nil || file.Skipped != "" || file.Redirect != "" || replay.Download(file) ||
		file.Body.Length > min(maxBytes, c.settings.Limits.MaxScan) {
		return nil, err
	}
	var body blob.Blob
	if replay.Rewritten(file) {
		body, err = c.rewritten(replay.Copy(c.id), file, replay.Version(file))
	} else {
		body, err = c.extent(file.Body)
	}
	headers := map[string]string{}
	for _, header := range replay.Copy(c.id).Headers(c.origin(), file) {
		if header[0] == "Content-Type" || header[1] != c.w.Header().Get(header[0]) {
			headers[header[0]] = header[1]
		}
	}
	if refresh := c.w.Header().Get("Refresh"); refresh != "" {
		headers["Refresh"] = refresh
		c.w.Header().Del("Refresh")
	}
	return &api.Bundled{Headers: headers, Body: blob.Take(body)}, err
}
