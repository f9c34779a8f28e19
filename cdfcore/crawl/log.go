package crawl

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// The kinds of event in an update's log. "Same" is the archive's record or file, confirmed.
const (
	eventURLs = iota
	eventRecord
	eventSameRecord
	eventFile
	eventSameFile
	eventCookie
)

func (u *update) logRecord(n *node) {
	if n.record == n.old {
		u.log.Int(eventSameRecord)
		u.log.Int(int(n.id))
		return
	}
	u.log.Int(eventRecord)
	u.log.Int(int(n.id))
	n.record.encode(&u.log, func(id urlID) urlID { return id })
}

func (u *update) logFile(key fileKey, f *file) {
	if f == u.archive.files[key] {
		u.log.Int(eventSameFile)
		key.encode(&u.log)
		return
	}
	u.log.Int(eventFile)
	key.encode(&u.log)
	f.encode(&u.log)
}

func (u *update) logCookie(now time.Time, url, header string) {
	u.log.Int(eventCookie)
	u.log.Time(now)
	u.log.Text(url)
	u.log.Text(header)
}

// takeLog returns the events since the last checkpoint, after the URLs that they are the first to name.
func (u *update) takeLog() []byte {
	if len(u.log) == 0 {
		return nil
	}
	var w wire.Writer
	w.Int(eventURLs)
	encodeTexts(&w, u.urls.texts[u.loggedURLs:])
	w = append(w, u.log...)
	u.log, u.loggedURLs = nil, len(u.urls.texts)
	return w
}

func (u *update) replayLog() error {
	data, err := u.journal.read(u.run.Log)
	if err != nil {
		return err
	}
	in := wire.NewReader(data)
	for in.More() {
		u.replayEvent(in)
	}
	u.loggedURLs = len(u.urls.texts)
	return in.Err()
}

func (u *update) replayEvent(in *wire.Reader) {
	switch event := in.Int(); event {
	case eventURLs:
		u.urls.decode(in)
	case eventRecord, eventSameRecord:
		id := urlID(in.Int())
		if !u.urls.has(id) {
			in.Fail()
			return
		}
		n := u.node(id)
		r := n.old
		if event == eventRecord {
			r = u.decodeRecord(in)
		}
		// A body that the host held is lost unless it reached the store.
		if r != nil && u.writer.Has(r.Body) && u.writer.Has(r.Headers) {
			n.revisited = n.record != nil
			u.arrive(n, r)
		}
	case eventFile, eventSameFile:
		key := decodeFileKey(in)
		f := u.archive.files[key]
		if event == eventFile {
			f = decodeFile(in)
		}
		if f != nil {
			u.files.keep(key, f)
		}
	case eventCookie:
		now, url, header := in.Time(), in.Text(), in.Text()
		if from, err := weburl.Parse(url); err == nil {
			u.jar.Set(now, from, header)
		}
	default:
		in.Fail()
	}
}
