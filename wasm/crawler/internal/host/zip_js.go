package host

import (
	"archive/zip"
	"bytes"
	"errors"

	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// serveZip gives the copy as the folder that channelbar crawl would show.
func serveZip(c *call) (Answer, error) {
	return c.withSnapshot(func(s *snapshot.Snapshot, store values) (Answer, error) {
		channel, channelErr := s.Channel(store)
		manifest, manifestErr := s.Manifest(store)
		files, err := s.Files(store)
		if err := errors.Join(err, channelErr, manifestErr); err != nil {
			return Answer{}, err
		}
		layout := replay.NewLayout(files)
		layout.Load = store.body

		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		add := func(name string, method uint16, body []byte) error {
			w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: s.CrawledAt})
			if err == nil {
				_, err = w.Write(body)
			}
			return err
		}
		err = errors.Join(
			add(replay.FrontPageName, zip.Deflate, layout.FrontPage(channel, s)),
			add(replay.NotStoredName, zip.Deflate, replay.NotStoredPage(manifest.Skipped)),
		)
		for i := 0; i < len(files) && err == nil; i++ {
			method := zip.Store
			if replay.Rewritten(files[i]) {
				method = zip.Deflate
			}
			var body []byte
			if body, err = store.body(files[i]); err == nil {
				err = add(layout.Name(files[i]), method, layout.Render(nil, files[i], body))
			}
		}
		err = errors.Join(err, archive.Close())
		return Answer{statusOK, [][2]string{{"Content-Type", "application/zip"}}, packed.Bytes()}, err
	})
}
