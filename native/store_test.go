package native

import (
	"testing"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
)

func TestDiskStoreKeepsTheContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) snapshot.Store { return diskStore{dir: t.TempDir(), durable: true} })
}
