package native

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/channelbar/channelbar/native/internal/disk"
)

// maxOpenFolders keeps all writers together within a system's usual limit on open files.
const maxOpenFolders = 24

// writer saves files under a root. It keeps their folders open, as finding one costs more than
// writing a small file.
type writer struct {
	root    *os.Root
	durable bool
	folders map[string]*os.Root
}

func (w *writer) open(name string) (*os.Root, error) {
	if name == "." {
		return w.root, nil
	}
	if folder := w.folders[name]; folder != nil {
		return folder, nil
	}
	parent, err := w.open(path.Dir(name))
	if err != nil {
		return nil, err
	}
	if err := parent.Mkdir(path.Base(name), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	folder, err := parent.OpenRoot(path.Base(name))
	if err != nil {
		return nil, err
	}
	if w.folders == nil || len(w.folders) == maxOpenFolders {
		w.close()
	}
	w.folders[name] = folder
	return folder, nil
}

func (w *writer) close() {
	for _, folder := range w.folders {
		_ = folder.Close()
	}
	w.folders = map[string]*os.Root{}
}

func (w *writer) create(name string, content io.WriterTo) error {
	folder, err := w.open(path.Dir(name))
	if err != nil {
		return err
	}
	file, err := folder.OpenFile(path.Base(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	return disk.WriteAndClose(file, content, w.durable)
}

// replace leaves a file alone if it is already right, which spares backups and keeps its date.
func (w *writer) replace(name string, content io.WriterTo) error {
	folder, err := w.open(path.Dir(name))
	if err != nil {
		return err
	}
	base := path.Base(name)
	if known, inMemory := content.(*bytes.Buffer); inMemory {
		if old, err := folder.ReadFile(base); err == nil && bytes.Equal(old, known.Bytes()) {
			return nil
		}
	}
	if err := w.create(name+disk.PartSuffix, content); err != nil {
		return errors.Join(err, disk.IgnoreAbsent(folder.Remove(base+disk.PartSuffix)))
	}
	return folder.Rename(base+disk.PartSuffix, base)
}

// streamed is content that is never whole in memory. It does not count its bytes.
type streamed func(io.Writer) error

func (s streamed) WriteTo(w io.Writer) (int64, error) { return 0, s(w) }
