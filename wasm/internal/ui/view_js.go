package ui

import "syscall/js"

const svgNamespace = "http://www.w3.org/2000/svg"

// drawn is the document's node that a Node is shown as.
type drawn = js.Value

// View is the content of one element, which only the View may change.
type View struct{ root *Node }

// NewView takes over the element with that id. Its present content stays until the first Draw.
func NewView(id string) *View { return &View{root: &Node{drawn: ByID(id).Value}} }

// Draw shows the nodes, touching only what differs from the last call, so that focus and scroll
// positions stay. The nodes must be newly built, and each used once.
func (v *View) Draw(nodes ...*Node) {
	if len(v.root.Children) == 0 {
		Wrap(v.root.drawn).SetTextContent("")
	}
	next := (&Node{drawn: v.root.drawn}).Add(nodes...)
	patchChildren(v.root, next, false)
	v.root = next
}

func create(node *Node, inSVG bool) js.Value {
	inSVG = inSVG || node.Tag == "svg"
	switch {
	case node.Tag == "":
		node.drawn = document.Call("createTextNode", node.Text)
		return node.drawn
	case inSVG:
		node.drawn = document.Call("createElementNS", svgNamespace, node.Tag)
	default:
		node.drawn = document.Call("createElement", node.Tag)
	}
	// Children come first, because a select takes its value only once it has options.
	for _, child := range node.Children {
		node.drawn.Call("appendChild", create(child, inSVG))
	}
	for _, attr := range node.Attrs {
		setAttribute(Wrap(node.drawn), attr)
	}
	return node.drawn
}

func patch(old, next *Node, inSVG bool) {
	oldKey, _ := old.Get("data-key")
	nextKey, _ := next.Get("data-key")
	if old.Tag != next.Tag || oldKey != nextKey {
		old.drawn.Call("replaceWith", create(next, inSVG))
		return
	}
	next.drawn = old.drawn
	if old.Text != next.Text {
		Wrap(next.drawn).SetNodeValue(next.Text)
	}
	patchChildren(old, next, inSVG || next.Tag == "svg")
	for _, attr := range old.Attrs {
		if _, kept := next.Get(attr.Name); !kept {
			removeAttribute(Wrap(next.drawn), attr.Name)
		}
	}
	for _, attr := range next.Attrs {
		if value, had := old.Get(attr.Name); !had || value != attr.Value {
			setAttribute(Wrap(next.drawn), attr)
		}
	}
}

func patchChildren(old, next *Node, inSVG bool) {
	for i, child := range next.Children {
		if i < len(old.Children) {
			patch(old.Children[i], child, inSVG)
		} else {
			next.drawn.Call("appendChild", create(child, inSVG))
		}
	}
	for _, gone := range old.Children[min(len(next.Children), len(old.Children)):] {
		Wrap(gone.drawn).Remove()
	}
}

func setAttribute(element Element, attr Attr) {
	switch attr.Name {
	case "style":
		element.Get("style").Set("cssText", attr.Value)
	case "checked":
		element.Set("checked", true)
	case "value":
		// What the user is typing is newer than anything drawn from it.
		if !element.Matches("input:focus, textarea:focus") {
			element.Set("value", attr.Value)
		}
	default:
		element.SetAttribute(attr.Name, attr.Value)
	}
}

func removeAttribute(element Element, name string) {
	if name == "checked" {
		element.Set("checked", false)
	}
	element.RemoveAttribute(name)
}
