package main

import (
	"errors"
	"net/http"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/native"
)

// serveAsInstance has the instance's own code answer from the folder, so that copies and history are shown alike.
func (s *shownFolder) serveAsInstance(w http.ResponseWriter, r *http.Request) {
	folder, err := native.OpenFolder(s.dir)
	if err != nil {
		sendJSON(w, nil, err)
		return
	}
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host = "http", r.Host
	r.Header.Set("Authorization", "Bearer "+s.token)
	p := folderPlatform{folder: folder, head: snapshot.HeadKey(s.id)}
	s.app.Serve(readingExchange{w}, r, &platform.Env{Context: r.Context(), Now: time.Now, Blobs: p, Cache: p, Partitions: p, Limiter: p})
}

// folderPlatform is as much of a platform as reading takes. It caches nothing, and has no rows.
type folderPlatform struct {
	platform.Partition
	folder *native.Folder
	// head is the key under which the instance looks for the folder's head.
	head string
}

func (p folderPlatform) Load(key string, _ time.Duration) (blob.Blob, error) {
	if key == p.head {
		key = snapshot.HeadKey(p.folder.ID)
	}
	return asBlob(p.folder.Get(key))
}

func (p folderPlatform) Range(key string, offset, length int) (blob.Blob, error) {
	if length == platform.ToEnd {
		value, err := p.folder.Get(key)
		return asBlob(value[min(offset, len(value)):], err)
	}
	return asBlob(p.folder.GetRange(key, offset, length))
}

func asBlob(value []byte, err error) (blob.Blob, error) {
	if errors.Is(err, snapshot.ErrMissing) {
		return nil, nil
	}
	return blob.Bytes(value), err
}

func (folderPlatform) Recall(string) blob.Blob                                       { return nil }
func (folderPlatform) Remember(_ string, _ time.Duration, value blob.Blob) blob.Blob { return value }
func (folderPlatform) Forget(string)                                                 {}
func (folderPlatform) Allow(platform.Limit, string) bool                             { return true }
func (folderPlatform) Kind() platform.Kind                                           { return platform.Compute }
func (p folderPlatform) Enter(platform.Name) platform.Partition                      { return p }

func (folderPlatform) Ask(platform.Name, string, []byte) ([]byte, error) {
	return nil, errors.New("a folder has no partitions")
}

type readingExchange struct{ http.ResponseWriter }

func (readingExchange) RequestBody(int) (blob.Blob, error) { return blob.Bytes(nil), nil }

func (x readingExchange) WriteBlob(value blob.Blob) error {
	_, err := x.Write(value.Bytes())
	return err
}
