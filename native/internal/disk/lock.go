package disk

import (
	"errors"
	"io"

	"github.com/gofrs/flock"
)

// ErrLocked means that another has the lock.
var ErrLocked = errors.New("it is in use")

// Lock takes a lock that lasts until it is closed or the process ends, however it ends.
func Lock(path string) (io.Closer, error) {
	lock := flock.New(path)
	switch taken, err := lock.TryLock(); {
	case errors.Is(err, errors.ErrUnsupported):
		// A file system that has no locks is used without.
	case err != nil:
		return nil, err
	case !taken:
		return nil, ErrLocked
	}
	return lock, nil
}
