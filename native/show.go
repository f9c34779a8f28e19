package native

import (
	"bytes"
	"context"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// show makes the visible files match a snapshot. New files come first, then changed ones, each
// replaced whole, and what is no longer needed goes last. So wherever it is cut short, the earlier
// pages' links still lead to whole files, and the next run finishes the job.
func (f *lockedFolder) show(ctx context.Context, current *snapshot.Snapshot, manifest io.WriterTo, brief bool) (*Outcome, error) {
	outcome, err := f.stageManifest(manifest, brief)
	if err != nil {
		return nil, err
	}
	visible, err := openTree(f.dir, f.snapshots(), current)
	if err != nil {
		return nil, err
	}
	defer visible.close()
	visible.downloaded = f.downloads.bodies
	old, err := f.readStamps()
	if err != nil {
		return nil, err
	}
	wanted, err := f.writeCopies(ctx, visible, old)
	if err != nil {
		return nil, err
	}
	staged, err := os.Open(f.scratch().Path(ManifestName))
	if err != nil {
		return nil, err
	}
	defer staged.Close()
	if err := visible.writeOwnFiles(outcome.Manifest.Skipped, staged); err != nil {
		return nil, err
	}
	return outcome, f.finish(visible, old, wanted)
}

// catchUp shows the head's snapshot, if there is one and the visible files are of another.
func (f *lockedFolder) catchUp(ctx context.Context, head *snapshot.Head) error {
	if head == nil || head.Current.Tag() == f.label.Snapshot {
		return nil
	}
	manifest, err := head.Current.ManifestJSON(f.snapshots())
	if err == nil {
		_, err = f.show(ctx, head.Current, bytes.NewReader(manifest), true)
	}
	return err
}

func (f *lockedFolder) writeCopies(ctx context.Context, visible *tree, old stamps) (wanted stamps, err error) {
	wanted, added, changed := visible.plan(old)
	if len(added)+len(changed) == 0 {
		return wanted, nil
	}
	// Names are recorded first, so that an interrupted run leaves no stray file and none that passes
	// for finished.
	for _, file := range slices.Concat(added, changed) {
		old[visible.layout.Name(file)] = unfinished
	}
	if err := f.writeStamps(old); err != nil {
		return nil, err
	}
	if err := visible.writeFiles(ctx, added, (*writer).create); err != nil {
		return nil, err
	}
	return wanted, visible.writeFiles(ctx, changed, (*writer).replace)
}

// finish removes the files of earlier snapshots, and never one that it did not write.
func (f *lockedFolder) finish(visible *tree, old, wanted stamps) error {
	for name := range old {
		if _, needed := wanted[name]; !needed {
			if err := visible.remove(name); err != nil {
				return err
			}
		}
	}
	if !maps.Equal(old, wanted) {
		if err := f.writeStamps(wanted); err != nil {
			return err
		}
	}
	if f.label.Snapshot == visible.snapshot.Tag() {
		return nil
	}
	f.label.Snapshot = visible.snapshot.Tag()
	return f.writeLabel(f.label)
}
