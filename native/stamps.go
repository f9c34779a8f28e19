package native

import (
	"bufio"
	"bytes"
	"errors"
	"hash/fnv"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

const stampsKey = "files.gz"

// stamps has each visible file that may be on disk, with a hash of what it was made from.
type stamps map[string]uint64

// unfinished is the stamp of a file that may be half written.
const unfinished = 0

func stampOf(madeFrom string) uint64 {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, madeFrom)
	return hash.Sum64() | 1
}

func (s state) readStamps() (stamps, error) {
	found := stamps{}
	data, err := s.Get(stampsKey)
	if errors.Is(err, snapshot.ErrMissing) {
		return found, nil
	} else if err != nil {
		return nil, err
	}
	// Whatever a damaged list has lost is written again.
	if text, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		for lines := bufio.NewScanner(text); lines.Scan(); {
			if stamp, name, ok := strings.Cut(lines.Text(), " "); ok {
				found[name], _ = strconv.ParseUint(stamp, 16, 64)
			}
		}
	}
	return found, nil
}

func (s state) writeStamps(files stamps) error {
	return s.PutFrom(stampsKey, streamed(func(file io.Writer) error {
		packed, _ := gzip.NewWriterLevel(file, gzip.BestSpeed)
		lines := bufio.NewWriter(packed)
		for name, stamp := range files {
			_, _ = lines.WriteString(strconv.FormatUint(stamp, 16) + " " + name + "\n")
		}
		return errors.Join(lines.Flush(), packed.Close())
	}))
}
