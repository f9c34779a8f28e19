package native

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/native/internal/disk"
)

// tree is a snapshot as the files that a browser opens. All of it is reached through an os.Root, so
// not even a symbolic link leads a write out of the folder.
type tree struct {
	root     *os.Root
	store    disk.Store
	snapshot *snapshot.Snapshot
	files    []*snapshot.File
	layout   *replay.Layout
	// downloaded has some of the bodies, by their hashes.
	downloaded map[[sha256.Size]byte][]byte
}

func openTree(dir string, store disk.Store, shown *snapshot.Snapshot) (t *tree, err error) {
	t = &tree{store: store, snapshot: shown}
	if t.files, err = shown.Files(store); err != nil {
		return nil, damaged(err)
	}
	// Neighbours then have their folder in common.
	slices.SortFunc(t.files, func(a, b *snapshot.File) int { return strings.Compare(a.URL, b.URL) })
	t.layout = replay.NewLayout(t.files)
	t.layout.Load = func(file *snapshot.File) ([]byte, error) { return file.Body.Load(store) }
	t.root, err = os.OpenRoot(dir)
	return t, err
}

func (t *tree) close() { _ = t.root.Close() }

func damaged(err error) error {
	return errors.Join(errors.New("its stored data is damaged, so crawl into a new folder"), err)
}

// plan gives what each file is made from, and which files differ from those on disk.
func (t *tree) plan(old stamps) (wanted stamps, added, changed []*snapshot.File) {
	wanted = make(stamps, len(t.files))
	layout, present := t.layout.Digest(), t.presentFiles()
	for _, file := range t.files {
		name, madeFrom := t.layout.Name(file), replay.Version(file)
		if replay.Rewritten(file) || file.Redirect != "" {
			madeFrom += layout
		}
		wanted[name] = stampOf(madeFrom)
		if !present[name] {
			added = append(added, file)
		} else if old[name] != wanted[name] {
			changed = append(changed, file)
		}
	}
	return wanted, added, changed
}

// presentFiles lets an update put back whatever has been deleted by hand.
func (t *tree) presentFiles() map[string]bool {
	present := map[string]bool{}
	for _, scheme := range []string{"http", "https"} {
		// What cannot be listed counts as absent, and writing it reports the cause.
		_ = fs.WalkDir(os.DirFS(t.root.Name()), scheme, func(name string, entry fs.DirEntry, _ error) error {
			present[name] = entry != nil && !entry.IsDir()
			return nil
		})
	}
	return present
}

func (t *tree) writeFiles(ctx context.Context, files []*snapshot.File, save func(*writer, string, io.WriterTo) error) error {
	const runLength, usualPage = 8, 1 << 20
	runs := make(chan []*snapshot.File, len(files)/runLength+1)
	for run := range slices.Chunk(files, runLength) {
		runs <- run
	}
	close(runs)
	group, ctx := errgroup.WithContext(ctx)
	for range min(len(runs), runtime.GOMAXPROCS(0), 8) {
		group.Go(func() error {
			w := writer{root: t.root, durable: t.store.Durable}
			defer w.close()
			stored, page := make([]byte, 0, usualPage), make([]byte, 0, usualPage)
			for run := range runs {
				for _, file := range run {
					content, err := t.contentOf(file, stored, page)
					if err == nil {
						err = errors.Join(save(&w, t.layout.Name(file), content), ctx.Err())
					}
					if err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (t *tree) contentOf(file *snapshot.File, storedBuffer, pageBuffer []byte) (io.WriterTo, error) {
	if body, found := t.downloaded[file.SHA256]; found {
		return bytes.NewBuffer(t.layout.Render(pageBuffer, file, body)), nil
	}
	if file.Body.Length > snapshot.PackSize && file.ContentType != "" && !replay.Rewritten(file) {
		return streamed(func(w io.Writer) error { return file.Body.Copy(w, t.store) }), nil
	}
	body, err := file.Body.LoadInto(storedBuffer, t.store)
	if err != nil {
		return nil, damaged(err)
	}
	return bytes.NewBuffer(t.layout.Render(pageBuffer, file, body)), nil
}

func (t *tree) writeOwnFiles(skips []snapshot.Skip, manifest io.WriterTo) error {
	channel, err := t.snapshot.Channel(t.store)
	if err != nil {
		return damaged(err)
	}
	w := writer{root: t.root, durable: t.store.Durable}
	defer w.close()
	return errors.Join(
		w.replace(replay.NotStoredName, bytes.NewBuffer(replay.NotStoredPage(skips))),
		w.replace(replay.FrontPageName, bytes.NewBuffer(t.layout.FrontPage(channel, t.snapshot))),
		w.replace(ManifestName, manifest),
	)
}

// remove takes away a file, and the folders that it leaves empty.
func (t *tree) remove(name string) error {
	err := disk.IgnoreAbsent(t.root.Remove(name))
	for folder := path.Dir(name); err == nil && folder != "." && t.root.Remove(folder) == nil; {
		folder = path.Dir(folder)
	}
	return err
}
