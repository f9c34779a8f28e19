// Package ui describes parts of a page as trees of Nodes and, in the browser, keeps the document
// in step with them. No markup is ever parsed, so whatever a channel file says stays text.
package ui

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// Node is an element or, when Tag is empty, a run of text.
type Node struct {
	Tag      string
	Text     string
	Attrs    []Attr
	Children []*Node

	drawn drawn //nolint:unused // only the js build draws
}

// Attr is an attribute of an element.
type Attr struct{ Name, Value string }

// El makes an element from its tag and space-separated classes, such as "p muted small".
// Nil children are left out.
func El(tagAndClasses string, children ...*Node) *Node {
	tag, classes, _ := strings.Cut(tagAndClasses, " ")
	node := &Node{Tag: tag}
	if classes != "" {
		node.Attr("class", classes)
	}
	return node.Add(children...)
}

// Text makes a run of text.
func Text(text string) *Node { return &Node{Text: text} }

// Say makes an element that holds only text.
func Say(tagAndClasses, text string) *Node { return El(tagAndClasses, Text(text)) }

// Button is a Control that looks like the site's buttons.
func Button(classes, label, action, value string) *Node {
	return Control(strings.TrimSpace("button "+classes), label, action, value)
}

// Control makes a button, with just these classes, that reports the action and value to OnAction.
func Control(classes, label, action, value string) *Node {
	return Say("button "+classes, label).Attr("type", "button").Action(action, value)
}

// Link makes a link that opens in a new tab or, unless the URL is http or https, plain text.
func Link(url, label string) *Node {
	if !weburl.IsWeb(url) {
		return Say("span", label)
	}
	return Say("a", label).Attr("href", url).Attr("target", "_blank").Attr("rel", "noreferrer")
}

// If is the node when the condition holds, and otherwise nil.
func If(condition bool, node *Node) *Node {
	if condition {
		return node
	}
	return nil
}

// Add appends the children that are not nil.
func (n *Node) Add(children ...*Node) *Node {
	for _, child := range children {
		if child != nil {
			n.Children = append(n.Children, child)
		}
	}
	return n
}

// Attr sets an attribute. "style", "value" and "checked" also work under a strict content security
// policy and on controls that the user has changed. An element whose "data-key" changes is replaced.
func (n *Node) Attr(name, value string) *Node {
	for i := range n.Attrs {
		if n.Attrs[i].Name == name {
			n.Attrs[i].Value = value
			return n
		}
	}
	if n.Attrs == nil {
		n.Attrs = make([]Attr, 0, 2)
	}
	n.Attrs = append(n.Attrs, Attr{name, value})
	return n
}

// Flag sets a boolean attribute, such as "disabled", when on is true.
func (n *Node) Flag(name string, on bool) *Node {
	if on {
		n.Attr(name, "")
	}
	return n
}

// Class adds a class when on is true.
func (n *Node) Class(name string, on bool) *Node {
	if !on {
		return n
	}
	if classes, ok := n.Get("class"); ok {
		name = classes + " " + name
	}
	return n.Attr("class", name)
}

// Action makes a click on the element report the action and value to OnAction.
func (n *Node) Action(action, value string) *Node {
	return n.Attr("data-action", action).Attr("data-value", value)
}

// Get returns an attribute's value, and whether the element has it.
func (n *Node) Get(name string) (string, bool) {
	for _, attr := range n.Attrs {
		if attr.Name == name {
			return attr.Value, true
		}
	}
	return "", false
}

// All yields the node and everything below it, in document order.
func (n *Node) All(yield func(*Node) bool) { n.walk(yield) }

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}
