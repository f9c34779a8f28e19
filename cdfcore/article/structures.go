package article

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// partsOf are an element's children, without comments and white space.
func partsOf(parent *html.Node) (parts []*html.Node) {
	for n := range parent.ChildNodes() {
		if n.Type == html.ElementNode && droppedTags[n.Data] == "" || n.Type == html.TextNode && !isBlank(n) {
			parts = append(parts, n)
		}
	}
	return parts
}

func (w *writer) list(list *html.Node, c context) {
	parts := partsOf(list)
	// Old pages use a list without items to indent.
	if !slices.ContainsFunc(parts, func(n *html.Node) bool { return n.DataAtom == atom.Li }) {
		w.wrap("div", list, c)
		return
	}
	start := ""
	if list.DataAtom == atom.Ol {
		start = number(list, "start", 0, 1<<30)
	}
	w.start(list.Data, attribute(list, "id"), "start", start)
	for i, n := range parts {
		// What stands between items joins the one before it.
		if i > 0 && n.DataAtom == atom.Li {
			w.end("li")
		}
		if n.DataAtom == atom.Li {
			w.start("li", attribute(n, "id"))
			w.children(n, c)
			continue
		}
		if i == 0 {
			w.start("li", "")
		}
		w.node(n, c)
	}
	w.end("li")
	w.end(list.Data)
}

// isGlossary reports whether a DL is terms followed by their definitions, and nothing else.
func isGlossary(list *html.Node) bool {
	parts := partsOf(list)
	return len(parts) > 0 && parts[0].DataAtom == atom.Dt && parts[len(parts)-1].DataAtom == atom.Dd &&
		!slices.ContainsFunc(parts, func(n *html.Node) bool { return n.DataAtom != atom.Dt && n.DataAtom != atom.Dd })
}

func (w *writer) glossary(list *html.Node, c context) {
	w.start("dl", attribute(list, "id"))
	for _, n := range partsOf(list) {
		c.inline = n.DataAtom == atom.Dt
		w.wrap(n.Data, n, c)
	}
	w.end("dl")
}

func rowsOf(table *html.Node) (rows []*html.Node) {
	for n := range table.ChildNodes() {
		switch n.DataAtom {
		case atom.Tr:
			rows = append(rows, n)
		case atom.Thead, atom.Tbody, atom.Tfoot:
			rows = append(rows, rowsOf(n)...)
		}
	}
	return rows
}

// isData tells a table of data from one that lays a page out, whose cells a narrow screen must show one under another.
func isData(table *html.Node) bool {
	rows, columns, headed := rowsOf(table), 0, false
	for _, row := range rows {
		cells := partsOf(row)
		columns = max(columns, len(cells))
		for _, cell := range cells {
			if headed = headed || cell.DataAtom == atom.Th; cell.DataAtom != atom.Th && cell.DataAtom != atom.Td || !headed && textLength(cell) > 600 {
				return false
			}
		}
	}
	if headed && attribute(table, "role") != "presentation" {
		return true
	}
	return len(rows) > 1 && columns > 1 && textLength(table) > 0 &&
		find(table, func(n *html.Node) bool { return n.DataAtom == atom.Table || isHeading(n) }) == nil
}

func (w *writer) table(table *html.Node, c context) {
	w.start("div", attribute(table, "id"), "class", "table")
	for n := range table.ChildNodes() {
		if n.DataAtom == atom.Caption {
			w.node(n, c)
		}
	}
	w.raw("<table><tbody>")
	for _, row := range rowsOf(table) {
		w.start("tr", attribute(row, "id"))
		for _, cell := range partsOf(row) {
			c.inline = cell.DataAtom == atom.Th
			w.wrap(cell.Data, cell, c, "colspan", number(cell, "colspan", 2, 1000), "rowspan", number(cell, "rowspan", 2, 1000))
		}
		w.end("tr")
	}
	w.raw("</tbody></table></div>")
}
