//go:build unix

package native

import (
	"errors"
	"io"
	"os"
	"syscall"
)

// lock takes a lock that the system drops when the process ends, however it ends.
func lock(path string) (io.Closer, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	// A file system that has no locks is used without.
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		_ = file.Close()
		return nil, errBusy
	}
	return file, nil
}
