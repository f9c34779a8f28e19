package ui

import "encoding/binary"

// Append encodes a tree, so that one built in a Web Worker can be drawn by the page. JSON would
// cost more than the rest of a keystroke.
func Append(wire []byte, node *Node) []byte {
	wire = appendString(wire, node.Tag)
	if node.Tag == "" {
		return appendString(wire, node.Text)
	}
	wire = binary.AppendUvarint(wire, uint64(len(node.Attrs)))
	for _, attr := range node.Attrs {
		wire = appendString(appendString(wire, attr.Name), attr.Value)
	}
	wire = binary.AppendUvarint(wire, uint64(len(node.Children)))
	for _, child := range node.Children {
		wire = Append(wire, child)
	}
	return wire
}

func appendString(wire []byte, text string) []byte {
	return append(binary.AppendUvarint(wire, uint64(len(text))), text...)
}

// Decode reads the trees that calls of Append wrote. It is not for data from anywhere else.
func Decode(wire []byte) (nodes []*Node) {
	for d := (decoder{wire: wire, text: string(wire)}); d.at < len(wire); {
		nodes = append(nodes, d.node())
	}
	return nodes
}

type decoder struct {
	wire []byte
	// text is a copy of wire that all decoded strings share.
	text string
	at   int
}

func (d *decoder) node() *Node {
	node := &Node{Tag: d.string()}
	if node.Tag == "" {
		node.Text = d.string()
		return node
	}
	node.Attrs = make([]Attr, d.count())
	for i := range node.Attrs {
		node.Attrs[i] = Attr{d.string(), d.string()}
	}
	node.Children = make([]*Node, d.count())
	for i := range node.Children {
		node.Children[i] = d.node()
	}
	return node
}

func (d *decoder) count() int {
	count, length := binary.Uvarint(d.wire[d.at:])
	d.at += length
	return int(count)
}

func (d *decoder) string() string {
	length := d.count()
	d.at += length
	return d.text[d.at-length : d.at]
}
