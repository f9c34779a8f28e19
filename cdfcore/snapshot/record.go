package snapshot

import (
	"encoding/binary"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// record is all that the index knows about a URL, in every snapshot that is kept.
type record struct {
	url string
	// takenDown, unless empty, is why visitors see none of its versions.
	takenDown Reason
	// versions are newest first.
	versions []version
}

// list names one of a manifest's three lists. A URL can be in several.
type list uint8

const (
	listEntries list = iota
	listSkipped
	listRemoved
)

// version is a row of the manifest, and the run of snapshots that have it.
type version struct {
	list list
	// since is the serial of the first such snapshot, and until that of the first one after them, or zero.
	since, until int
	// follows is the orderKey of the row before it, which keeps the manifest's order without
	// numbers that every insertion would change.
	follows uint64
	via     string
	reason  Reason
	// Content has only a Status in a skip. In a shard, a Ref's Pack is the number of the pack's key.
	Content

	role Role
	// state and minor are as they were in the snapshot since.
	state          State
	minor, standIn bool
	// edition is the serial of the last change that a reader could see.
	edition int
	// removed says that a manifest listed the URL as removed when this version ended.
	removed bool
	// last, unless zero, marks the last version of a removed page or of its part, and is the serial
	// of the last snapshot that had it.
	last int
}

func (v *version) isIn(serial int) bool {
	return v.since <= serial && (v.until == 0 || serial < v.until)
}

func (v *version) stateIn(serial int) (state State, minor bool) {
	if serial == v.since || v.state == StateStale {
		return v.state, v.minor && serial == v.since
	}
	return StateUnchanged, false
}

func isPage(role Role) bool { return role == RolePage || role == RoleFrame }

// in is the URL's row in that list of that snapshot, or nil.
func (r *record) in(list list, serial int) *version {
	for i := range r.versions {
		if v := &r.versions[i]; v.list == list && v.isIn(serial) {
			return v
		}
	}
	return nil
}

// orderKey is 64-bit FNV-1a.
func orderKey(url string) uint64 {
	hash := uint64(14695981039346656037)
	for i := range len(url) {
		hash = (hash ^ uint64(url[i])) * 1099511628211
	}
	return hash
}

func (r *record) encode(w *wire.Writer) {
	w.Text(r.url)
	w.Text(string(r.takenDown))
	w.Int(len(r.versions))
	for i := range r.versions {
		r.versions[i].encode(w)
	}
}

func (v *version) encode(w *wire.Writer) {
	w.Int(int(v.list))
	w.Int(v.since)
	w.Int(v.until)
	w.Bytes(binary.BigEndian.AppendUint64(make([]byte, 0, 8), v.follows))
	w.Text(v.via)
	w.Text(string(v.reason))
	if v.list != listEntries {
		w.Int(v.Status)
		return
	}
	v.encodeAnswer(w)
	w.Time(v.FetchedAt)
	w.Time(v.ChangedAt)
	for ref := range v.refs {
		for _, n := range [...]int32{int32(ref.Pack), ref.Offset, ref.Length, ref.Packed} {
			w.Int(int(n))
		}
	}
	w.Text(string(v.role))
	w.Text(string(v.state))
	w.Bool(v.minor)
	w.Bool(v.standIn)
	w.Bool(v.removed)
	w.Int(v.edition)
	w.Int(v.last)
}

// decode stops after the first version for which enough, unless it is nil, reports true.
func (r *record) decode(in *wire.Reader, enough func(*version) bool) {
	r.url, r.takenDown, r.versions = in.Text(), Reason(in.Text()), r.versions[:0]
	for range in.Count() {
		r.versions = append(r.versions, version{})
		v := &r.versions[len(r.versions)-1]
		if v.decode(in); in.Err() != nil || enough != nil && enough(v) {
			return
		}
	}
}

func (v *version) decode(in *wire.Reader) {
	v.list, v.since, v.until = list(in.Int()), in.Int(), in.Int()
	if key := in.Bytes(); len(key) == 8 {
		v.follows = binary.BigEndian.Uint64(key)
	}
	v.via, v.reason, v.Status = in.Text(), Reason(in.Text()), in.Int()
	if v.list != listEntries {
		return
	}
	v.Redirect, v.ContentType, v.Refresh = in.Text(), in.Text(), in.Text()
	copy(v.SHA256[:], in.Bytes())
	if in.Bool() {
		v.Response = &StoredResponse{ContentType: in.Text()}
		copy(v.Response.SHA256[:], in.Bytes())
	}
	v.FetchedAt, v.ChangedAt = in.Time(), in.Time()
	for ref := range v.refs {
		*ref = Ref{PackID(in.Int32()), in.Int32(), in.Int32(), in.Int32()}
	}
	v.role, v.state = Role(in.Text()), State(in.Text())
	v.minor, v.standIn, v.removed = in.Bool(), in.Bool(), in.Bool()
	v.edition, v.last = in.Int(), in.Int()
}
