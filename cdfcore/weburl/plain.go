package weburl

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// Most references are already in normal form and need only be joined to their base, which is
// some twenty times quicker than parsing them. This file recognises those; whatever would need
// encoding, case folding or any other rewriting is left to the library.

// marks say what kinds of byte a text has.
type marks uint8

const (
	needsEncoding marks = 1 << iota
	questionMark
	hashMark
	colon
	notInHost
	// mayOpenDots is a "." or "%". It counts only at the start of a segment, so it stands next to slash.
	mayOpenDots
	slash
)

var marksOfByte = func() (table [256]marks) {
	const inHost = "abcdefghijklmnopqrstuvwxyz0123456789-."
	const plain = inHost + "ABCDEFGHIJKLMNOPQRSTUVWXYZ_~!$&()*+,;=:@/?#%"
	table['?'], table['#'], table[':'], table['/'] = questionMark, hashMark, colon, slash
	table['.'], table['%'] = mayOpenDots, mayOpenDots
	for c := range table {
		if strings.IndexByte(plain, byte(c)) < 0 {
			table[c] |= needsEncoding
		}
		if strings.IndexByte(inHost, byte(c)) < 0 {
			table[c] |= notInHost
		}
	}
	return table
}()

// marksOf reads a text once and without a branch, which under wasm is what costs.
func marksOf(text string) (found marks) {
	previous := slash
	for i := range len(text) {
		current := marksOfByte[text[i]]
		found |= current & (^mayOpenDots | previous>>1)
		previous = current
	}
	return found
}

func (u URL) resolvePlain(ref string) (URL, bool) {
	resolved, ok := u.resolveAsWritten(ref)
	if !ok && strings.Contains(ref, `\`) && !strings.ContainsAny(ref, "?#") {
		return u.resolveAsWritten(strings.ReplaceAll(ref, `\`, "/")) // as files written on Windows have it
	}
	return resolved, ok
}

func (u URL) resolveAsWritten(ref string) (URL, bool) {
	if ref == "" {
		return URL{}, false
	}
	if ref[0] == 'h' && IsWeb(ref) {
		return u.plainAbsolute(ref)
	}
	if !u.IsWeb() {
		return URL{}, false
	}
	var keep int
	switch ref[0] {
	case '/':
		if keep = int(u.path); strings.HasPrefix(ref, "//") {
			return u.plainAbsolute(u.Scheme() + ":" + ref)
		}
	case '?':
		keep = int(u.query)
	case '#':
		keep = int(u.fragment)
	default:
		keep, ref = u.climb(ref)
	}
	found := marksOf(ref)
	if !isPlainTail(ref, found) || found&colon != 0 && strings.Contains(ref[:indexOrEnd(ref, '/')], ":") {
		return URL{}, false
	}
	return u.withHref(u.href[:keep]+ref, keep > int(u.query) || found&(questionMark|hashMark) != 0), true
}

// climb takes the leading "./" and "../" off a relative path, and says how much of u they leave.
func (u URL) climb(ref string) (keep int, rest string) {
	folder := strings.LastIndexByte(u.href[:u.query], '/')
	ref = strings.TrimPrefix(ref, "./")
	for strings.HasPrefix(ref, "../") {
		folder = max(int(u.path), strings.LastIndexByte(u.href[:folder], '/'))
		ref = ref[len("../"):]
	}
	return folder + 1, ref
}

// withHref is the URL href, which has the same scheme and host as u.
func (u URL) withHref(href string, goesPastPath bool) URL {
	u.href, u.query, u.fragment = href, int32(len(href)), int32(len(href))
	if goesPastPath {
		u.fragment = u.path + int32(indexOrEnd(href[u.path:], '#'))
		u.query = u.path + int32(indexOrEnd(href[u.path:u.fragment], '?'))
	}
	return u
}

func (u URL) plainAbsolute(href string) (URL, bool) {
	host := len("http://")
	if href[len("http")] == 's' {
		host++
	}
	path := host + indexOrEnd(href[host:], '/')
	if path == len(href) {
		href += "/"
	}
	found := marksOf(href[path:])
	onBaseHost := int(u.host) == host && href[:path] == u.href[:u.path]
	if !isPlainTail(href[path:], found) || !onBaseHost && !isPlainHost(href[host:path]) {
		return URL{}, false
	}
	return URL{host: int32(host), path: int32(path)}.withHref(href, found&(questionMark|hashMark) != 0), true
}

func isPlainTail(tail string, found marks) bool {
	return found&needsEncoding == 0 && (found&mayOpenDots == 0 || !hasDotSegment(tail))
}

func hasDotSegment(tail string) bool {
	return slices.ContainsFunc(strings.Split(tail, "/"), mayBeDotSegment)
}

func mayBeDotSegment(s string) bool {
	return s != "" && (s[0] == '.' || s[0] == '%' && len(s) > 2 && s[1] == '2' && s[2]|0x20 == 'e')
}

func isPlainHost(host string) bool {
	name, port, hasPort := strings.Cut(host, ":")
	if hasPort {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || port[0] == '0' || number == 80 || number == 443 {
			return false
		}
	}
	if marksOf(name)&notInHost != 0 {
		return false
	}
	if last := name[strings.LastIndexByte(name, '.')+1:]; last == "" || last[0] < 'a' {
		_, err := netip.ParseAddr(name)
		return err == nil
	}
	return !strings.Contains(name, "xn--")
}
