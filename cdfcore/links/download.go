package links

import (
	"mime"
	"net/url"
	"strings"
)

const (
	nameParameter    = "; name="
	maxFileNameBytes = 255
)

// WithFileName adds to a Content-Type the file name that a Content-Disposition gives, as the
// parameter that mail has for it. So one stored string says what kind of file a download is.
func WithFileName(contentType, disposition string) string {
	if disposition == "" || formatOf(contentType) != formatNone {
		return contentType
	}
	_, parameters, _ := mime.ParseMediaType(disposition)
	name := parameters["filename"]
	if _, rest, found := strings.Cut(disposition, "filename="); found && name == "" {
		// Browsers also take a name with spaces and no quotes.
		name, _, _ = strings.Cut(rest, ";")
	}
	name = strings.Trim(name[strings.LastIndexAny(name, `/\`)+1:], `" `)
	if name == "" || len(name) > maxFileNameBytes {
		return contentType
	}
	if contentType == "" {
		contentType = "application/octet-stream"
	}
	return contentType + nameParameter + url.QueryEscape(name)
}

// FileName is the name that WithFileName added, or empty.
func FileName(contentType string) string {
	_, escaped, _ := strings.Cut(contentType, nameParameter)
	name, _ := url.QueryUnescape(strings.Trim(escaped, `"`))
	return name
}
