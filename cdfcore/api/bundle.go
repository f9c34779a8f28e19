package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// The limits of a bundle. A file past MaxBundledFile, or past MaxBundleBytes in all, is left out.
const (
	MaxBundlePaths = 100
	MaxBundledFile = 256 << 10
	MaxBundleBytes = 2 << 20
)

// BundleType is a bundle's Content-Type. Cloudflare compresses text/plain, and not application/octet-stream.
const BundleType = "text/plain; charset=x-user-defined"

// BundleRequest is the body of POST /api/channels/{id}/bundle, which answers many copied files at once.
type BundleRequest struct {
	Snapshot string `json:"snapshot"`
	// Paths are those of manifest entries, under /copy/.
	Paths []string `json:"paths"`
}

// Bundled is one file of a bundle: a line of JSON, and then the body.
type Bundled struct {
	// Index is the file's place among the paths asked for.
	Index int `json:"index"`
	// Headers are the file's own. Those that every copied file has are on the bundle.
	Headers map[string]string `json:"headers"`
	Body    []byte            `json:"-"`
}

type bundledHead struct {
	Bundled
	Length int `json:"length"`
}

// Write adds the file to a bundle.
func (b Bundled) Write(w io.Writer) error {
	if err := json.NewEncoder(w).Encode(bundledHead{b, len(b.Body)}); err != nil {
		return err
	}
	_, err := w.Write(b.Body)
	return err
}

// ReadBundle reads the answer to a request for that many paths. The bodies are parts of data.
func ReadBundle(data []byte, paths int) (files []Bundled, err error) {
	for len(data) > 0 {
		var head bundledHead
		line, rest, _ := bytes.Cut(data, []byte("\n"))
		if json.Unmarshal(line, &head) != nil || head.Length < 0 || head.Length > len(rest) || head.Index < 0 || head.Index >= paths {
			return nil, errors.New("the instance's bundle of files is damaged or cut short")
		}
		head.Body, data = rest[:head.Length], rest[head.Length:]
		files = append(files, head.Bundled)
	}
	return files, nil
}
