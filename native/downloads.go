package native

import (
	"crypto/sha256"

	"github.com/channelbar/channelbar/internal/driver"
)

// maxDownloadBytes is about the garbage that a crawl leaves between collections anyway.
const maxDownloadBytes = 64 << 20

// downloads keeps an update's bodies, so that writing their files need not read and decompress them
// again. An update with too many keeps none, as it would gain little for the memory.
type downloads struct {
	driver.Jobs
	bodies map[[sha256.Size]byte][]byte
	size   int
}

// Ended implements driver.Jobs.
func (d *downloads) Ended() (driver.Outcome, bool) {
	outcome, ended := d.Jobs.Ended()
	if result := &outcome.Result; d.bodies != nil && len(result.Body) > 0 && result.SHA256 != [sha256.Size]byte{} {
		d.bodies[result.SHA256] = result.Body
		if d.size += cap(result.Body); d.size > maxDownloadBytes {
			d.bodies = nil
		}
	}
	return outcome, ended
}
