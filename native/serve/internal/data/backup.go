package data

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Backup copies a data folder, whether or not it is in use, into a new folder. The copy is the original as it was at
// one moment, and can be served as it is.
func Backup(ctx context.Context, dir, out string) (err error) {
	if !exists(filepath.Join(dir, databaseName)) {
		return fmt.Errorf("%s is not a data folder: name the server's with --data", dir)
	}
	if entries, err := os.ReadDir(out); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists already: a backup goes into a new or an empty folder", out)
	}
	only := flock.New(filepath.Join(dir, "backup.lock"))
	if locked, err := only.TryLock(); err != nil {
		return err
	} else if !locked {
		return fmt.Errorf("another backup of %s is running", dir)
	}
	defer only.Close()

	frozen := filepath.Join(dir, "backup.part")
	defer os.RemoveAll(frozen)
	if err := errors.Join(os.RemoveAll(frozen), os.MkdirAll(out, 0o700)); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			for _, name := range []string{valuesName, tokenName, databaseName + ".part"} {
				_ = os.RemoveAll(filepath.Join(out, name))
			}
		}
	}()
	if err := freeze(ctx, dir, frozen); err != nil {
		return err
	}
	if err := copyTree(ctx, frozen, out, copyFile, syncFolder); err != nil {
		return err
	}
	// Until the database has its name, the folder is refused as no data folder.
	database := filepath.Join(out, databaseName)
	return errors.Join(os.Rename(database+".part", database), syncFolder(out))
}

// freeze copies the rows while no value can come or go, and keeps each value by a second link to its file.
func freeze(ctx context.Context, dir, frozen string) error {
	lock := flock.New(filepath.Join(dir, valuesLock))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if err := os.Mkdir(frozen, 0o700); err != nil {
		return err
	}
	db, err := openDatabase(filepath.Join(dir, databaseName))
	if err != nil {
		return err
	}
	defer db.Close()
	target, err := filepath.Abs(filepath.Join(frozen, databaseName+".part"))
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, "VACUUM INTO ?", target); err != nil {
		return fmt.Errorf("the rows could not be copied: %w", err)
	}
	if token := filepath.Join(dir, tokenName); exists(token) {
		if err := copyFile(token, filepath.Join(frozen, tokenName)); err != nil {
			return err
		}
	}
	return copyTree(ctx, filepath.Join(dir, valuesName), filepath.Join(frozen, valuesName), linkFile, func(string) error { return nil })
}

// copyTree calls done for each folder that it has filled.
func copyTree(ctx context.Context, from, to string, file func(from, to string) error, done func(dir string) error) error {
	entries, err := os.ReadDir(from)
	if err := errors.Join(err, ctx.Err(), os.MkdirAll(to, 0o700)); err != nil {
		return err
	}
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		if entry.IsDir() {
			err = copyTree(ctx, source, target, file, done)
		} else {
			err = file(source, target)
		}
		if err != nil {
			return err
		}
	}
	return done(to)
}

// linkFile copies on a file system that has no links.
func linkFile(from, to string) error {
	if os.Link(from, to) == nil {
		return nil
	}
	return copyFile(from, to)
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return writeFile(to, source)
}
