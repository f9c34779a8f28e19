package replay

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"path"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// With these bounds a name has at most 180 bytes, which leaves a folder room under Windows' 260.
const (
	maxHostLength    = 48
	maxFoldersLength = 110
	maxSegmentLength = 48
	maxNameLength    = 180
)

// FileName is where a URL is saved in a folder, with forward slashes.
//
// It is safe on every file system: short, in lower-case ASCII, never a device's name, never outside
// the folder. Folders below the host have no dot and files always have one, so neither takes the
// other's name. A URL that had to be changed to fit gets a hash, so no two share a name. A browser
// goes by the extension, which is therefore chosen by the type: "" stands for a redirect.
func FileName(rawURL, contentType string) string {
	address, _ := weburl.Parse(rawURL)
	host := safeHost(address.Host())
	folder, file := path.Split(address.Path())

	name := address.Scheme() + "/" + host + "/"
	for segment := range strings.SplitSeq(strings.Trim(folder, "/"), "/") {
		if segment = safeSegment(segment); segment != "" && len(name)+len(segment) < maxFoldersLength {
			name += segment + "/"
		}
	}
	file = cmp.Or(links.FileName(contentType), file)
	written := writtenExtension(file)
	extension := safeExtension(strings.ToLower(written), contentType)
	stem := safeSegment(strings.TrimSuffix(file, written))
	if stem == "" {
		stem = "index"
	}
	name += stem
	// The name stands for the URL by itself only if the URL can be read back from it.
	if strings.Replace(strings.Replace(name, "/", "://", 1), "+", ":", 1)+extension != rawURL {
		hash := sha256.Sum256([]byte(rawURL))
		extension = "~" + hex.EncodeToString(hash[:7]) + extension
		name = name[:min(len(name), maxNameLength-len(extension))]
	}
	return name + extension
}

func safeHost(host string) string {
	host = strings.Map(func(r rune) rune {
		switch r {
		case ':':
			return '+'
		case '.':
			return r
		}
		return safeRune(r)
	}, host)
	host = strings.Trim(host[:min(len(host), maxHostLength)], ".")
	if first, _, _ := strings.Cut(host, "."); first == "" || isDevice(first) {
		return "_" + host
	}
	return host
}

func safeSegment(segment string) string {
	if decoded, err := url.PathUnescape(segment); err == nil {
		segment = decoded
	}
	segment = strings.Map(safeRune, segment)
	if isDevice(segment) {
		return "_" + segment
	}
	return segment[:min(len(segment), maxSegmentLength)]
}

func safeRune(r rune) rune {
	switch {
	case r >= 'a' && r <= 'z', r >= '0' && r <= '9', r == '-':
		return r
	case r >= 'A' && r <= 'Z':
		return r - 'A' + 'a'
	}
	return '_'
}

// isDevice reports the names that Windows reserves, whatever extension follows.
func isDevice(name string) bool {
	if len(name) == 4 && name[3] >= '0' && name[3] <= '9' {
		return name[:3] == "com" || name[:3] == "lpt"
	}
	return name == "con" || name == "prn" || name == "aux" || name == "nul"
}
