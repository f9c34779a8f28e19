package replay

import (
	"cmp"
	"encoding/hex"
	"hash/crc32"
	"net/url"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// Revision rises whenever the same stored file would be shown differently, so that browsers and
// folders drop what they made of it before.
const Revision = 2

const binaryType = "application/octet-stream"

// sandbox is a third barrier, for all but pages: it would keep one frame from steering another, and
// in WebKit it keeps a page from its service worker.
const sandbox = "sandbox allow-same-origin allow-popups allow-popups-to-escape-sandbox " +
	"allow-top-navigation-by-user-activation allow-downloads"

// sourcesPolicy lets a page load its parts from that source and from nowhere else.
func sourcesPolicy(source string) string {
	return "default-src 'none'; script-src 'none'; form-action 'none'; base-uri 'none'" +
		"; img-src " + source + " data:; media-src " + source + " data:; font-src " + source + " data:" +
		"; style-src " + source + " data: 'unsafe-inline'; frame-src " + source + "; object-src " + source
}

// SafetyHeaders are for an answer under the copy's root that is not a stored file, of whatever
// status. The origin is the instance's own, as the browser sees it.
func (c Copy) SafetyHeaders(origin string) [][2]string { return c.safetyHeaders(origin, sandbox+"; ") }

// Headers are all that a stored file is shown with, but for its validators and its Refresh. A 304
// needs them too, since a browser takes its policy over.
func (c Copy) Headers(origin string, file *snapshot.File) [][2]string {
	sandboxed := sandbox + "; "
	if isPage(file.ContentType) {
		sandboxed = ""
	}
	headers := append(c.safetyHeaders(origin, sandboxed), [2]string{"Content-Type", ContentType(file)})
	if disposition := disposition(file); disposition != "" {
		headers = append(headers, [2]string{"Content-Disposition", disposition})
	}
	return headers
}

func (c Copy) safetyHeaders(origin, sandboxed string) [][2]string {
	return [][2]string{
		{"Content-Security-Policy", sandboxed + sourcesPolicy(policySource(origin+c.Root()))},
		{"X-Content-Type-Options", "nosniff"},
		{"Referrer-Policy", "no-referrer"},
		{"X-Dns-Prefetch-Control", "off"},
		{"X-Robots-Tag", "noindex, nofollow"},
	}
}

// policySource escapes what would end a directive or a policy.
var policySource = strings.NewReplacer(";", "%3B", ",", "%2C").Replace

func isPage(contentType string) bool {
	mediaType := links.MediaType(contentType)
	return mediaType == "text/html" || mediaType == "application/xhtml+xml"
}

// ContentType is what a stored file is served as. It keeps the type and charset that the file came
// with, unless a browser would run it or take it apart into pages. The header is built anew, so that
// the browser cannot read it otherwise than the rewriter did.
func ContentType(file *snapshot.File) string {
	mediaType := safeMediaType(file.ContentType)
	if charset := links.Charset(file.ContentType); isToken(charset) {
		return mediaType + "; charset=" + charset
	}
	return mediaType
}

func safeMediaType(contentType string) string {
	mediaType := links.MediaType(contentType)
	major, minor, _ := strings.Cut(mediaType, "/")
	switch {
	case !isToken(major) || !isToken(minor), major == "multipart", major == "message", minor == "wasm", minor == "webbundle":
		return binaryType
	case isScript(mediaType):
		return "text/plain"
	}
	return mediaType
}

func isScript(mediaType string) bool {
	return strings.Contains(mediaType, "script") && !strings.HasSuffix(mediaType, "postscript")
}

func isToken(text string) bool {
	for i := range len(text) {
		switch c := text[i]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', c == '+', c == '-', c == '.', c == '_':
		default:
			return false
		}
	}
	return text != ""
}

// Rewritten reports whether a file's body has to pass through Rewrite before it is shown.
func Rewritten(file *snapshot.File) bool { return links.Scannable(ContentType(file)) }

// Download reports whether a file is better saved than opened: no policy governs what a PDF does.
func Download(file *snapshot.File) bool {
	return links.MediaType(file.ContentType) == "application/pdf"
}

// disposition has a browser save a download under the name that the site gave it.
func disposition(file *snapshot.File) string {
	name, kind := links.FileName(file.ContentType), "inline"
	if Download(file) {
		kind = "attachment"
	}
	switch {
	case name != "":
		return kind + "; filename*=UTF-8''" + strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
	case Download(file):
		return kind
	}
	return ""
}

// Version changes whenever the answer for the file's URL does, so it serves as an ETag.
func Version(file *snapshot.File) string {
	headers := crc32.Update(Revision, crc32.IEEETable, []byte(file.ContentType+"\n"+cmp.Or(file.Redirect, file.Refresh)))
	return hex.EncodeToString(file.SHA256[:12]) + "-" + strconv.FormatUint(uint64(headers), 16)
}
