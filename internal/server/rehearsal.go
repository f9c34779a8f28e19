package server

import (
	"encoding/json"
	"errors"
	"net/http"
	"runtime"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/host"
)

const (
	rehearsalChannel = `<?XML VERSION="1.0" ENCODING="UTF-8"?>
<CHANNEL HREF="http://a.test/" LASTMOD="1998-01-01T00:00"><TITLE>A &amp; B</TITLE><ABSTRACT>C</ABSTRACT>
<LOGO HREF="a.gif" STYLE="ICON"/><SCHEDULE STARTDATE="1998-01-01"><INTERVALTIME DAY="1"/><LATESTTIME HOUR="5"/></SCHEDULE>
<ITEM HREF="HTTP://A.test/./é.html?é" LEVEL="1"><TITEL>D</TITEL><USAGE VALUE="Channel"/></ITEM></CHANNEL>`

	rehearsalPage = `<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="../a.css"><!-- a -->
<style>p { background: url("a.gif") }</style><script src="/a.js"></script><title>A</title>
<p style="color: red"><a href="b.html?c=1&amp;d=2#e">B</a><a href="mailto:b@a.test">B</a><img src="http://b.test/b.gif" srcset="c.gif 2x" alt="C">`
)

func init() {
	handle("HEAD /internal/rehearsal", route{who: objectsOnly, where: host.Startup, serve: rehearse})
}

// rehearse runs the front worker's usual work once, while the isolate starts. V8 compiles each wasm function at its
// first call, and Go builds many tables at their first use: start-up has a second for that, a request 10 ms.
func rehearse(c *call) error {
	c.host = rehearsalHost{c.host}
	c.id = "p" + strings.Repeat("a", 24)
	c.r.RequestURI = replay.Copy(c.id).EntryPath("http://a.test/d/a.html", "")
	c.host.Allow(costRead, clientKey("192.0.2.1"))
	_, _ = c.authenticate()
	c.sessionValue(0)

	// There is no index, so these two end in errors, once most of their code has run.
	_, _ = serveCopy(c), serveManifest(c)
	page := &snapshot.File{
		URL: "http://a.test/d/a.html", Status: http.StatusOK, ContentType: "text/html", FetchedAt: time.Unix(1e9, 0),
		Body: snapshot.Extent{Key: "page", Length: len(rehearsalPage)},
	}
	err := errors.Join(c.sendCopy(page), check(c))
	runtime.GC()
	return err
}

// rehearsalHost stands in for the I/O that start-up may not do.
type rehearsalHost struct{ host.Host }

func (h rehearsalHost) Now() time.Time { return time.Unix(1e9, 0) }

func (h rehearsalHost) RequestBody(int) (host.Blob, error) { return host.Bytes(rehearsalChannel), nil }

func (h rehearsalHost) Load(key string, _ time.Duration) (host.Blob, error) {
	switch {
	case key == "page":
		return h.Memory().Remember(key, 0, host.Bytes(rehearsalPage)), nil
	case strings.HasSuffix(key, snapshot.HeadKey("")):
		head, err := json.Marshal(snapshot.Head{Version: snapshot.Version, Current: &snapshot.Snapshot{Shards: []int{1}, ManifestParts: []int{2}}})
		return host.Bytes(head), err
	}
	return nil, nil
}
