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
	actionFolder  = "bar-folder"
	actionEarlier = "bar-earlier"
	actionLater   = "bar-later"

	// pageSize bounds the rows that one folder shows at a time, and so the cost of drawing.
	pageSize = 100
)

// State is what the user has opened and selected. The zero State has every channel closed.
type State struct {
	// Open is the ID of the unfolded channel.
	Open string
	// UnreadOnly hides what does not gleam, but for the open channel and the selected row.
	UnreadOnly bool

	// Rows are named by keys: the channel's ID, "|", then ".index" for each step down.
	selected string
	unfolded map[string]bool
	pages    map[string]int
	// closed holds the subscriber's own folders that are folded.
	closed map[string]bool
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
	case actionFolder:
		s.closed[key] = !s.closed[key]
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
	for depth := range channel.Folder {
		delete(s.closed, pathKey(channel.Folder[:depth+1]))
	}
	node := channel.Root
	for _, index := range path {
		key := s.selected
		s.selected = childKey(key, index)
		if row, listed := slices.BinarySearch(s.rows(channel, node, key), index); listed {
			s.unfolded[key], s.pages[key] = true, row/pageSize
		}
		node = node.Children[index]
	}
}

// Close folds the open channel, and selects nothing.
func (s *State) Close() { s.Open, s.selected = "", "" }

// Follow keeps the same rows selected and unfolded when a channel's items have moved.
func (s *State) Follow(id string, old, current *cdfcore.Node) {
	s.selected = movedKey(s.selected, id, old, current)
	s.unfolded, s.pages = moveKeys(s.unfolded, id, old, current), moveKeys(s.pages, id, old, current)
}

func moveKeys[T any](rows map[string]T, id string, old, current *cdfcore.Node) map[string]T {
	moved := make(map[string]T, len(rows))
	for key, value := range rows {
		if key = movedKey(key, id, old, current); key != "" {
			moved[key] = value
		}
	}
	return moved
}

// movedKey is empty for a row that has gone.
func movedKey(key, id string, old, current *cdfcore.Node) string {
	if own, _ := splitKey(key); own != id {
		return key
	}
	moved := rootKey(id)
	for _, index := range steps(key) {
		if index < 0 || index >= len(old.Children) {
			return ""
		}
		old = old.Children[index]
		at := slices.IndexFunc(current.Children, func(n *cdfcore.Node) bool { return n.URL == old.URL && n.Title == old.Title })
		if at < 0 && old.URL != "" {
			at = slices.IndexFunc(current.Children, func(n *cdfcore.Node) bool { return n.URL == old.URL })
		}
		if at < 0 {
			return ""
		}
		current, moved = current.Children[at], childKey(moved, at)
	}
	return moved
}

func (s *State) prepare() {
	if s.closed == nil {
		s.unfolded, s.pages, s.closed = map[string]bool{}, map[string]int{}, map[string]bool{}
	}
}

func (s *State) firstRow(folderKey string, rows int) int {
	return max(0, min(s.pages[folderKey], (rows-1)/pageSize)) * pageSize
}

// rows are the indexes of the children that a folder shows.
func (s *State) rows(channel Channel, folder *cdfcore.Node, key string) []int {
	indexes := make([]int, 0, len(folder.Children))
	for index, child := range folder.Children {
		if child.Listed() && (!s.UnreadOnly || channel.gleams(child) || strings.HasPrefix(s.selected+".", childKey(key, index)+".")) {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

func pathKey(folder []string) string { return strings.Join(folder, "\n") }

func rootKey(id string) string { return id + "|" }

func childKey(key string, index int) string { return key + "." + strconv.Itoa(index) }

func splitKey(key string) (id, path string) {
	bar := strings.LastIndexByte(key, '|')
	return key[:max(bar, 0)], key[bar+1:]
}

// steps are a key's child indexes, with -1 for one that is no number.
func steps(key string) (indexes []int) {
	_, path := splitKey(key)
	for _, step := range strings.Split(path, ".")[1:] {
		index, err := strconv.Atoi(step)
		if err != nil {
			index = -1
		}
		indexes = append(indexes, index)
	}
	return indexes
}

func find(channels []Channel, key string) *cdfcore.Node {
	id, _ := splitKey(key)
	at := slices.IndexFunc(channels, func(channel Channel) bool { return channel.ID == id })
	if at < 0 {
		return nil
	}
	node := channels[at].Root
	for _, index := range steps(key) {
		if index < 0 || index >= len(node.Children) {
			return nil
		}
		node = node.Children[index]
	}
	return node
}
