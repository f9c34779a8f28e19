package zim

import (
	"cmp"
	"crypto/md5"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/internal/core/inorder"
)

const (
	magic      = 0x044D495A
	headerSize = 80
	// Version 6.1 has the namespaces that are used here.
	majorVersion, minorVersion = 6, 1
	isRedirect                 = 0xFFFF
	noPage                     = 0xFFFFFFFF
)

var little = binary.LittleEndian

// titleOrder lists the numbers of the wanted entries in the order of their titles.
func (a *Archive) titleOrder(wanted func(*entry) bool) (list []byte) {
	for _, e := range slices.SortedStableFunc(slices.Values(a.entries), func(x, y *entry) int {
		return cmp.Or(cmp.Compare(x.namespace, y.namespace), cmp.Compare(cmp.Or(x.title, x.path), cmp.Or(y.title, y.path)))
	}) {
		if wanted(e) {
			list = little.AppendUint32(list, uint32(e.number))
		}
	}
	return list
}

// counts is the metadata from which Kiwix tells how many pages and pictures there are.
func (a *Archive) counts() string {
	counts := map[string]int{}
	for _, e := range a.entries {
		if mediaType, _, _ := strings.Cut(e.mediaType, ";"); e.namespace == content && e.target == nil {
			counts[mediaType]++
		}
	}
	var parts []string
	for _, mediaType := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s=%d", mediaType, counts[mediaType]))
	}
	return strings.Join(parts, ";")
}

// frame gives what comes before the clusters, and what comes after them but for the checksum.
func (a *Archive) frame() (head, tables []byte, size int) {
	head = make([]byte, headerSize)
	typeNumbers := map[string]uint16{"": isRedirect}
	for _, e := range a.entries {
		if _, found := typeNumbers[e.mediaType]; !found {
			typeNumbers[e.mediaType] = uint16(len(typeNumbers) - 1)
			head = append(append(head, e.mediaType...), 0)
		}
	}
	head = append(head, 0)

	at := len(head)
	var clusterPlaces, entryPlaces []byte
	for _, c := range a.clusters {
		clusterPlaces, at = little.AppendUint64(clusterPlaces, uint64(at)), at+c.size
		if c.streamed() {
			at += c.weight
		}
	}
	for _, e := range a.entries {
		entryPlaces = little.AppendUint64(entryPlaces, uint64(at+len(tables)))
		tables = append(little.AppendUint16(tables, typeNumbers[e.mediaType]), 0, e.namespace, 0, 0, 0, 0)
		if e.target != nil {
			tables = little.AppendUint32(tables, uint32(e.target.number))
		} else {
			tables = little.AppendUint32(little.AppendUint32(tables, uint32(e.cluster)), uint32(e.blob))
		}
		tables = append(append(append(append(tables, e.path...), 0), e.title...), 0)
	}

	header := little.AppendUint16(little.AppendUint16(little.AppendUint32(head[:0], magic), majorVersion), minorVersion)
	header = little.AppendUint32(little.AppendUint32(append(header, a.id[:]...), uint32(len(a.entries))), uint32(len(a.clusters)))
	for _, table := range [][]byte{entryPlaces, a.titleOrder(func(*entry) bool { return true }), clusterPlaces} {
		header, tables = little.AppendUint64(header, uint64(at+len(tables))), append(tables, table...)
	}
	header = little.AppendUint32(little.AppendUint32(little.AppendUint64(header, headerSize), uint32(a.main.number)), noPage)
	little.AppendUint64(header, uint64(at+len(tables)))
	return head, tables, at + len(tables) + md5.Size
}

// Size is how many bytes Write gives.
func (a *Archive) Size() int {
	_, _, size := a.frame()
	return size
}

// Write gives the archive, a cluster at a time.
func (a *Archive) Write(out io.Writer) error {
	head, tables, _ := a.frame()
	sum := md5.New()
	w := io.MultiWriter(out, sum)
	if _, err := w.Write(head); err != nil {
		return err
	}
	for made := range inorder.Map(a.clusters, a.Workers, 2, a.make) {
		err := made.err
		if err == nil && len(made.bytes) != made.size {
			err = errors.New("the copy changed while its archive was being written")
		}
		if err == nil {
			_, err = w.Write(made.bytes)
		}
		if err == nil && made.streamed() {
			err = made.entries[0].file.Body.Copy(w, a.store)
		}
		if err != nil {
			return err
		}
	}
	_, _ = sum.Write(tables)
	_, err := out.Write(sum.Sum(tables))
	return err
}
