package assist

import (
	"sort"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// PathAt gives the child indexes that lead from root to the innermost channel or item whose
// source holds the offset. It is empty for the root itself.
func PathAt(root *cdfcore.Node, offset int) []int {
	var path []int
	for node := root; ; {
		children := node.Children
		index := sort.Search(len(children), func(i int) bool { return children[i].Source.Start > offset }) - 1
		if index < 0 || offset > children[index].Source.End {
			return path
		}
		path, node = append(path, index), children[index]
	}
}

// lastStartingBy is the index of the last element that starts at or before the offset, or -1.
func lastStartingBy(siblings []*syntax.Element, offset int) int {
	return sort.Search(len(siblings), func(i int) bool { return siblings[i].Start > offset }) - 1
}

// elementAt is the innermost element that holds the offset, or nil.
func elementAt(tree *syntax.Tree, offset int) (found *syntax.Element) {
	for siblings := tree.Top; ; siblings = found.Children {
		index := lastStartingBy(siblings, offset)
		if index < 0 || offset >= siblings[index].End {
			return found
		}
		found = siblings[index]
	}
}

func holds(span syntax.Span, offset int) bool { return span.Start <= offset && offset < span.End }
