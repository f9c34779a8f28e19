package crawl

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// archive is what the last successful update left in the journal, beside the nodes' old records.
type archive struct {
	// order lists the URLs that had a record, as the walk settled them.
	order []urlID
	// files are those that can be asked for conditionally.
	files     map[fileKey]*file
	schedules []string
	memory    []byte
}

func (u *update) loadArchive() error {
	data, err := u.journal.read(u.journal.state.Archive)
	if err != nil || len(data) == 0 {
		return err
	}
	in := wire.NewReader(data)
	u.urls.decode(in)
	u.loggedURLs = len(u.urls.texts)
	// The URLs that have a record come first in the table.
	u.archive.order = make([]urlID, min(in.Count(), len(u.urls.texts)))
	for i := range u.archive.order {
		n := u.node(urlID(i))
		u.archive.order[i], n.old = n.id, u.decodeRecord(in)
		if !u.writer.Has(n.old.Body) || !u.writer.Has(n.old.Headers) {
			in.Fail()
		}
	}
	u.archive.files = map[fileKey]*file{}
	for range in.Count() {
		key := decodeFileKey(in)
		u.archive.files[key] = decodeFile(in)
	}
	for range in.Count() {
		u.archive.schedules = append(u.archive.schedules, in.Text())
	}
	u.archive.memory = bytes.Clone(in.Bytes())
	return in.Err()
}

// saveArchive replaces the archive, unless it would be the same.
func (u *update) saveArchive(published bool) error {
	state := u.journal.state
	if published {
		if err := u.journal.replace(&state.Channel, u.draft.Channel); err != nil {
			return err
		}
	}
	files, schedules := u.filesToKeep(), slices.Sorted(maps.Keys(u.timetable.schedules))
	kept := slices.DeleteFunc(slices.Clone(u.settledNodes), func(n *node) bool { return n.record == nil })
	same := !published && !u.lastModMoved && maps.Equal(files, u.archive.files) && slices.Equal(schedules, u.archive.schedules) &&
		bytes.Equal(u.memory, u.archive.memory) &&
		slices.EqualFunc(kept, u.archive.order, func(n *node, id urlID) bool { return n.id == id && n.record == n.old })
	if same {
		return nil
	}
	u.journal.discard(&state.Archive)
	w := &rowWriter{journal: u.journal, rows: &state.Archive}
	u.encodeRecords(w, kept)
	w.Int(len(files))
	for _, key := range slices.SortedFunc(maps.Keys(files), func(a, b fileKey) int { return cmp.Compare(a.url, b.url) }) {
		key.encode(&w.Writer)
		files[key].encode(&w.Writer)
	}
	encodeTexts(&w.Writer, schedules)
	w.Bytes(u.memory)
	return w.close()
}

// encodeRecords numbers the URLs afresh, which drops those that nothing links to any longer.
func (u *update) encodeRecords(w *rowWriter, nodes []*node) {
	var order []urlID
	places := make([]urlID, len(u.urls.texts))
	renumber := func(id urlID) urlID {
		if places[id] == 0 {
			order = append(order, id)
			places[id] = urlID(len(order))
		}
		return places[id] - 1
	}
	for _, n := range nodes {
		renumber(n.id)
	}
	for _, n := range nodes {
		for _, l := range n.record.links {
			renumber(l.url())
		}
	}
	w.Int(len(order))
	for _, id := range order {
		w.Text(u.urls.text(id))
		w.spill()
	}
	w.Int(len(nodes))
	for _, n := range nodes {
		n.record.encode(&w.Writer, renumber)
		w.spill()
	}
}
