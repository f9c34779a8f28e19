package native

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// partSuffix marks a file that is still being written. No key and no saved name ends in it.
const partSuffix = ".part"

// diskStore is a snapshot.Store with a file for each key.
type diskStore struct {
	dir string
	// durable makes each value reach the disk before it counts. That is slow, and worth it only
	// when a power cut could cost an earlier copy.
	durable bool
}

func (s diskStore) path(key string) string {
	return filepath.Join(s.dir, strings.ReplaceAll(key, "/", "_"))
}

func (s diskStore) Get(key string) ([]byte, error) {
	value, err := os.ReadFile(s.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, snapshot.ErrMissing
	}
	return value, err
}

func (s diskStore) Put(key string, value []byte) error {
	path := s.path(key)
	file, err := os.OpenFile(path+partSuffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := writeAndClose(file, value, s.durable); err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	return os.Rename(file.Name(), path)
}

func (s diskStore) Delete(key string) error { return ignoreAbsent(os.Remove(s.path(key))) }

// bodyReader reads bodies out of their packs, into one buffer.
type bodyReader struct {
	store  diskStore
	key    string
	pack   *os.File
	buffer []byte
}

// read gives bytes that last until the next call.
func (r *bodyReader) read(extent snapshot.Extent) (body []byte, err error) {
	if extent.Length == 0 {
		return nil, nil
	}
	if r.pack == nil || extent.Key != r.key {
		r.close()
		r.key = extent.Key
		r.pack, err = os.Open(r.store.path(extent.Key))
	}
	if err == nil {
		r.buffer = slices.Grow(r.buffer[:0], extent.Length)[:extent.Length]
		_, err = r.pack.ReadAt(r.buffer, int64(extent.Offset))
	}
	if err != nil {
		return nil, fmt.Errorf("its stored data is damaged, so crawl into a new folder: %w", err)
	}
	return r.buffer, nil
}

func (r *bodyReader) close() {
	if r.pack != nil {
		_ = r.pack.Close()
		r.pack = nil
	}
}

func writeAndClose(file *os.File, data []byte, durable bool) error {
	_, err := file.Write(data)
	if err == nil && durable {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func ignoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
