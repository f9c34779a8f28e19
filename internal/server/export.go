package server

import (
	"cmp"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/digest/stored"
	"github.com/channelbar/channelbar/cdfcore/export"
	"github.com/channelbar/channelbar/cdfcore/export/opml"
	"github.com/channelbar/channelbar/cdfcore/export/warc"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
)

func (c *call) exportURL(id string, format export.Format) string {
	return c.origin() + "/api/channels/" + id + "/export/" + format.Name
}

// startExport sets the headers of a file made from a channel. Some are HTML or XML, and share the site's origin.
func (c *call) startExport(mediaType, disposition, name string) {
	header := c.w.Header()
	header.Set("Content-Type", mediaType)
	header.Set("Content-Disposition", disposition+`; filename="`+name+`"`)
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	header.Set("Referrer-Policy", "no-referrer")
}

func serveExport(c *call) error {
	format, err := export.Named(c.r.PathValue("format"))
	if err != nil {
		return problem(http.StatusNotFound, err.Error())
	}
	return c.withSnapshot(c.id, func(s *snapshot.Snapshot) error {
		if c.notModified(s.Tag()) {
			return nil
		}
		c.startExport(format.MediaType, "inline", downloadName(s.Title, format))
		return c.sendKept("export "+s.Tag()+" "+c.exportURL(c.id, format), func(answer *keptAnswer) error {
			return c.withPages(s, c.origin(), func(channel *cdfcore.Channel, pages *stored.Pages) error {
				answer.fault = pages.Err
				return format.Stream(answer, export.Source{
					Channel: channel, URL: s.URL, Updated: s.CrawledAt, Pages: pages,
					Address: func(format export.Format) string { return c.exportURL(c.id, format) },
				})
			})
		})
	})
}

// sendKept answers what write gives, from the cache if it is there. The key must name all that the answer depends on.
func (c *call) sendKept(key string, write func(*keptAnswer) error) error {
	if file := c.env.Cache.Recall(key); file != nil {
		return c.send(file)
	}
	answer := &keptAnswer{call: c}
	err := write(answer)
	if c.w.begun {
		return err
	}
	if err != nil {
		c.w.Header().Del("Content-Disposition") // A refusal is no download.
		return err
	}
	return c.send(c.env.Cache.Remember(key, keepValue, blob.Bytes(answer.held)))
}

// downloadName is the channel's title. Netcaster's two files find each other by their names.
func downloadName(title string, format export.Format) string {
	if len(format.Set()) > 1 {
		return format.File
	}
	return fileName(title, format.File)
}

// fileName is a title in the letters that every system takes in a file's name, with the extension of the usual name.
func fileName(title, usual string) string {
	const longest = 60
	name := strings.Join(strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
	if name == "" {
		return usual
	}
	return name[:min(len(name), longest)] + path.Ext(usual)
}

// keepBytes is the largest export or digest that is cached.
const keepBytes = 2 << 20

// keptAnswer holds an answer back while it is small enough for the cache, and streams a larger one.
type keptAnswer struct {
	call *call
	held []byte
	// fault, if set, is why the answer must not begin.
	fault func() error
}

func (a *keptAnswer) Write(data []byte) (int, error) {
	if a.fault != nil && a.fault() != nil {
		return 0, a.fault()
	}
	if !a.call.w.begun && len(a.held)+len(data) <= keepBytes {
		a.held = append(a.held, data...)
		return len(data), nil
	}
	if held := a.held; held != nil {
		a.held = nil
		if _, err := a.call.w.Write(held); err != nil {
			return 0, err
		}
	}
	return a.call.w.Write(data)
}

// textsRow is where a channel's partition keeps what it has read from pages, so that it parses each body once.
const textsRow = "page-texts"

// withPages calls use with the snapshot's channel and pages, whose copies are under the given origin.
func (c *call) withPages(s *snapshot.Snapshot, origin string, use func(*cdfcore.Channel, *stored.Pages) error) error {
	channel, err := s.Channel(c)
	if err != nil {
		return err
	}
	files, err := s.Files(uncached{c})
	if err != nil {
		return err
	}
	pages := stored.Open(files, stored.Start(c), func(_ *snapshot.File, url weburl.URL) string { return origin + replay.Copy(c.id).Path(url) })
	pages.Recall(blob.Take(c.env.Partition.Get(textsRow)))
	if err := cmp.Or(use(channel, pages), pages.Err()); err != nil {
		return err
	}
	// The channel may have been deleted while its packs were loading.
	if _, err = c.subscription(); err == nil && pages.Learned() {
		c.env.Partition.Put(textsRow, blob.Bytes(pages.Remember()))
	}
	return err
}

// uncached reads values that are needed once and may be large, and would stay beside all that is made of them.
type uncached struct{ *call }

func (u uncached) Get(key string) ([]byte, error) {
	value, err := present(u.env.Blobs.Load(key, 0))
	return blob.Take(value), err
}

// largeBody is the size from which a body is sent without entering wasm, whose memory never shrinks.
const largeBody = 1 << 20

func serveArchive(c *call) error {
	return c.withSnapshot(c.id, func(s *snapshot.Snapshot) error {
		if c.notModified(s.Tag()) {
			return nil
		}
		packs := &packReader{blobs: c.env.Blobs}
		archive, err := warc.Open(s, packs)
		if err != nil {
			return err
		}
		sendSmall := archive.Send
		archive.Send = func(w io.Writer, extent snapshot.Extent) error {
			if extent.Length < largeBody || extent.Packed != 0 {
				return sendSmall(w, extent)
			}
			body, err := c.extent(extent)
			if err != nil {
				return err
			}
			defer body.Release()
			return c.send(body)
		}
		c.startExport(warc.MediaType, "attachment", fileName(s.Title, c.id+".warc"))
		if c.r.Method == http.MethodHead {
			return nil
		}
		return archive.Write(c.w)
	})
}

// packReader reads a snapshot from end to end in the memory of one value. It leaves the cache to the readers of pages.
type packReader struct {
	blobs platform.Blobs
	key   string
	value []byte
}

// Get gives bytes that last until the next call.
func (p *packReader) Get(key string) ([]byte, error) {
	if key == p.key {
		return p.value, nil
	}
	value, err := p.blobs.Load(key, 0)
	if err != nil {
		return nil, err
	}
	if value == nil {
		return nil, snapshot.ErrMissing
	}
	defer value.Release()
	p.key, p.value = key, value.AppendTo(p.value[:0])
	return p.value, nil
}

// serveSubscriptionList lets a feed reader follow every channel that the caller may see.
func serveSubscriptionList(c *call) error {
	list, err := c.channels()
	if err != nil {
		return err
	}
	subscriptions := make([]api.Subscription, len(list.Channels))
	for i, status := range list.Channels {
		subscriptions[i] = api.Subscription{Title: status.Title, URL: c.exportURL(status.ID, export.Atom)}
	}
	c.startExport(opml.MediaType, "attachment", "channels.opml")
	_, err = c.w.Write(opml.WriteList("Channels at "+c.r.Host, subscriptions))
	return err
}

func exportPosted(c *call) error {
	query := c.r.URL.Query()
	if !query.Has("to") {
		return problem(http.StatusBadRequest, "Name a format with ?to=, such as ?to=atom.")
	}
	format, err := export.Named(query.Get("to"))
	if err != nil {
		return problem(http.StatusBadRequest, err.Error())
	}
	body, err := c.readBody(c.settings.Limits.MaxSource)
	if err != nil {
		return err
	}
	address := strings.TrimSpace(query.Get("url"))
	channel, err := cdfcore.Parse(body, cdfcore.Options{
		URL: address, Charset: links.Charset(c.r.Header.Get("Content-Type")), Encoding: query.Get("encoding"), Shared: true,
	})
	if err != nil {
		return unconvertible(err)
	}
	c.startExport(format.MediaType, "attachment", format.File)
	return format.Stream(c.w, export.Source{Channel: channel, URL: address, Updated: c.env.Now()})
}
