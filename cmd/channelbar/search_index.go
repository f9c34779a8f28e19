package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/search"
	"github.com/channelbar/channelbar/internal/core/copysearch"
	"github.com/channelbar/channelbar/native"
)

// folderIndex is a folder's search index, which a search first brings up to date.
type folderIndex struct {
	files *indexFiles
	index *search.Index
	// updating keeps out this process, and the lock file others.
	updating sync.Mutex
}

func newFolderIndex(folder *native.Folder) *folderIndex {
	files := &indexFiles{dir: filepath.Join(folder.CacheDir(), "search")}
	return &folderIndex{files: files, index: search.New(files)}
}

func (x *folderIndex) search(ctx context.Context, folder *native.Folder, query string, limit int, copyPath func(url, contentType string) string) ([]api.SearchResult, error) {
	if err := search.CheckQuery(query); err != nil {
		return nil, err
	}
	for damaged := false; ; damaged = true {
		if err := x.update(ctx, folder, damaged); err != nil {
			return nil, err
		}
		results, err := copysearch.Search(x.index, folder.Snapshot, folder, query, limit, copyPath)
		if damaged || !errors.Is(err, search.ErrDamaged) {
			return results, err
		}
	}
}

func (x *folderIndex) update(ctx context.Context, folder *native.Folder, damaged bool) error {
	x.updating.Lock()
	defer x.updating.Unlock()
	if source, err := x.index.Source(); err != nil || source == folder.Snapshot.Tag() && !damaged {
		return err
	}
	lock := flock.New(filepath.Join(x.files.dir, "lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	defer lock.Close()
	err := os.MkdirAll(x.files.dir, 0o777)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil && ctx.Err() == nil && !x.files.inMemory {
		tell("The index cannot be kept in the folder, so it is made anew each time: " + err.Error())
		x.files.inMemory = true
	}
	if damaged {
		if err := x.index.Reset(); err != nil {
			return err
		}
	}
	pages, err := copysearch.Pages(folder.Snapshot, folder)
	if err != nil {
		return err
	}
	notice := time.AfterFunc(2*time.Second, func() { tell("Indexing the folder. Later searches need not wait.") })
	defer notice.Stop()
	_, err = x.index.Update(pages, search.UpdateOptions{
		Source: folder.Snapshot.Tag(), Readers: runtime.GOMAXPROCS(0), Enough: func() bool { return ctx.Err() != nil },
	})
	if err != nil && ctx.Err() == nil {
		tell("Not every page could be indexed, so results may be missing: " + err.Error())
	}
	return ctx.Err()
}

// indexFiles is a search.Store of files. Nothing is synced: what a crash damages is noticed, and made again.
type indexFiles struct {
	dir string
	// inMemory is set for a folder that cannot be written. Changes then go to changed, with nil for what is deleted.
	inMemory bool
	changed  sync.Map
}

func (f *indexFiles) Get(name string) ([]byte, error) {
	if value, found := f.changed.Load(name); found {
		return value.([]byte), nil
	}
	value, err := os.ReadFile(filepath.Join(f.dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return value, err
}

func (f *indexFiles) Put(name string, value []byte) error {
	if f.inMemory {
		f.changed.Store(name, value)
		return nil
	}
	draft := filepath.Join(f.dir, "draft")
	if err := os.WriteFile(draft, value, 0o666); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(f.dir, name))
}

func (f *indexFiles) Delete(name string) error {
	if f.inMemory {
		return f.Put(name, nil)
	}
	return os.RemoveAll(filepath.Join(f.dir, name))
}
