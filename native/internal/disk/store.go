// Package disk keeps a store's values in files.
package disk

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// PartSuffix marks a file that is still being written. No key ends in it.
const PartSuffix = ".part"

// Store is a snapshot.Store with a file for each key, in a folder that must exist. It is safe for
// concurrent use, as long as one key is not put twice at once.
type Store struct {
	Dir string
	// Durable makes each value reach the disk before it counts. That is slow, and worth it only
	// when a power cut could cost an earlier copy.
	Durable bool
}

// Within is the store in a folder of this one.
func (s Store) Within(name string) Store {
	s.Dir = filepath.Join(s.Dir, name)
	return s
}

// Path is the key's file.
func (s Store) Path(key string) string {
	return filepath.Join(s.Dir, strings.ReplaceAll(key, "/", "_"))
}

// Get implements snapshot.Getter.
func (s Store) Get(key string) ([]byte, error) {
	value, err := os.ReadFile(s.Path(key))
	return value, missing(err)
}

// GetRange reads a part of a value.
func (s Store) GetRange(key string, offset, length int) ([]byte, error) {
	file, err := os.Open(s.Path(key))
	if err != nil {
		return nil, missing(err)
	}
	defer file.Close()
	part := make([]byte, length)
	if _, err = file.ReadAt(part, int64(offset)); errors.Is(err, io.EOF) {
		err = &fs.PathError{Op: "read", Path: file.Name(), Err: io.ErrUnexpectedEOF}
	}
	return part, err
}

// Put implements snapshot.Store.
func (s Store) Put(key string, value []byte) error { return s.PutFrom(key, bytes.NewReader(value)) }

// PutFrom is Put for a value that need not fit in memory.
func (s Store) PutFrom(key string, value io.WriterTo) error {
	path := s.Path(key)
	file, err := os.OpenFile(path+PartSuffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := WriteAndClose(file, value, s.Durable); err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	return os.Rename(file.Name(), path)
}

// Delete implements snapshot.Store.
func (s Store) Delete(key string) error { return IgnoreAbsent(os.Remove(s.Path(key))) }

// WriteAndClose fills a new file.
func WriteAndClose(file *os.File, content io.WriterTo, durable bool) error {
	_, err := content.WriteTo(file)
	if err == nil && durable {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// IgnoreAbsent drops the error of removing what is not there.
func IgnoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func missing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return snapshot.ErrMissing
	}
	return err
}
