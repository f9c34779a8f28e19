package main

import (
	"context"
	"io"
	"runtime"
	"time"

	"github.com/channelbar/channelbar/cdfcore/export/epub"
	"github.com/channelbar/channelbar/cdfcore/export/zim"
	"github.com/channelbar/channelbar/native"
)

func writeBook(ctx context.Context, w io.Writer, folder *native.Folder, since string) error {
	store := interruptible{ctx, folder}
	after, err := epub.ParseSince(since, time.Local, folder.Snapshot, store)
	if err != nil {
		return err
	}
	book, err := epub.Open(folder.Snapshot, store, after)
	if err != nil {
		return err
	}
	return book.Write(w)
}

func writeKiwixArchive(ctx context.Context, w io.Writer, folder *native.Folder) error {
	archive, err := zim.Open(folder.Snapshot, interruptible{ctx, folder}, zim.Options{Workers: min(runtime.GOMAXPROCS(0), 8), Keep: 128 << 20})
	if err != nil {
		return err
	}
	return archive.Write(w)
}

// interruptible is a folder whose bodies cannot be read once the command has been told to stop.
type interruptible struct {
	ctx context.Context
	*native.Folder
}

func (i interruptible) GetRange(key string, offset, length int) ([]byte, error) {
	if err := i.ctx.Err(); err != nil {
		return nil, err
	}
	return i.Folder.GetRange(key, offset, length)
}
