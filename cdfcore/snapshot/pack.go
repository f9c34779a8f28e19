package snapshot

import "slices"

// PackSize is the size at which a pack is closed. Packs are this large because stores count
// writes, and no larger because reading one body loads the whole of its pack.
const PackSize = 1 << 20

// packRoom is the memory that a pack gets, which leaves room for the body that fills it.
const packRoom = PackSize + PackSize/8

// PackID names a pack from the moment it is opened. It gets a key only when it is written, and a
// new key if a restart leaves it unknown whether that write happened.
type PackID int32

// Ref is a run of bytes in a pack. The zero Ref is no bytes.
type Ref struct {
	Pack           PackID
	Offset, Length int32
}

// Add copies data into a pack.
func (w *Writer) Add(data []byte) Ref {
	if len(data) == 0 {
		return Ref{}
	}
	if len(data) >= PackSize {
		pack := &put{pack: w.newPack(), value: slices.Clone(data)}
		w.puts = append(w.puts, pack)
		return Ref{Pack: pack.pack, Length: int32(len(data))}
	}
	if w.open == nil {
		w.open, w.spare = &put{pack: w.newPack(), value: w.spare}, nil
	}
	ref := Ref{w.open.pack, int32(len(w.open.value)), int32(len(data))}
	w.open.value = append(roomFor(w.open.value, len(data)), data...)
	if len(w.open.value) >= PackSize {
		w.closePack()
	}
	return ref
}

// roomFor grows a pack in two steps, where append would copy it a dozen times.
func roomFor(pack []byte, more int) []byte {
	const small = PackSize / 16
	switch need := len(pack) + more; {
	case need <= cap(pack):
		return pack
	case need <= small:
		return append(make([]byte, 0, small), pack...)
	default:
		return append(make([]byte, 0, max(need, packRoom)), pack...)
	}
}

// AddHeld makes a pack of a body that the host holds under that fetch ID.
func (w *Writer) AddHeld(fetch, size int) Ref {
	pack := &put{pack: w.newPack(), held: fetch, heldSize: size}
	w.puts = append(w.puts, pack)
	return Ref{Pack: pack.pack, Length: int32(size)}
}

// Holds reports whether the body that the host holds under that fetch ID is to be written.
func (w *Writer) Holds(fetch int) bool {
	return slices.ContainsFunc(w.puts, func(p *put) bool { return p.held == fetch })
}

func (w *Writer) newPack() PackID {
	w.ledger.LastPack++
	return w.ledger.LastPack
}

func (w *Writer) closePack() {
	if w.open != nil {
		w.puts, w.open = append(w.puts, w.open), nil
	}
}

// Has reports whether the bytes are in the store or on their way there.
func (w *Writer) Has(ref Ref) bool {
	_, written := w.ledger.Packs[ref.Pack]
	return written || ref.Length == 0 || w.open != nil && w.open.pack == ref.Pack ||
		slices.ContainsFunc(w.puts, func(p *put) bool { return p.pack == ref.Pack })
}

// Unwritten is a pack that exists only in memory.
type Unwritten struct {
	Pack PackID
	Data []byte
}

// Unwritten lists the packs that a checkpoint must keep. A pack only ever grows at its end.
func (w *Writer) Unwritten() []Unwritten {
	var packs []Unwritten
	for _, p := range append(slices.Clip(w.puts), w.open) {
		if p != nil && p.pack != 0 && p.held == 0 {
			packs = append(packs, Unwritten{p.pack, p.value})
		}
	}
	return packs
}

// Restore takes back a pack that Unwritten listed, unless it has been written since.
func (w *Writer) Restore(pack Unwritten) {
	if w.Has(Ref{Pack: pack.Pack, Length: 1}) {
		return
	}
	w.closePack()
	w.open = &put{pack: pack.Pack, value: pack.Data}
	if len(pack.Data) >= PackSize {
		w.closePack()
	}
}

// Backlog is how many values are waiting to be written.
func (w *Writer) Backlog() int { return len(w.puts) }

// Buffered is how many bytes of unwritten values are in memory.
func (w *Writer) Buffered() int {
	total := cap(w.spare)
	for _, p := range append(slices.Clip(w.puts), w.open) {
		if p != nil {
			total += cap(p.value)
		}
	}
	return total
}
