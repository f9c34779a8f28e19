// Package warc writes a snapshot as a WARC 1.1 file, the format of web archives.
//
// It holds no body in memory: it writes what goes before and after one, and the caller sends the
// body in between. The payload digests are those that the crawl took. The same snapshot always
// gives the same bytes.
package warc

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// MediaType is what an archive is served as.
const MediaType = "application/warc"

// Archive is a snapshot to write.
type Archive struct {
	Snapshot *snapshot.Snapshot
	// Files are the snapshot's, in the order of storage.
	Files []*snapshot.File
	// StandIns are the URLs whose bodies were made from a feed, and so were never a response.
	StandIns map[string]bool
	// Header loads a file's response headers.
	Header func(*snapshot.File) (snapshot.Header, error)
	// SendBody writes a file's body to the writer that Write was given.
	SendBody func(*snapshot.File) error
	// EndRecord, if set, is called after each record. A .warc.gz starts a new gzip member there.
	EndRecord func() error
}

// Write gives a warcinfo record, and then a record for each file.
func (a Archive) Write(w io.Writer) error {
	info := block(nil).field("software", "Channelbar").field("format", "WARC File Format 1.1").
		field("isPartOf", digest.PublicURL(a.Snapshot.URL)).field("description", a.Snapshot.Title).field("robots", "obey")
	head := a.start(nil, "warcinfo", "", a.Snapshot.CrawledAt).end("application/warc-fields", len(info))
	if err := a.record(w, append(head, info...), nil); err != nil {
		return err
	}
	infoID := a.recordID("")
	var response block
	for _, file := range a.Files {
		kind, contentType := "resource", file.ContentType
		if response = response[:0]; !a.StandIns[file.URL] {
			header, err := a.Header(file)
			if err != nil {
				return err
			}
			kind, contentType, response = "response", "application/http; msgtype=response", response.http(file, header)
		}
		head = a.start(head[:0], kind, file.URL, file.FetchedAt).field("WARC-Warcinfo-ID", infoID).
			field("WARC-Target-URI", digest.PublicURL(file.URL)).
			field("WARC-Payload-Digest", "sha256:"+hex.EncodeToString(file.SHA256[:])).
			end(contentType, len(response)+file.Body.Length)
		head = append(head, response...)
		if err := a.record(w, head, file); err != nil {
			return err
		}
	}
	return nil
}

func (a Archive) record(w io.Writer, head []byte, file *snapshot.File) error {
	_, err := w.Write(head)
	if err == nil && file != nil && file.Body.Length > 0 {
		err = a.SendBody(file)
	}
	if err == nil {
		_, err = io.WriteString(w, "\r\n\r\n")
	}
	if err == nil && a.EndRecord != nil {
		err = a.EndRecord()
	}
	return err
}

func (a Archive) start(b block, kind, url string, date time.Time) block {
	return append(b, "WARC/1.1\r\n"...).field("WARC-Type", kind).field("WARC-Record-ID", a.recordID(url)).
		field("WARC-Date", date.UTC().Format(time.RFC3339))
}

// recordID is a UUID of version 8, made from a hash.
func (a Archive) recordID(url string) string {
	sum := sha256.Sum256([]byte(a.Snapshot.URL + "\n" + a.Snapshot.ID + "\n" + url))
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
func (b block) http(file *snapshot.File, header snapshot.Header) block {
	b = strconv.AppendInt(append(b, "HTTP/1.1 "...), int64(file.Status), 10)
	b = append(append(append(b, ' '), reasons[file.Status]...), "\r\n"...)
	for name, value := range header.All() {
		if !leftOut(name) {
			b = b.field(name, value)
		}
	}
	return append(b.field("location", digest.PublicURL(file.Redirect)).field("content-length", strconv.Itoa(file.Body.Length)), "\r\n"...)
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
