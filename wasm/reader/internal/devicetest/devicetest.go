// Package devicetest stands in for a browser's storage and caches in native tests.
package devicetest

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/channelbar/channelbar/wasm/reader/internal/offline"
)

// Storage is a records.Storage in memory.
type Storage map[string][]byte

// Get implements records.Storage.
func (s Storage) Get(key string) ([]byte, error) { return s[key], nil }

// List implements records.Storage.
func (s Storage) List(prefix string) (values [][]byte, err error) {
	for key, value := range s {
		if strings.HasPrefix(key, prefix) {
			values = append(values, value)
		}
	}
	return values, nil
}

// Change implements records.Storage.
func (s Storage) Change(key string, change func([]byte) ([]byte, error)) error {
	value, err := change(s[key])
	switch {
	case err != nil:
	case value == nil:
		delete(s, key)
	default:
		s[key] = value
	}
	return err
}

// Device is an offline.Device in memory.
type Device struct {
	// Serve answers a download.
	Serve func(path, snapshot string) (body string, err error)
	// Fault, if set, is asked before each change to a cache, and may fail it.
	Fault  func(operation string) error
	Caches map[string]*Cache
}

// Open implements offline.Device.
func (d *Device) Open(id string) (offline.Cache, error) {
	if d.Caches == nil {
		d.Caches = map[string]*Cache{}
	}
	if d.Caches[id] == nil {
		d.Caches[id] = &Cache{device: d, Values: map[string]Value{}}
	}
	return d.Caches[id], nil
}

// IDs implements offline.Device.
func (d *Device) IDs() ([]string, error) { return slices.Collect(maps.Keys(d.Caches)), nil }

// Drop implements offline.Device.
func (d *Device) Drop(id string) error {
	delete(d.Caches, id)
	return nil
}

// Value is a stored answer or record.
type Value struct{ Label, Body string }

// Cache is an offline.Cache in memory. It calls its device's functions one at a time.
type Cache struct {
	Values map[string]Value

	device *Device
	mutex  sync.Mutex
}

func (c *Cache) get(key string) (Value, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	value, ok := c.Values[key]
	return value, ok
}

func (c *Cache) change(operation string, do func() error) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.device.Fault != nil {
		if err := c.device.Fault(operation); err != nil {
			return err
		}
	}
	return do()
}

// Read implements offline.Cache.
func (c *Cache) Read(key string) ([]byte, error) {
	if value, ok := c.get(key); ok {
		return []byte(value.Body), nil
	}
	return nil, nil
}

// Label implements offline.Cache.
func (c *Cache) Label(key string) (string, error) {
	value, _ := c.get(key)
	return value.Label, nil
}

// Has implements offline.Cache.
func (c *Cache) Has(key string) bool {
	_, ok := c.get(key)
	return ok
}

// Write implements offline.Cache.
func (c *Cache) Write(key, label string, data []byte) error {
	return c.change("write", func() error {
		c.Values[key] = Value{label, string(data)}
		return nil
	})
}

// Put implements offline.Cache.
func (c *Cache) Put(key string, data []byte) error { return c.Write(key, "", data) }

// Text implements offline.Cache. Every file is HTML.
func (c *Cache) Text(key string) (body []byte, contentType string, err error) {
	body, err = c.Read(key)
	return body, "text/html", err
}

// Download implements offline.Cache.
func (c *Cache) Download(files []offline.File, snapshot string) error {
	for _, file := range files {
		err := c.change("download", func() error {
			body, err := c.device.Serve(file.Path, snapshot)
			if err == nil {
				c.Values[file.Key] = Value{snapshot, body}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Delete implements offline.Cache.
func (c *Cache) Delete(key string) error {
	return c.change("delete", func() error {
		delete(c.Values, key)
		return nil
	})
}
