//go:build js && wasm

package cloudflare

import (
	"bytes"
	"net/http"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
)

// bindings is the platform's Limiter, Mailer and Site.
type bindings struct{ *task }

// Allow lets a request through when the limiter itself fails.
func (b bindings) Allow(limit platform.Limit, client string) bool {
	allowed, err := allow(b.id, string(limit), client).await(b.task)
	return err != nil || allowed != 0
}

func (b bindings) SendMail(from, to string, message []byte) error {
	b.gather(blob.Bytes(message))
	return sendMail(b.id, from, to).await(b.task)
}

func (b bindings) Page(path string) (http.Header, []byte, error) {
	asset, err := loadAsset(b.id, path).await(b.task)
	if asset == nil {
		return nil, nil, err
	}
	lines, body, _ := bytes.Cut(blob.Take(asset), []byte("\n\n"))
	return headerOf(append(lines, '\n')), body, nil
}

// headerOf keeps each header whole, where syumai/workers would split it at its commas.
func headerOf(lines []byte) http.Header {
	header := make(http.Header, 16)
	for name, value := range snapshot.Header(lines).All() {
		header.Set(name, value)
	}
	return header
}

func (b bindings) memoryUsage() (usage platform.MemoryUsage) {
	memoryUsage(b.id).decode(b.task, &usage)
	return usage
}
