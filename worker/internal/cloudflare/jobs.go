//go:build js && wasm

package cloudflare

import (
	"crypto/sha256"
	"errors"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/host"
)

type jobs struct{ *task }

func (j jobs) Download(id int, request host.Request) {
	j.call("startDownload", id, request.URL, string(request.Header), request.MaxBytes, request.Timeout)
}

func (j jobs) Get(id int, key string)    { j.call("startGet", id, key) }
func (j jobs) Delete(id int, key string) { j.call("startDelete", id, key) }

func (j jobs) Put(id int, key string, value host.Blob) {
	j.gather(value)
	j.call("startPut", id, key)
}

// Ended reads the outcome from one blob, because one copy costs less than a call for each field.
func (j jobs) Ended() (host.Outcome, bool) {
	description := j.bytesAt(j.call("endedJob"))
	if description == nil {
		return host.Outcome{}, false
	}
	first, header, _ := strings.Cut(string(description[sha256.Size:]), "\n")
	fields := strings.SplitN(first, " ", 4)
	number := func(index int) int {
		value, _ := strconv.Atoi(fields[index])
		return value
	}
	return host.Outcome{
		ID:     number(0),
		Status: number(1),
		Body:   j.blobAt(number(2)),
		Err:    failureOf(fields[3]),
		Header: snapshot.Header(header),
		SHA256: [sha256.Size]byte(description),
	}, true
}

func failureOf(text string) error {
	switch text {
	case "":
		return nil
	case "timeout":
		return host.ErrTimeout
	case "not-sent":
		return host.ErrNotSent
	case "too-large":
		return host.ErrTooLarge
	}
	return errors.New(text)
}
