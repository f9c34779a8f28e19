package native

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
)

// writer saves files under a root, and keeps the last one's folder open for the next.
type writer struct {
	root    *os.Root
	durable bool

	folder     *os.Root
	folderName string
}

func (w *writer) enter(folder string) (err error) {
	if w.folder != nil && folder == w.folderName {
		return nil
	}
	w.close()
	w.folderName = folder
	if w.folder, err = w.root.OpenRoot(folder); errors.Is(err, fs.ErrNotExist) {
		if err = w.root.MkdirAll(folder, 0o777); err == nil {
			w.folder, err = w.root.OpenRoot(folder)
		}
	}
	return err
}

func (w *writer) close() {
	if w.folder != nil {
		_ = w.folder.Close()
		w.folder = nil
	}
}

func (w *writer) create(name string, data []byte) error {
	if err := w.enter(path.Dir(name)); err != nil {
		return err
	}
	file, err := w.folder.OpenFile(path.Base(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	return writeAndClose(file, data, w.durable)
}

// replace leaves a file alone if it is already right, which spares backups and keeps its date.
func (w *writer) replace(name string, data []byte) error {
	if err := w.enter(path.Dir(name)); err != nil {
		return err
	}
	base := path.Base(name)
	if old, err := w.folder.ReadFile(base); err == nil && bytes.Equal(old, data) {
		return nil
	}
	if err := w.create(name+partSuffix, data); err != nil {
		return errors.Join(err, ignoreAbsent(w.folder.Remove(base+partSuffix)))
	}
	return w.folder.Rename(base+partSuffix, base)
}
