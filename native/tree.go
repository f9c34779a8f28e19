package native

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// tree is the part of a folder that a browser opens. All of it is reached through an os.Root, so
// not even a symbolic link leads a write out of the folder.
type tree struct {
	dir   string
	state diskStore
	label *label

	root   *os.Root
	layout *replay.Layout
}

// update makes the visible files match a snapshot. New files come first, then changed ones, each
// replaced whole, and what is no longer needed goes last. So wherever it is cut short, the earlier
// pages' links still lead to whole files, and the next run finishes the job.
func (t *tree) update(current *snapshot.Snapshot, manifestJSON []byte) (manifest *snapshot.Manifest, err error) {
	if t.root, err = os.OpenRoot(t.dir); err != nil {
		return nil, err
	}
	defer t.root.Close()
	var parsing errgroup.Group
	// The snapshot's version has been checked, which spares ParseManifest's second pass.
	parsing.Go(func() error { return json.Unmarshal(manifestJSON, &manifest) })
	stamps, err := t.writeCopies(current)
	if err := errors.Join(err, parsing.Wait()); err != nil {
		return nil, err
	}
	if err := t.writeOwnFiles(current, manifest.Skipped, manifestJSON); err != nil {
		return nil, err
	}
	return manifest, t.finish(current.ID, stamps)
}

func (t *tree) writeCopies(current *snapshot.Snapshot) (stamps map[string]string, err error) {
	files, err := current.Files(t.state.snapshots())
	if err != nil {
		return nil, err
	}
	t.layout = replay.NewLayout(files)
	stamps, added, changed := t.plan(files)
	if err := t.announce(slices.Concat(added, changed)); err != nil {
		return nil, err
	}
	if err := t.writeFiles(added, (*writer).create); err != nil {
		return nil, err
	}
	return stamps, t.writeFiles(changed, (*writer).replace)
}

func (t *tree) plan(files []*snapshot.File) (stamps map[string]string, added, changed []*snapshot.File) {
	stamps = make(map[string]string, len(files))
	layout, present := t.layout.Digest(), t.presentFiles()
	for _, file := range files {
		name, stamp := t.layout.Name(file), replay.Version(file)
		if replay.Rewritten(file) || file.Redirect != "" {
			stamp += " " + layout
		}
		stamps[name] = stamp
		if !present[name] {
			added = append(added, file)
		} else if t.label.Files[name] != stamp {
			changed = append(changed, file)
		}
	}
	return stamps, added, changed
}

// presentFiles lets an update put back whatever has been deleted by hand.
func (t *tree) presentFiles() map[string]bool {
	present := map[string]bool{}
	for _, scheme := range []string{"http", "https"} {
		// What cannot be listed counts as absent, and writing it reports the cause.
		_ = fs.WalkDir(t.root.FS(), scheme, func(name string, entry fs.DirEntry, _ error) error {
			present[name] = entry != nil && !entry.IsDir()
			return nil
		})
	}
	return present
}

// announce records names before they are written, so that an interrupted run leaves no stray file
// and none that passes for finished.
func (t *tree) announce(files []*snapshot.File) error {
	if len(files) == 0 {
		return nil
	}
	if t.label.Files == nil {
		t.label.Files = make(map[string]string, len(files))
	}
	for _, file := range files {
		t.label.Files[t.layout.Name(file)] = ""
	}
	return t.label.write(t.state)
}

// writeFiles shares the files out in runs, as neighbours tend to have both pack and folder in common.
func (t *tree) writeFiles(files []*snapshot.File, save func(*writer, string, []byte) error) error {
	const runLength = 64
	runs := make(chan []*snapshot.File, len(files)/runLength+1)
	for run := range slices.Chunk(files, runLength) {
		runs <- run
	}
	close(runs)
	var group errgroup.Group
	for range min(len(runs), runtime.GOMAXPROCS(0), 8) {
		group.Go(func() error {
			w := writer{root: t.root, durable: t.state.durable}
			bodies := bodyReader{store: t.state.snapshots()}
			page := make([]byte, 0, 512<<10)
			defer w.close()
			defer bodies.close()
			for run := range runs {
				for _, file := range run {
					body, err := bodies.read(file.Body)
					if err == nil {
						err = save(&w, t.layout.Name(file), t.layout.Render(page, file, body))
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

func (t *tree) writeOwnFiles(current *snapshot.Snapshot, skips []snapshot.Skip, manifest []byte) error {
	channel, err := current.Channel(t.state.snapshots())
	if err != nil {
		return err
	}
	w := writer{root: t.root, durable: t.state.durable}
	defer w.close()
	return errors.Join(
		w.replace(replay.NotStoredName, replay.NotStoredPage(skips)),
		w.replace(replay.FrontPageName, t.layout.FrontPage(channel, current)),
		w.replace(ManifestName, manifest),
	)
}

// finish removes the files of earlier snapshots, and never one that it did not write.
func (t *tree) finish(snapshotID string, stamps map[string]string) error {
	if snapshotID == t.label.Snapshot && maps.Equal(stamps, t.label.Files) {
		return nil
	}
	for name := range t.label.Files {
		if _, needed := stamps[name]; needed {
			continue
		}
		if err := ignoreAbsent(t.root.Remove(name)); err != nil {
			return err
		}
		// Removing a folder works only when it is empty.
		for folder := path.Dir(name); folder != "." && t.root.Remove(folder) == nil; {
			folder = path.Dir(folder)
		}
	}
	t.label.Snapshot, t.label.Files = snapshotID, stamps
	return t.label.write(t.state)
}
