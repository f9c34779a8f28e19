package bar

import (
	"slices"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
)

const (
	actionOpen    = "bar-open"
	actionSelect  = "bar-select"
	actionFold    = "bar-fold"
	actionEarlier = "bar-earlier"
	actionLater   = "bar-later"

	// pageSize bounds the rows that one folder shows at a time, and so the cost of drawing.
	pageSize = 100
)

// State is what the user has opened and selected. The zero State has every channel closed.
type State struct {
	// Open is the ID of the unfolded channel.
	Open string

	// Rows are named by keys: the channel's ID, "|", then ".index" for each step down.
	selected string
	unfolded map[string]bool
	pages    map[string]int
}

// Act applies an action from ui.OnAction or Bind, and reports whether it was one of the bar's.
// If the user chose a row or a button, node is what it stands for, and Open names its channel.
func (s *State) Act(channels []Channel, action, key string) (node *cdfcore.Node, handled bool) {
	s.prepare()
	switch action {
	case actionEarlier:
		s.pages[key]--
	case actionLater:
		s.pages[key]++
	case actionFold:
		if id, path := splitKey(key); path != "" {
			s.unfolded[key] = !s.unfolded[key]
		} else if s.Open == id {
			s.Open = ""
		} else {
			s.Open = id
		}
	case actionOpen, actionSelect:
		if node = find(channels, key); node != nil {
			s.Open, _ = splitKey(key)
			s.selected = key
			s.unfolded[key] = !s.unfolded[key]
		}
	default:
		return nil, false
	}
	return node, true
}

// Selected is the node of the selected row, or nil.
func (s *State) Selected(channels []Channel) *cdfcore.Node { return find(channels, s.selected) }

// Reveal selects the node that the child indexes lead to from the channel's root, and brings its
// row into the pane by unfolding the folders above it.
func (s *State) Reveal(channel Channel, path []int) {
	s.prepare()
	s.Open, s.selected = channel.ID, rootKey(channel.ID)
	node := channel.Root
	for _, index := range path {
		if row, listed := slices.BinarySearch(listedChildren(node), index); listed {
			s.unfolded[s.selected] = true
			s.pages[s.selected] = row / pageSize
		}
		node, s.selected = node.Children[index], childKey(s.selected, index)
	}
}

func (s *State) prepare() {
	if s.unfolded == nil {
		s.unfolded, s.pages = map[string]bool{}, map[string]int{}
	}
}

func (s *State) firstRow(folderKey string, rows int) int {
	return max(0, min(s.pages[folderKey], (rows-1)/pageSize)) * pageSize
}

func listedChildren(folder *cdfcore.Node) []int {
	indexes := make([]int, 0, len(folder.Children))
	for index, child := range folder.Children {
		if child.Listed() {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

func rootKey(id string) string { return id + "|" }

func childKey(key string, index int) string { return key + "." + strconv.Itoa(index) }

func splitKey(key string) (id, path string) {
	bar := strings.LastIndexByte(key, '|')
	return key[:max(bar, 0)], key[bar+1:]
}

func find(channels []Channel, key string) *cdfcore.Node {
	id, path := splitKey(key)
	at := slices.IndexFunc(channels, func(channel Channel) bool { return channel.ID == id })
	if at < 0 {
		return nil
	}
	node := channels[at].Root
	for _, step := range strings.Split(path, ".")[1:] {
		index, err := strconv.Atoi(step)
		if err != nil || index < 0 || index >= len(node.Children) {
			return nil
		}
		node = node.Children[index]
	}
	return node
}
