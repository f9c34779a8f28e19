package data

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/channelbar/channelbar/internal/platform"
)

const formatVersion = 1

const schema = `
CREATE TABLE IF NOT EXISTS rows (kind TEXT, id TEXT, key TEXT, value BLOB NOT NULL, PRIMARY KEY (kind, id, key));
CREATE TABLE IF NOT EXISTS alarms (kind TEXT, id TEXT, due_ms INTEGER NOT NULL, PRIMARY KEY (kind, id)) WITHOUT ROWID;`

// Rows holds every partition's rows and alarm.
type Rows struct {
	db        *sql.DB
	get, keys *sql.Stmt
	// writing queues the writers, which SQLite would make poll.
	writing sync.Mutex
}

// Changes are committed together.
type Changes struct {
	// Wipe removes the rows that there were before Rows is applied.
	Wipe bool
	// Rows has nil for a key that is to be deleted.
	Rows map[string][]byte
	// Alarm is nil to leave the alarm as it is, and zero to remove it.
	Alarm *time.Time
}

func openDatabase(path string) (*sql.DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// A value is deleted only after the rows have stopped naming it, so a commit must not be lost to a power cut.
	options := url.Values{"_pragma": {"busy_timeout(30000)", "synchronous(FULL)", "cache_size(-1024)", "journal_size_limit(8388608)"}}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: options.Encode()}
	return sql.Open("sqlite", address.String())
}

func openRows(path string) (*Rows, error) {
	db, err := openDatabase(path)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(4)
	db.SetMaxIdleConns(4)
	rows := &Rows{db: db}
	if err := rows.prepare(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return rows, nil
}

func (r *Rows) prepare() (err error) {
	var version int
	if err := r.db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > formatVersion {
		return errors.New("it was written by a newer Channelbar")
	}
	if _, err := r.db.Exec(fmt.Sprintf("PRAGMA journal_mode = WAL; %s PRAGMA user_version = %d", schema, formatVersion)); err != nil {
		return err
	}
	if r.get, err = r.db.Prepare("SELECT value FROM rows WHERE kind = ? AND id = ? AND key = ?"); err != nil {
		return err
	}
	r.keys, err = r.db.Prepare("SELECT key FROM rows WHERE kind = ? AND id = ? AND key >= ? AND key < ? ORDER BY key")
	return err
}

// Get gives nil for a missing key.
func (r *Rows) Get(name platform.Name, key string) (value []byte, err error) {
	switch err := r.get.QueryRow(string(name.Kind), name.ID, key).Scan(&value); {
	case errors.Is(err, sql.ErrNoRows):
		return nil, nil
	case err == nil && value == nil:
		return []byte{}, nil
	default:
		return value, err
	}
}

// Keys are sorted.
func (r *Rows) Keys(name platform.Name, prefix string) (keys []string, err error) {
	found, err := r.keys.Query(string(name.Kind), name.ID, prefix, prefix+"\xff")
	if err != nil {
		return nil, err
	}
	defer found.Close()
	for found.Next() {
		var key string
		if err := found.Scan(&key); err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, found.Err()
}

// Alarms gives every alarm that is set.
func (r *Rows) Alarms() (map[platform.Name]time.Time, error) {
	found, err := r.db.Query("SELECT kind, id, due_ms FROM alarms")
	if err != nil {
		return nil, err
	}
	defer found.Close()
	alarms := map[platform.Name]time.Time{}
	for found.Next() {
		var name platform.Name
		var due int64
		if err := found.Scan(&name.Kind, &name.ID, &due); err != nil {
			return nil, err
		}
		alarms[name] = time.UnixMilli(due)
	}
	return alarms, found.Err()
}

// Commit makes all of the changes or none.
func (r *Rows) Commit(name platform.Name, changes Changes) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	tx, err := r.db.Begin()
	if err != nil {
		return err
	}
	exec := func(statement string, arguments ...any) {
		if err == nil {
			_, err = tx.Exec(statement, append([]any{string(name.Kind), name.ID}, arguments...)...)
		}
	}
	if changes.Wipe {
		exec("DELETE FROM rows WHERE kind = ? AND id = ?")
	}
	for key, value := range changes.Rows {
		if value == nil {
			exec("DELETE FROM rows WHERE kind = ? AND id = ? AND key = ?", key)
		} else {
			exec("REPLACE INTO rows VALUES (?, ?, ?, coalesce(?, x''))", key, value)
		}
	}
	switch {
	case changes.Alarm == nil:
	case changes.Alarm.IsZero():
		exec("DELETE FROM alarms WHERE kind = ? AND id = ?")
	default:
		exec("REPLACE INTO alarms VALUES (?, ?, ?)", changes.Alarm.UnixMilli())
	}
	if err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}
