package native

import (
	"errors"
	"io"
	"os"
	"syscall"
)

// lock opens the file unshared, which lasts until the process ends, however it ends.
func lock(path string) (io.Closer, error) {
	const sharingViolation = syscall.Errno(32)
	name, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	handle, err := syscall.CreateFile(name, syscall.GENERIC_WRITE, 0, nil, syscall.OPEN_ALWAYS, syscall.FILE_ATTRIBUTE_NORMAL, 0)
	if errors.Is(err, sharingViolation) {
		return nil, errBusy
	} else if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}
