package native

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"syscall"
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

func (w *writer) create(name string, data []byte) error {
	folder, err := w.open(path.Dir(name))
	if err != nil {
		return err
	}
	// O_NONBLOCK means nothing to a plain file, and spares the four system calls in which package os
	// would try it out.
	file, err := folder.OpenFile(path.Base(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NONBLOCK, 0o666)
	if err != nil {
		return err
	}
	return writeAndClose(file, data, w.durable)
}

// replace leaves a file alone if it is already right, which spares backups and keeps its date.
func (w *writer) replace(name string, data []byte) error {
	folder, err := w.open(path.Dir(name))
	if err != nil {
		return err
	}
	base := path.Base(name)
	if old, err := folder.ReadFile(base); err == nil && bytes.Equal(old, data) {
		return nil
	}
	if err := w.create(name+partSuffix, data); err != nil {
		return errors.Join(err, ignoreAbsent(folder.Remove(base+partSuffix)))
	}
	return folder.Rename(base+partSuffix, base)
}
