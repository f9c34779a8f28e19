// Package rows keeps versioned JSON values of any size in a partition's rows.
package rows

import (
	"encoding/json"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
)

const version = 1

type envelope struct {
	Version int `json:"version"`
	Value   any `json:"value"`
}

// Get decodes the value at key, and reports whether there is one. It refuses a value of a newer format.
func Get(storage platform.Rows, key string, into any) (found bool, err error) {
	data := blob.Take(storage.Get(key))
	if data == nil {
		return false, nil
	}
	for part := 1; len(data) == part*platform.MaxRowBytes; part++ {
		data = append(data[:len(data):len(data)], blob.Take(storage.Get(partKey(key, part)))...)
	}
	return true, snapshot.DecodeVersioned(data, version, &envelope{Value: into})
}

// Put replaces the value at key.
func Put(storage platform.Rows, key string, value any) error {
	data, err := json.Marshal(envelope{version, value})
	if err != nil {
		return err
	}
	deleteParts(storage, key)
	for part := 0; len(data) > 0; part++ {
		size := min(len(data), platform.MaxRowBytes)
		storage.Put(partKey(key, part), blob.Bytes(data[:size]))
		data = data[size:]
	}
	return nil
}

// Delete removes the value at key.
func Delete(storage platform.Rows, key string) {
	storage.Delete(key)
	deleteParts(storage, key)
}

// partKey names the further rows of a long value so that a listing of its own prefix leaves them out.
func partKey(key string, part int) string {
	if part == 0 {
		return key
	}
	return "+" + key + "+" + strconv.Itoa(part)
}

func deleteParts(storage platform.Rows, key string) {
	for _, part := range storage.Keys("+" + key + "+") {
		storage.Delete(part)
	}
}
