package links

import "bytes"

// scanList finds the URLs of a space-separated list.
func scanList(value []byte) (spots []spot) {
	for i := skipSpace(value, 0); i < len(value); {
		end := skipTo(value, i, space)
		spots = append(spots, spot{start: i, end: end, kind: Mention})
		i = skipSpace(value, end)
	}
	return spots
}

// scanSrcset finds the candidates of a srcset, whose URLs may themselves hold commas.
func scanSrcset(value []byte) (spots []spot) {
	for i := 0; i < len(value); {
		if isSpace(value[i]) || value[i] == ',' {
			i++
			continue
		}
		end := i + len(bytes.TrimRight(value[i:skipTo(value, i, space)], ","))
		spots = append(spots, spot{start: i, end: end, kind: Asset})
		for i = end; i < len(value) && value[i] != ','; i++ {
			if value[i] == '(' {
				i = indexFrom(value, i, ')')
			}
		}
	}
	return spots
}

// ParseRefresh splits a Refresh header into its whole seconds and its URL. The delay is empty if
// a browser would ignore the header, and the URL if the page only reloads.
func ParseRefresh(header string) (delay, ref string) {
	value := []byte(header)
	delay, target, _ := scanRefresh(value)
	return delay, string(trimURL(value[target.start:target.end]))
}

// FormatRefresh is the reverse of ParseRefresh.
func FormatRefresh(delay, ref string) string {
	if ref == "" {
		return delay
	}
	return delay + "; url=" + ref
}

// scanRefresh follows HTML's "shared declarative refresh steps".
func scanRefresh(value []byte) (delay string, target spot, ok bool) {
	start := skipSpace(value, 0)
	i := start
	for i < len(value) && (isDigit(value[i]) || value[i] == '.') {
		i++
	}
	if i == start || i < len(value) && !isSpace(value[i]) && value[i] != ';' && value[i] != ',' {
		return "", spot{}, false
	}
	if delay = string(value[start:indexFrom(value[:i], start, '.')]); delay == "" {
		delay = "0"
	}
	if i = skipSpace(value, i); wordAt(value, i, ";") || wordAt(value, i, ",") {
		i = skipSpace(value, i+1)
	}
	if wordAt(value, i, "url") {
		if equals := skipSpace(value, i+len("url")); wordAt(value, equals, "=") {
			i = skipSpace(value, equals+1)
		}
	}
	if wordAt(value, i, `"`) || wordAt(value, i, "'") {
		return delay, spot{start: i + 1, end: indexFrom(value, i+1, value[i])}, true
	}
	return delay, spot{start: i, end: len(value)}, true
}
