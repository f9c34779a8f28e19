package crawl

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// The kinds of event in an update's log. "Same" is the last update's record or file, confirmed.
const (
	eventURLs = iota
	eventAnswer
	eventSameAnswer
	eventStandIn
	eventFile
	eventSameFile
	eventCookie
)

// eventLog is what an update has learnt since the last checkpoint.
type eventLog struct {
	table *table
	// earlier are stretches that come before events. A large file's body is one of its own, which spares a copy.
	earlier [][]byte
	events  wire.Writer
	// urls is how many of the table's URLs the journal has.
	urls int
}

func (l *eventLog) answer(n *node) {
	if n.answer != n.old {
		l.record(eventAnswer, n, n.answer)
		return
	}
	l.events.Int(eventSameAnswer)
	l.events.Int(int(n.id))
}

func (l *eventLog) standIn(n *node) { l.record(eventStandIn, n, n.standIn) }

func (l *eventLog) record(event int, n *node, r *record) {
	l.events.Int(event)
	l.events.Int(int(n.id))
	r.encode(&l.events, func(id urlID) urlID { return id })
}

func (l *eventLog) file(key fileKey, f *file, same bool) {
	if same {
		l.events.Int(eventSameFile)
		key.encode(&l.events)
		return
	}
	l.events.Int(eventFile)
	key.encode(&l.events)
	f.encode(&l.events, func(body []byte) {
		if len(body) < largeFile {
			l.events = append(l.events, body...)
		} else {
			l.earlier, l.events = append(l.earlier, l.events, body), nil
		}
	})
}

func (l *eventLog) cookie(now time.Time, url, line string) {
	l.events.Int(eventCookie)
	l.events.Time(now)
	l.events.Text(url)
	l.events.Text(line)
}

// take returns the events since the last checkpoint, after the URLs that they are the first to name.
func (l *eventLog) take() [][]byte {
	if len(l.events) == 0 {
		return nil
	}
	var w wire.Writer
	w.Int(eventURLs)
	encodeTexts(&w, l.table.texts[l.urls:])
	stretches := append(l.earlier, l.events)
	stretches[0] = append(w, stretches[0]...)
	l.earlier, l.events, l.urls = nil, nil, len(l.table.texts)
	return stretches
}

// isLong reports whether it is time for a checkpoint, though the host has not asked for one.
func (l *eventLog) isLong() bool { return len(l.earlier) > 0 || len(l.events) > 1<<20 }

// replay tells the parts again what earlier checkpoints logged.
func (l *eventLog) replay(data []byte, rec *recorder, f *files, jar *cookieJar) error {
	in := wire.NewReader(data)
	for in.More() {
		switch event := in.Int(); event {
		case eventURLs:
			l.table.decode(in)
		case eventAnswer, eventSameAnswer, eventStandIn:
			l.replayRecord(in, event, rec)
		case eventFile:
			f.keep(decodeFileKey(in), decodeFile(in))
		case eventSameFile:
			if key := decodeFileKey(in); f.previous[key] != nil {
				f.keep(key, f.previous[key])
			}
		case eventCookie:
			jar.set(in.Time(), in.Text(), in.Text())
		default:
			in.Fail()
		}
	}
	l.urls = len(l.table.texts)
	return in.Err()
}

func (l *eventLog) replayRecord(in *wire.Reader, event int, rec *recorder) {
	id := urlID(in.Int())
	if !l.table.has(id) {
		in.Fail()
		return
	}
	n := l.table.node(id)
	r := n.old
	if event != eventSameAnswer {
		r = recordDecoder{in: in, table: l.table}.record()
	}
	switch {
	case r == nil || !r.isIn(rec.writer):
		// A body that the host kept to itself is lost unless it reached the store.
	case event == eventStandIn:
		n.standIn = r
	default:
		n.revisited = n.answer != nil
		rec.arrive(n, r)
	}
}
