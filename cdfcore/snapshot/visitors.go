package snapshot

import (
	"slices"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// ForVisitors is the snapshot without the URLs that their site has taken down: they are skips in
// its index and its manifest, and its channel does not list them.
func (s *Snapshot) ForVisitors() *Snapshot {
	if s == nil {
		return nil
	}
	view := *s
	view.visitor = true
	if len(s.VisitorParts) > 0 {
		view.ManifestParts = s.VisitorParts
	}
	return &view
}

// ForVisitors is the head without the URLs that their site has taken down.
func (h *Head) ForVisitors() *Head {
	return &Head{h.Version, h.Current.ForVisitors(), h.Previous.ForVisitors(), h.Settled.ForVisitors()}
}

// Hides reports whether s is a visitor's view that may leave something out.
func (s *Snapshot) Hides() bool { return s.visitor && s.TakenDown > 0 }

func (s *Snapshot) withoutHidden(store Getter, model []byte) ([]byte, error) {
	channel, err := ParseChannel(model)
	if err != nil {
		return nil, err
	}
	hidden := map[string]bool{}
	err = s.eachRecord(store, func(r *record) bool {
		if r.takenDown != "" {
			hidden[r.url] = true
		}
		return len(hidden) < s.TakenDown
	})
	if err != nil {
		return nil, err
	}
	var prune func(*cdfcore.Node)
	prune = func(parent *cdfcore.Node) {
		parent.Children = slices.DeleteFunc(parent.Children, func(node *cdfcore.Node) bool {
			if prune(node); !hidden[weburl.StripFragment(node.URL)] {
				return false
			}
			// A section stays for the sake of what is under it.
			node.URL, node.Abstract = "", ""
			return len(node.Children) == 0
		})
	}
	prune(&channel.Node)
	return EncodeChannel(channel)
}
