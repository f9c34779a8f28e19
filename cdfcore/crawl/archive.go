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
	w := u.encodeRecords(kept)
	w.Int(len(files))
	for _, key := range slices.SortedFunc(maps.Keys(files), func(a, b fileKey) int { return cmp.Compare(a.url, b.url) }) {
		key.encode(&w)
		files[key].encode(&w)
	}
	encodeTexts(&w, schedules)
	w.Bytes(u.memory)
	return u.journal.replace(&state.Archive, w)
}

// encodeRecords numbers the URLs afresh, which drops those that nothing links to any longer.
func (u *update) encodeRecords(nodes []*node) wire.Writer {
	var texts []string
	numbers, size := make([]urlID, len(u.urls.texts)), 0
	renumber := func(id urlID) urlID {
		if numbers[id] == 0 {
			texts = append(texts, u.urls.text(id))
			numbers[id], size = urlID(len(texts)), size+len(u.urls.text(id))+2
		}
		return numbers[id] - 1
	}
	for _, n := range nodes {
		renumber(n.id)
	}
	const usualRecord, usualLink = 180, 3
	for _, n := range nodes {
		size += usualRecord + usualLink*len(n.record.links)
		for _, l := range n.record.links {
			renumber(l.url())
		}
	}
	w := make(wire.Writer, 0, size+u.files.bytes)
	encodeTexts(&w, texts)
	w.Int(len(nodes))
	for _, n := range nodes {
		n.record.encode(&w, renumber)
	}
	return w
}
