// Package warc writes a snapshot as a WARC 1.1 file, the format of web archives.
//
// It streams, a body at a time. The payload digests are those that the crawl took. The same snapshot always
// gives the same bytes.
package warc

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/digest/stored"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// MediaType is what an archive is served as.
const MediaType = "application/warc"

// Archive is a snapshot to write.
type Archive struct {
	// Send writes stored bytes to w. A host may replace it with one that does not load them.
	Send func(w io.Writer, body snapshot.Extent) error
	// EndRecord, if set, is called after each record. A .warc.gz starts a new gzip member there.
	EndRecord func() error

	snapshot *snapshot.Snapshot
	store    snapshot.Getter
	infoID   string
	files    []*snapshot.File
	ahead    map[*snapshot.File]snapshot.Header
}

// Open reads a snapshot's index. Bodies are asked for in the order of storage, so the store need
// keep only its last value.
func Open(snap *snapshot.Snapshot, store snapshot.Getter) (*Archive, error) {
	files, err := snap.Files(store)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(files, func(a, b *snapshot.File) int {
		return strings.Compare(cmp.Or(a.Body.Key, a.Headers.Key), cmp.Or(b.Body.Key, b.Headers.Key))
	})
	send := func(w io.Writer, extent snapshot.Extent) error { return stored.Copy(w, extent, store, extent.Length) }
	return &Archive{Send: send, store: store, snapshot: snap, files: files}, nil
}

// headersAhead is how many bytes of headers are read before their bodies.
const headersAhead = 8 << 20

// readAhead gets the next files' headers that lie apart from their bodies, as those of equal bodies do, a value at a time.
// Going to and fro between two values would cost a read for each file.
func (a *Archive) readAhead(files []*snapshot.File) (map[*snapshot.File]snapshot.Header, error) {
	var apart []*snapshot.File
	for size := 0; len(files) > 0 && size < headersAhead; files = files[1:] {
		if liesApart(files[0]) {
			apart, size = append(apart, files[0]), size+files[0].Headers.Length
		}
	}
	slices.SortStableFunc(apart, func(a, b *snapshot.File) int { return strings.Compare(a.Headers.Key, b.Headers.Key) })
	headers := make(map[*snapshot.File]snapshot.Header, len(apart))
	for _, file := range apart {
		header, err := file.Header(a.store)
		if err != nil {
			return nil, err
		}
		headers[file] = header
	}
	return headers, nil
}

func liesApart(file *snapshot.File) bool {
	return file.Body.Key != "" && file.Headers.Key != file.Body.Key
}

func (a *Archive) header(at int) (header snapshot.Header, err error) {
	file := a.files[at]
	if !liesApart(file) {
		return file.Header(a.store)
	}
	if _, ready := a.ahead[file]; !ready {
		a.ahead, err = a.readAhead(a.files[at:])
	}
	return a.ahead[file], err
}

// Write gives a warcinfo record, and then a record for each file.
func (a *Archive) Write(w io.Writer) error {
	info := block(nil).field("software", "Channelbar").field("format", "WARC File Format 1.1").
		field("isPartOf", digest.PublicURL(a.snapshot.URL)).field("description", a.snapshot.Title).field("robots", "obey")
	head := a.start(nil, "warcinfo", "", a.snapshot.CrawledAt).end("application/warc-fields", len(info))
	if err := a.record(w, append(head, info...), snapshot.Extent{}); err != nil {
		return err
	}
	a.infoID = a.recordID("")
	for at := range a.files {
		if err := a.writeFile(w, at); err != nil {
			return err
		}
	}
	return nil
}

// writeFile gives what the site sent, and then what a browser drew from that, if the copy has it.
func (a *Archive) writeFile(w io.Writer, at int) error {
	file := a.files[at]
	stored := snapshot.Response{ContentType: file.ContentType, SHA256: file.SHA256, Body: file.Body}
	// No server sent a page that was made from a feed, or one that is a route after "#" in another.
	if file.StandIn || strings.Contains(file.URL, "channelbar-route=") {
		return a.record(w, a.about(file, "resource", file.URL, stored).end(stored.ContentType, stored.Body.Length), stored.Body)
	}
	header, err := a.header(at)
	if err != nil {
		return err
	}
	sent := *cmp.Or(file.Response, &stored)
	response := block(nil).http(file, header, sent.Body.Length)
	head := a.about(file, "response", file.URL, sent).end("application/http; msgtype=response", len(response)+sent.Body.Length)
	if err := a.record(w, append(head, response...), sent.Body); err != nil || file.Response == nil {
		return err
	}
	head = a.about(file, "conversion", file.URL+"\ndrawn", stored).field("WARC-Refers-To", a.recordID(file.URL))
	return a.record(w, head.end(stored.ContentType, stored.Body.Length), stored.Body)
}

// about starts a record of a file. Its name sets it apart from the archive's other records.
func (a *Archive) about(file *snapshot.File, kind, name string, payload snapshot.Response) block {
	return a.start(make(block, 0, 1024), kind, name, file.FetchedAt).field("WARC-Warcinfo-ID", a.infoID).
		field("WARC-Target-URI", digest.PublicURL(file.URL)).
		field("WARC-Payload-Digest", "sha256:"+hex.EncodeToString(payload.SHA256[:]))
}

func (a *Archive) record(w io.Writer, head []byte, body snapshot.Extent) error {
	_, err := w.Write(head)
	if err == nil && body.Length > 0 {
		err = a.Send(w, body)
	}
	if err == nil {
		_, err = io.WriteString(w, "\r\n\r\n")
	}
	if err == nil && a.EndRecord != nil {
		err = a.EndRecord()
	}
	return err
}

func (a *Archive) start(b block, kind, url string, date time.Time) block {
	return append(b, "WARC/1.1\r\n"...).field("WARC-Type", kind).field("WARC-Record-ID", a.recordID(url)).
		field("WARC-Date", date.UTC().Format(time.RFC3339))
}

// recordID is a UUID of version 8, made from a hash.
func (a *Archive) recordID(url string) string {
	sum := sha256.Sum256([]byte(a.snapshot.URL + "\n" + a.snapshot.ID + "\n" + url))
	sum[6], sum[8] = sum[6]&0x0F|0x80, sum[8]&0x3F|0x80
	id := hex.EncodeToString(sum[:16])
	return "<urn:uuid:" + id[:8] + "-" + id[8:12] + "-" + id[12:16] + "-" + id[16:20] + "-" + id[20:] + ">"
}

// block is a run of header lines.
type block []byte

var lineBreaks = strings.NewReplacer("\r", " ", "\n", " ")

func (b block) field(name, value string) block {
	if value == "" {
		return b
	}
	b = append(append(b, name...), ": "...)
	return append(append(b, lineBreaks.Replace(value)...), "\r\n"...)
}

func (b block) end(contentType string, length int) block {
	return append(b.field("Content-Type", contentType).field("Content-Length", strconv.Itoa(length)), "\r\n"...)
}

// http is the head of a response that carries the decoded body.
func (b block) http(file *snapshot.File, header snapshot.Header, length int) block {
	b = strconv.AppendInt(append(b, "HTTP/1.1 "...), int64(file.Status), 10)
	b = append(append(append(b, ' '), reasons[file.Status]...), "\r\n"...)
	for name, value := range header.All() {
		if !leftOut(name) {
			b = b.field(name, value)
		}
	}
	return append(b.field("location", digest.PublicURL(file.Redirect)).field("content-length", strconv.Itoa(length)), "\r\n"...)
}

// leftOut are the headers that are secret, that describe the body before decoding, or that are written anew.
func leftOut(name string) bool {
	switch name {
	case "set-cookie", "set-cookie2", "authorization", "authentication-info", "proxy-authentication-info",
		"content-encoding", "transfer-encoding", "content-length", "content-md5", "digest", "content-digest", "location":
		return true
	}
	return false
}

var reasons = map[int]string{
	200: "OK", 201: "Created", 202: "Accepted", 203: "Non-Authoritative Information", 204: "No Content",
	301: "Moved Permanently", 302: "Found", 303: "See Other", 307: "Temporary Redirect", 308: "Permanent Redirect",
}
