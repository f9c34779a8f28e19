package data

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// Values is a snapshot.Store with a file for each key. A file is never changed, only replaced, and a write has
// reached the disk when it returns.
type Values struct {
	dir string
	// root opens files so that Windows too lets them be replaced while they are read.
	root *os.Root
}

func openValues(dir string) (*Values, error) {
	// Made here, so that a backup by another user does not come to own it.
	if lock := filepath.Join(dir, valuesLock); !exists(lock) {
		if err := os.WriteFile(lock, nil, 0o600); err != nil {
			return nil, err
		}
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	for shard := range 256 {
		if err := root.MkdirAll(shardPath(byte(shard)), 0o700); err != nil {
			return nil, errors.Join(err, root.Close())
		}
	}
	return &Values{dir, root}, syncFolder(filepath.Join(dir, valuesName))
}

func shardPath(shard byte) string { return filepath.Join(valuesName, fmt.Sprintf("%02x", shard)) }

func valuePath(key string) string {
	return filepath.Join(shardPath(byte(crc32.ChecksumIEEE([]byte(key)))), url.QueryEscape(key))
}

// Open gives snapshot.ErrMissing for a key that is not there.
func (v *Values) Open(key string) (*os.File, error) {
	file, err := v.root.Open(valuePath(key))
	return file, asMissing(err)
}

// Get implements snapshot.Store.
func (v *Values) Get(key string) ([]byte, error) {
	value, err := v.root.ReadFile(valuePath(key))
	return value, asMissing(err)
}

func asMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return snapshot.ErrMissing
	}
	return err
}

// Put implements snapshot.Store.
func (v *Values) Put(key string, value []byte) error { return v.PutFrom(key, bytes.NewReader(value)) }

// PutFrom is Put for a value that need not be in memory.
func (v *Values) PutFrom(key string, value io.WriterTo) error {
	part := filepath.Join(scratchName, rand.Text())
	err := writeFile(filepath.Join(v.dir, part), value)
	if err == nil {
		err = v.change(func() error { return v.root.Rename(part, valuePath(key)) })
	}
	if err != nil {
		_ = v.root.Remove(part)
		return err
	}
	return syncFolder(filepath.Join(v.dir, filepath.Dir(valuePath(key))))
}

// Delete implements snapshot.Store.
func (v *Values) Delete(key string) error {
	err := v.change(func() error { return v.root.Remove(valuePath(key)) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// change waits for a backup that is noting which values there are.
func (v *Values) change(do func() error) error {
	lock := flock.New(filepath.Join(v.dir, valuesLock))
	if err := lock.RLock(); err != nil {
		return err
	}
	return errors.Join(do(), lock.Unlock())
}

func writeFile(path string, content io.WriterTo) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if _, err = content.WriteTo(file); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// syncFolder makes new names outlast a power cut. Windows has no call for it.
func syncFolder(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
