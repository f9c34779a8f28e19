package snapshot

import (
	"cmp"
	"slices"
)

// PackSize is the size at which a pack is closed. Packs are this large because stores count
// writes, and no larger because reading one body loads the whole of its pack.
const PackSize = 1 << 20

// PackID names a pack from the moment it is opened. It gets a key only when it is written, and a
// new key if a restart leaves it unknown whether that write happened.
type PackID int32

// Ref is a run of bytes in a pack. The zero Ref is no bytes.
type Ref struct {
	Pack PackID
	// Length and Packed are as in an Extent.
	Offset, Length, Packed int32
}

func (r Ref) stored() int { return int(cmp.Or(r.Packed, r.Length)) }

// Add copies data into a pack as it is.
func (w *Writer) Add(data []byte) Ref { return w.AddBody(data, nil) }

// AddBody copies a body into a pack, in the form that Compress gave for it.
func (w *Writer) AddBody(body, packed []byte) Ref {
	ref := Ref{Length: int32(len(body)), Packed: int32(len(packed))}
	if ref.Packed == 0 {
		packed = body
	}
	return w.place(&w.open, ref, packed)
}

// place adds stored bytes to an open pack, and gives ref with their place.
func (w *Writer) place(open **put, ref Ref, stored []byte) Ref {
	if len(stored) == 0 {
		return Ref{}
	}
	if len(stored) >= PackSize {
		open = new(*put)
	}
	if *open == nil {
		*open = &put{pack: w.newPack()}
	}
	pack := *open
	ref.Pack, ref.Offset = pack.pack, int32(len(pack.value))
	if size := len(pack.value) + len(stored); size > cap(pack.value) {
		// Left to itself, append would copy a pack five times over.
		pack.value = append(make([]byte, 0, max(size, min(4*size, PackSize+PackSize/8))), pack.value...)
	}
	if pack.value = append(pack.value, stored...); len(pack.value) >= PackSize {
		w.close(open)
	}
	return ref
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

func (w *Writer) close(open **put) {
	if *open != nil {
		w.puts, *open = append(w.puts, *open), nil
	}
}

// Has reports whether the bytes are in the store or on their way there.
func (w *Writer) Has(ref Ref) bool {
	if slices.Contains(w.ledger.ErasedRefs, ref) {
		return false
	}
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
	w.close(&w.open)
	w.open = &put{pack: pack.Pack, value: pack.Data}
	if len(pack.Data) >= PackSize {
		w.close(&w.open)
	}
}

// Backlog is how many values are waiting to be written.
func (w *Writer) Backlog() int { return len(w.puts) }

// Buffered is how many bytes of unwritten values are in memory.
func (w *Writer) Buffered() int {
	total := 0
	for _, p := range append(slices.Clip(w.puts), w.open) {
		if p != nil {
			total += cap(p.value)
		}
	}
	return total
}
