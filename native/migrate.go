package native

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

// migrate brings the label of version 1 up to date. The snapshots and the journal see to themselves.
func (f *lockedFolder) migrate() error {
	if f.label.Version == folderVersion {
		return nil
	}
	files := stamps{}
	for name := range f.label.Files {
		files[name] = unfinished
	}
	if err := f.writeStamps(files); err != nil {
		return err
	}
	f.label.Version, f.label.Files = folderVersion, nil
	return f.writeLabel(f.label)
}

// optionsOfVersion1 finds the --user and --level of a folder that did not remember them. Its journal
// has the name, and a hash of the settings that only one level can give.
func (s state) optionsOfVersion1(url string) (options Options) {
	var journal struct{ Settings, Username string }
	if data, err := s.journal().Get("state"); err != nil || json.Unmarshal(data, &journal) != nil {
		return options
	}
	options.Username = journal.Username
	for level := range 4 {
		sum := sha256.Sum256(fmt.Appendln(nil, url, false, level, 0, journal.Username, "", "Local"))
		if journal.Settings == fmt.Sprintf("%x", sum[:8]) {
			options.Overrides.Level = &level
		}
	}
	return options
}
