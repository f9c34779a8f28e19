package crawl

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// previous is what a successful update leaves in the journal for the next, beside the nodes' records.
type previous struct {
	// order lists the URLs that have a record, as the walk reached them.
	order []urlID
	// files are those that can be asked for conditionally.
	files     map[fileKey]*file
	schedules []string
	memory    []byte
}

func loadPrevious(j *journal, t *table, writer *snapshot.Writer) (*previous, error) {
	p := &previous{files: map[fileKey]*file{}}
	data, err := j.read(j.state.Records)
	if err != nil || len(data) == 0 {
		return p, err
	}
	in := wire.NewReader(data)
	t.decode(in)
	decoder := recordDecoder{in: in, table: t, first: j.state.RecordsFormat == 1}
	// The URLs that have a record come first in the table.
	for id := range urlID(min(in.Count(), len(t.texts))) {
		r := decoder.record()
		// The store lacks the body of a URL that the owner has erased.
		if wasPage := decoder.wasPage(r); r.isIn(writer) {
			n := t.node(id)
			n.old, n.wasPage, p.order = r, wasPage, append(p.order, id)
		}
	}
	for range in.Count() {
		// The first format kept a robots.txt without its Sitemap lines.
		if key, f := decodeFileKey(in), decodeFile(in); !key.robots || !decoder.first {
			p.files[key] = f
		}
	}
	for range in.Count() {
		p.schedules = append(p.schedules, in.Text())
	}
	p.memory = bytes.Clone(in.Bytes())
	return p, in.Err()
}

// replace saves what an update has come to, unless that is what the journal has.
func (p *previous) replace(j *journal, t *table, nodes []*node, next *previous, published bool) error {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.record == nil })
	same := !published && maps.Equal(next.files, p.files) && slices.Equal(next.schedules, p.schedules) && bytes.Equal(next.memory, p.memory) &&
		slices.EqualFunc(nodes, p.order, func(n *node, id urlID) bool { return n.id == id && n.record == n.old && n.isPage() == n.wasPage })
	if same {
		return nil
	}
	j.discard(&j.state.Records)
	j.state.RecordsFormat = journalVersion
	w := &rowWriter{journal: j, rows: &j.state.Records}
	encodeRecords(w, t, nodes)
	w.Int(len(next.files))
	for _, key := range slices.SortedFunc(maps.Keys(next.files), func(a, b fileKey) int { return cmp.Compare(a.url, b.url) }) {
		key.encode(&w.Writer)
		next.files[key].encode(&w.Writer, w.pour)
	}
	encodeTexts(&w.Writer, next.schedules)
	w.Int(len(next.memory))
	w.pour(next.memory)
	return w.close()
}

// encodeRecords numbers the URLs afresh, which drops those that nothing links to any longer.
func encodeRecords(w *rowWriter, t *table, nodes []*node) {
	var order []urlID
	places := make([]urlID, len(t.texts))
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
		w.Text(t.text(id))
		w.spill()
	}
	w.Int(len(nodes))
	for _, n := range nodes {
		n.record.encode(&w.Writer, renumber)
		w.Bool(n.isPage())
		w.spill()
	}
}
