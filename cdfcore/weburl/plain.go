package weburl

import (
	"net/netip"
	"strconv"
	"strings"
)

// Most references are already in normal form and need only be joined to their base, which is
// some twenty times quicker than parsing them. This file recognises those; whatever would need
// encoding, case folding or any other rewriting is left to the library.

var plainBytes = byteSet("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~!$&()*+,;=:@/?#%")

var plainHostBytes = byteSet("abcdefghijklmnopqrstuvwxyz0123456789-.")

func byteSet(members string) (set [256]bool) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

func (u URL) resolvePlain(ref string) (URL, bool) {
	resolved, ok := u.resolveAsWritten(ref)
	if !ok && strings.Contains(ref, `\`) && !strings.ContainsAny(ref, "?#") {
		return u.resolveAsWritten(strings.ReplaceAll(ref, `\`, "/")) // as files written on Windows have it
	}
	return resolved, ok
}

func (u URL) resolveAsWritten(ref string) (URL, bool) {
	if IsWeb(ref) {
		return u.plainAbsolute(ref)
	}
	if ref == "" || !u.IsWeb() {
		return URL{}, false
	}
	switch {
	case strings.HasPrefix(ref, "//"):
		return u.plainAbsolute(u.Scheme() + ":" + ref)
	case ref[0] == '/':
		return u.join(int(u.path), ref)
	case ref[0] == '?':
		return u.join(int(u.query), ref)
	case ref[0] == '#':
		return u.join(int(u.fragment), ref)
	}
	folder := strings.LastIndexByte(u.href[:u.query], '/')
	ref = strings.TrimPrefix(ref, "./")
	for strings.HasPrefix(ref, "../") {
		folder = max(int(u.path), strings.LastIndexByte(u.href[:folder], '/'))
		ref = ref[len("../"):]
	}
	if mayBeDotSegment(ref) || strings.IndexByte(ref[:indexOrEnd(ref, '/')], ':') >= 0 {
		return URL{}, false
	}
	return u.join(folder+1, ref)
}

// join keeps the first bytes of u and appends the tail.
func (u URL) join(keep int, tail string) (URL, bool) {
	if !isPlainTail(tail) {
		return URL{}, false
	}
	return u.withHref(u.href[:keep] + tail), true
}

// withHref is the URL href, which has the same scheme and host as u.
func (u URL) withHref(href string) URL {
	u.href = href
	u.fragment = u.path + int32(indexOrEnd(href[u.path:], '#'))
	u.query = u.path + int32(indexOrEnd(href[u.path:u.fragment], '?'))
	return u
}

func (u URL) plainAbsolute(href string) (URL, bool) {
	host := strings.IndexByte(href, ':') + len("://")
	path := host + indexOrEnd(href[host:], '/')
	if path == len(href) {
		href += "/"
	}
	if !isPlainTail(href[path:]) {
		return URL{}, false
	}
	onBaseHost := int(u.host) == host && href[:path] == u.href[:u.path]
	if !onBaseHost && !isPlainHost(href[host:path]) {
		return URL{}, false
	}
	return URL{host: int32(host), path: int32(path)}.withHref(href), true
}

func isPlainTail(tail string) bool {
	for i := range len(tail) {
		if c := tail[i]; !plainBytes[c] || c == '/' && mayBeDotSegment(tail[i+1:]) {
			return false
		}
	}
	return true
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
	for i := range len(name) {
		if !plainHostBytes[name[i]] {
			return false
		}
	}
	if last := name[strings.LastIndexByte(name, '.')+1:]; last == "" || last[0] < 'a' {
		_, err := netip.ParseAddr(name)
		return err == nil
	}
	return !strings.Contains(name, "xn--")
}
