// Package data is an instance's data folder: rows in SQLite, values in files, the owner's token, and backups of them.
package data

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const (
	databaseName = "rows.db"
	valuesName   = "values"
	tokenName    = "owner-token"
	scratchName  = "tmp"
	// The server holds serveLock while it runs, and shares valuesLock each time that it adds or removes a value.
	serveLock  = "serve.lock"
	valuesLock = "values.lock"
)

// Folder is a data folder that this process alone has open.
type Folder struct {
	Rows   *Rows
	Values *Values
	dir    string
	lock   *flock.Flock
}

// Open makes the folder if need be. It refuses one that is in use, or that holds something else.
func Open(dir string) (_ *Folder, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := refuseOtherFiles(dir); err != nil {
		return nil, err
	}
	f := &Folder{dir: dir, lock: flock.New(filepath.Join(dir, serveLock))}
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("the data folder %s is in use by another channelbar serve", dir)
	}
	defer func() {
		if err != nil {
			_ = f.Close()
		}
	}()
	// The database holds sites' passwords, and the folder may have been made by someone else.
	if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o077 != 0 {
		_ = os.Chmod(dir, 0o700)
	}
	if f.Rows, err = openRows(filepath.Join(dir, databaseName)); err != nil {
		return nil, err
	}
	if err := errors.Join(os.RemoveAll(f.Scratch()), os.Mkdir(f.Scratch(), 0o700)); err != nil {
		return nil, err
	}
	f.Values, err = openValues(dir)
	return f, err
}

// refuseOtherFiles keeps a mistaken --data from having its tmp/ emptied.
func refuseOtherFiles(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, databaseName)); err == nil {
		return nil
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); name != serveLock && name != "lost+found" && !strings.HasPrefix(name, ".") {
			return fmt.Errorf("%s is not a data folder, and has other files such as %s: name an empty or a new one with --data", dir, name)
		}
	}
	return err
}

// Close lets another process open the folder.
func (f *Folder) Close() (err error) {
	if f.Values != nil {
		err = f.Values.root.Close()
	}
	if f.Rows != nil {
		err = errors.Join(err, f.Rows.db.Close())
	}
	return errors.Join(err, f.lock.Unlock())
}

// Scratch is a folder for files that need not outlast the process.
func (f *Folder) Scratch() string { return filepath.Join(f.dir, scratchName) }

// TokenPath is the file that Token reads.
func (f *Folder) TokenPath() string { return filepath.Join(f.dir, tokenName) }

// Token gives the owner's token, and makes it if there is none.
func (f *Folder) Token() (token string, isNew bool, err error) {
	kept, err := os.ReadFile(f.TokenPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", false, err
	}
	if token = strings.TrimSpace(string(kept)); token != "" {
		return token, false, nil
	}
	token = strings.ToLower(rand.Text())
	return token, true, writeFile(f.TokenPath(), strings.NewReader(token+"\n"))
}
