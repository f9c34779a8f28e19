package data_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/native/serve/internal/data"
)

func open(t *testing.T, dir string) *data.Folder {
	t.Helper()
	folder, err := data.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = folder.Close() })
	return folder
}

func TestAFolderOfOtherFilesIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	kept := filepath.Join(dir, "tmp", "notes.txt")
	if err := errors.Join(os.Mkdir(filepath.Dir(kept), 0o700), os.WriteFile(kept, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	if _, err := data.Open(dir); err == nil || !strings.Contains(err.Error(), "is not a data folder") {
		t.Error(err)
	}
	if _, err := os.Stat(kept); err != nil {
		t.Error(err)
	}
}

// The writer does what an update does, as fast as it can: it stores a value, names it, and deletes the one before.
func TestABackupHasTheValuesThatItsRowsName(t *testing.T) {
	dir, name := filepath.Join(t.TempDir(), "a folder? #1 100%"), platform.Name{Kind: platform.Channel, ID: "a"}
	live := open(t, dir)
	step := func(n int) error {
		key := "a/" + strconv.Itoa(n)
		return errors.Join(live.Values.Put(key, []byte(key)),
			live.Rows.Commit(name, data.Changes{Rows: map[string][]byte{"newest": []byte(key)}}),
			live.Values.Delete("a/"+strconv.Itoa(n-1)))
	}
	writing, stop := context.WithCancel(t.Context())
	defer stop()
	ended := make(chan error)
	err := step(0)
	go func() {
		for n := 1; err == nil && writing.Err() == nil; n++ {
			err = step(n)
		}
		ended <- err
	}()
	for range 3 {
		out := filepath.Join(t.TempDir(), "backup")
		if err := data.Backup(t.Context(), dir, out); err != nil {
			t.Fatal(err)
		}
		restored := open(t, out)
		key, _ := restored.Rows.Get(name, "newest")
		if value, err := restored.Values.Get(string(key)); err != nil || string(value) != string(key) {
			t.Errorf("the rows name %q, which holds %q: %v", key, value, err)
		}
	}
	stop()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}
