package crawl

import (
	"encoding/binary"
	"time"
	"unique"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/core/pagetext"
)

// encode writes the record with its links' URLs renumbered. What the second format added comes last.
func (r *record) encode(w *wire.Writer, renumber func(urlID) urlID) {
	w.Text(string(r.reason))
	w.Int(r.status)
	w.Int(r.Status)
	if !r.stored() {
		return
	}
	for _, text := range [...]string{r.Redirect, r.ContentType, r.Refresh, r.etag, r.lastModified} {
		w.Text(text)
	}
	w.Bytes(r.SHA256[:])
	for _, t := range [...]time.Time{r.FetchedAt, r.ChangedAt, time.Unix(r.freshUntil, 0)} {
		w.Time(t)
	}
	encodeRef(w, r.Body)
	encodeRef(w, r.Headers)
	w.Bool(r.standIn)
	w.Bool(r.unscanned)
	for _, n := range [...]int{r.untracked.offSite, r.untracked.deeper, r.untracked.overflow, len(r.links)} {
		w.Int(n)
	}
	for _, l := range r.links {
		w.Int(int(newLink(renumber(l.url()), l.kind())))
	}
	w.Bool(r.challenge)
	if w.Bool(r.text != nil); r.text != nil {
		w.Text(r.text.title)
		encodeHash(w, r.text.fingerprint)
		w.Bytes(r.text.signature.Append(make([]byte, 0, pagetext.SignatureSize)))
		w.Text(string(r.text.trouble))
		w.Bool(r.text.empty)
		w.Bool(r.text.scripted)
	}
	if w.Bool(r.Response != nil); r.Response != nil {
		w.Text(r.Response.ContentType)
		w.Bytes(r.Response.SHA256[:])
		encodeRef(w, r.Response.Body)
	}
	if w.Bool(r.check != nil); r.check != nil {
		w.Time(time.Unix(r.check.date, 0))
		encodeHash(w, r.check.digest)
		w.Time(time.Unix(r.check.at, 0))
		w.Int(r.check.update)
		w.Bool(r.check.again)
	}
	if w.Bool(r.doubt != nil); r.doubt != nil {
		encodeHash(w, uint64(r.doubt.answer))
		w.Time(time.Unix(r.doubt.since, 0))
	}
}

func encodeRef(w *wire.Writer, ref snapshot.Ref) {
	for _, n := range [...]int32{int32(ref.Pack), ref.Offset, ref.Length, ref.Packed} {
		w.Int(int(n))
	}
}

func encodeHash(w *wire.Writer, hash uint64) {
	var bytes [8]byte
	binary.BigEndian.PutUint64(bytes[:], hash)
	w.Bytes(bytes[:])
}

type recordDecoder struct {
	in    *wire.Reader
	table *table
	// first says that the records are in the first format. That had a LASTMOD in place of freshUntil,
	// no compressed bodies, and three bits for a link's kind.
	first bool
}

func (d recordDecoder) record() *record {
	in := d.in
	reason, status, stored := snapshot.Reason(in.Text()), in.Int(), in.Int()
	if stored == 0 {
		return unstored(reason, status)
	}
	r := &record{Content: snapshot.Content{Status: stored}, reason: reason, status: status}
	r.Redirect, r.ContentType, r.Refresh, r.etag, r.lastModified = in.Text(), unique.Make(in.Text()).Value(), in.Text(), in.Text(), in.Text()
	copy(r.SHA256[:], in.Bytes())
	r.FetchedAt, r.ChangedAt, r.freshUntil = in.Time(), in.Time(), in.Time().Unix()
	r.Body, r.Headers = d.ref(), d.ref()
	r.standIn, r.unscanned = in.Bool(), in.Bool()
	r.untracked = untracked{in.Int(), in.Int(), in.Int()}
	r.links = make([]link, in.Count())
	for i := range r.links {
		if r.links[i] = d.link(); !d.table.has(r.links[i].url()) {
			in.Fail()
		}
	}
	if d.first {
		r.freshUntil = 0
		return r
	}
	r.challenge = in.Bool()
	if in.Bool() {
		r.text = &pageText{in.Text(), d.hash(), pagetext.ParseSignature(in.Bytes()), snapshot.Reason(in.Text()), in.Bool(), in.Bool()}
	}
	if in.Bool() {
		r.Response = &snapshot.StoredResponse{ContentType: in.Text()}
		copy(r.Response.SHA256[:], in.Bytes())
		r.Response.Body = d.ref()
	}
	if in.Bool() {
		r.check = &check{in.Time().Unix(), d.hash(), in.Time().Unix(), in.Int(), in.Bool()}
	}
	if in.Bool() {
		r.doubt = &doubt{answerID(d.hash()), in.Time().Unix()}
	}
	return r
}

// wasPage reads the flag that follows each of a finished update's records.
func (d recordDecoder) wasPage(r *record) bool {
	if d.first {
		return r.isHTML()
	}
	return d.in.Bool()
}

func (d recordDecoder) ref() snapshot.Ref {
	ref := snapshot.Ref{Pack: snapshot.PackID(d.in.Int()), Offset: int32(d.in.Int()), Length: int32(d.in.Int())}
	if !d.first {
		ref.Packed = int32(d.in.Int())
	}
	return ref
}

func (d recordDecoder) link() link {
	n := d.in.Int()
	if d.first {
		return newLink(urlID(n>>3), linkKind(n&7))
	}
	return link(n)
}

func (d recordDecoder) hash() uint64 {
	var bytes [8]byte
	copy(bytes[:], d.in.Bytes())
	return binary.BigEndian.Uint64(bytes[:])
}
