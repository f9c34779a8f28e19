// Package storetest has stores to test with, and the contract that every store must keep.
package storetest

import (
	"bytes"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// Memory is a store that never fails and shows each write at once.
type Memory map[string][]byte

// Get returns the value.
func (m Memory) Get(key string) ([]byte, error) {
	value, ok := m[key]
	if !ok {
		return nil, snapshot.ErrMissing
	}
	return value, nil
}

// Put keeps a copy of the value.
func (m Memory) Put(key string, value []byte) error {
	m[key] = bytes.Clone(value)
	return nil
}

// Delete removes the key.
func (m Memory) Delete(key string) error {
	delete(m, key)
	return nil
}

// Size is the sum of the values' lengths.
func (m Memory) Size() int {
	total := 0
	for _, value := range m {
		total += len(value)
	}
	return total
}
