package disk

import (
	"testing"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
)

func TestDiskStoreKeepsTheContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) snapshot.Store { return Store{Dir: t.TempDir(), Durable: true} })
}
