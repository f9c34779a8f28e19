package crawl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

const (
	stateKey = "state"
	rowSize  = 3 << 19
)

// journal keeps the state, and the immutable rows that it names, in the host's own store.
type journal struct {
	store snapshot.Store
	state *state
	// saved is the state as it was last written, to spare writing it again.
	saved []byte
}

// rows are the values that, joined, make up one run of bytes.
type rows []row

type row struct {
	Number int `json:"n"`
	// CRC catches a row that a folder lost in part, whose bodies would otherwise be published.
	CRC uint32 `json:"crc"`
}

func (r row) key() string { return "rows/" + strconv.Itoa(r.Number) }

func openJournal(config Config) (*journal, error) {
	j := &journal{store: config.Journal, state: &state{
		Version: journalVersion, Seed: config.Seed, Ledger: snapshot.NewLedger(config.ID, config.Seed), SitePauses: map[string]sitePause{},
	}}
	saved, err := j.store.Get(stateKey)
	if errors.Is(err, snapshot.ErrMissing) {
		return j, nil
	}
	if err == nil {
		j.saved, err = saved, snapshot.DecodeVersioned(saved, journalVersion, j.state)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the crawl's journal: %w", err)
	}
	if j.state.Version == 1 {
		j.upgrade()
	}
	return j, nil
}

// upgrade takes over a journal of the first format. Its records are read as they are until an update
// replaces them, and an update that was running starts again.
func (j *journal) upgrade() {
	s := j.state
	s.Version, s.RecordsFormat, s.History.AcceptsAny = journalVersion, 1, len(s.Records) > 0
	j.restartRun()
}

// restartRun drops the running update, if there is one, and asks for it again.
func (j *journal) restartRun() {
	if run := j.state.Run; run != nil {
		j.forgetRun()
		j.state.ask(ask{Force: run.Force, Accept: run.Accept})
	}
}

func (j *journal) save() error {
	data, err := json.Marshal(j.state)
	if err != nil || bytes.Equal(data, j.saved) && len(j.state.Trash) == 0 {
		return err
	}
	if err := j.put(stateKey, data); err != nil {
		return err
	}
	j.saved = data
	if len(j.state.Trash) == 0 {
		return nil
	}
	for _, row := range j.state.Trash {
		if err := j.store.Delete(row.key()); err != nil {
			return fmt.Errorf("tidying the crawl's journal: %w", err)
		}
	}
	j.state.Trash = nil
	j.saved, err = json.Marshal(j.state)
	return err
}

func (j *journal) put(key string, value []byte) error {
	if err := j.store.Put(key, value); err != nil {
		return fmt.Errorf("writing the crawl's journal: %w", err)
	}
	return nil
}

// extend writes data as more rows. They count once the state is saved; until then a crash leaves
// their numbers to be used again.
func (j *journal) extend(r *rows, data []byte) error {
	for chunk := range slices.Chunk(data, rowSize) {
		j.state.LastRow++
		next := row{j.state.LastRow, crc32.ChecksumIEEE(chunk)}
		if err := j.put(next.key(), chunk); err != nil {
			return err
		}
		*r = append(*r, next)
	}
	return nil
}

func (j *journal) discard(r *rows) {
	j.state.Trash, *r = append(j.state.Trash, *r...), nil
}

func (j *journal) replace(r *rows, data []byte) error {
	j.discard(r)
	return j.extend(r, data)
}

// rowWriter fills rows from a stream of small writes, so that a long one is never whole in memory.
type rowWriter struct {
	wire.Writer
	journal *journal
	rows    *rows
	err     error
}

// spill writes the rows that are full.
func (w *rowWriter) spill() {
	if full := len(w.Writer) - len(w.Writer)%rowSize; full > 0 {
		w.write(full)
	}
}

// pour adds bytes without ever holding more than a row of them.
func (w *rowWriter) pour(data []byte) {
	for chunk := range slices.Chunk(data, rowSize/8) {
		w.Writer = append(w.Writer, chunk...)
		w.spill()
	}
}

func (w *rowWriter) close() error {
	w.write(len(w.Writer))
	return w.err
}

func (w *rowWriter) write(size int) {
	if w.err == nil {
		w.err = w.journal.extend(w.rows, w.Writer[:size])
	}
	w.Writer = append(w.Writer[:0], w.Writer[size:]...)
}

// read returns bytes that the caller owns.
func (j *journal) read(r rows) ([]byte, error) {
	var data []byte
	for i, row := range r {
		chunk, err := j.store.Get(row.key())
		if err == nil && crc32.ChecksumIEEE(chunk) != row.CRC {
			err = wire.ErrDamaged
		}
		if err != nil {
			return nil, fmt.Errorf("reading the crawl's journal: %w", err)
		}
		if i == 0 && len(chunk) == rowSize {
			data = make([]byte, 0, rowSize*len(r))
		}
		data = append(data, chunk...)
	}
	return data, nil
}

// checkpoint adds to the running update's log, and keeps the bodies that the log refers to and
// the store does not have yet.
func (j *journal) checkpoint(log [][]byte, unwritten []snapshot.Unwritten) error {
	run := j.state.Run
	spools := make([]spool, len(unwritten))
	for i, pack := range unwritten {
		spools[i].Pack = pack.Pack
		if at := slices.IndexFunc(run.Spools, func(s spool) bool { return s.Pack == pack.Pack }); at >= 0 {
			spools[i] = run.Spools[at]
			run.Spools = slices.Delete(run.Spools, at, at+1)
		}
		if err := j.extend(&spools[i].Rows, pack.Data[spools[i].Size:]); err != nil {
			return err
		}
		spools[i].Size = len(pack.Data)
	}
	j.discardSpools()
	run.Spools = spools
	for _, stretch := range log {
		if err := j.extend(&run.Log, stretch); err != nil {
			return err
		}
	}
	return nil
}

func (j *journal) restoreSpools(writer *snapshot.Writer) error {
	for _, spool := range j.state.Run.Spools {
		data, err := j.read(spool.Rows)
		if err != nil {
			return err
		}
		writer.Restore(snapshot.Unwritten{Pack: spool.Pack, Data: data})
	}
	return nil
}

func (j *journal) discardSpools() {
	for _, spool := range j.state.Run.Spools {
		j.discard(&spool.Rows)
	}
}

func (j *journal) forgetRun() {
	if run := j.state.Run; run != nil {
		j.discardSpools()
		j.discard(&run.Log)
		j.state.Run = nil
	}
}

func (j *journal) forgetRecords() {
	j.discard(&j.state.Records)
	j.discard(&j.state.Channel)
}
