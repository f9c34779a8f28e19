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
	data := GetBytes(storage, key)
	if data == nil {
		return false, nil
	}
	return true, snapshot.DecodeVersioned(data, version, &envelope{Value: into})
}

// GetBytes gives the value at key as it is, or nil.
func GetBytes(storage platform.Rows, key string) []byte {
	data := blob.Take(storage.Get(key))
	for part := 1; len(data) == part*platform.MaxRowBytes; part++ {
		data = append(data[:len(data):len(data)], blob.Take(storage.Get(partKey(key, part)))...)
	}
	return data
}

// Put replaces the value at key.
func Put(storage platform.Rows, key string, value any) error {
	data, err := json.Marshal(envelope{version, value})
	if err == nil {
		PutBytes(storage, key, data)
	}
	return err
}

// PutBytes is Put for a value that has a format of its own.
func PutBytes(storage platform.Rows, key string, data []byte) {
	deleteParts(storage, key)
	for part := 0; len(data) > 0; part++ {
		size := min(len(data), platform.MaxRowBytes)
		storage.Put(partKey(key, part), blob.Bytes(data[:size]))
		data = data[size:]
	}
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
