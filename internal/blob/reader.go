package blob

import "io"

// Reader reads a blob a piece at a time. Closing it releases the blob.
func Reader(b Blob) io.ReadCloser { return &reader{blob: b} }

type reader struct {
	blob Blob
	at   int
}

func (r *reader) Read(buffer []byte) (int, error) {
	if r.at == r.blob.Len() {
		return 0, io.EOF
	}
	size := min(len(buffer), r.blob.Len()-r.at)
	r.blob.Slice(r.at, r.at+size).AppendTo(buffer[:0])
	r.at += size
	return size, nil
}

func (r *reader) Close() error {
	r.blob.Release()
	return nil
}
