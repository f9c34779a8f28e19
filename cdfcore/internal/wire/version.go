package wire

import (
	"encoding/json"
	"errors"
	"fmt"
)

// ErrNewer reports data in a format that this program is too old to read.
var ErrNewer = errors.New("the stored data was written by a newer version of Channelbar")

// CheckVersion refuses a format that is newer than the known one, or that never existed.
func CheckVersion(found, known int) error {
	switch {
	case found > known:
		return fmt.Errorf("%w (format %d; this one reads format %d)", ErrNewer, found, known)
	case found < 1:
		return fmt.Errorf("the stored data is in an unknown format (%d)", found)
	}
	return nil
}

// DecodeVersioned decodes a JSON object whose "version" must pass CheckVersion. A newer version is
// reported as such even when its fields no longer fit.
func DecodeVersioned(data []byte, known int, into any) error {
	var format struct {
		Version int `json:"version"`
	}
	err := json.Unmarshal(data, &format)
	if err == nil {
		if err := CheckVersion(format.Version, known); err != nil {
			return err
		}
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}
