// Package converter is how a page imports, exports and decodes files. It loads convert.wasm when
// first called, so the libraries for the outside formats stay out of the page's first load.
//
// Every call blocks, and so must be made from a goroutine, not from an event handler itself.
// Errors are sentences that name the cause.
package converter

// Global is the name of the function that convert.wasm defines:
//
//	channelbarConvert(requestJSON, ...bodies: Uint8Array) -> replyJSON
//
// The bodies are those of the request's files, in order.
const Global = "channelbarConvert"

// File is the bytes of a file, with what is known of it.
type File struct {
	URL         string `json:"url"`
	ContentType string `json:"contentType,omitempty"`
	Body        []byte `json:"-"`
	// Asked is the URL that was asked for, and Error why the file could not be had. Import sets them.
	Asked string `json:"asked,omitempty"`
	Error string `json:"error,omitempty"`
}

// Imported is a channel that was made from another format.
type Imported struct {
	CDF string `json:"cdf"`
	// Format is cdf, rss, atom, json, sitemap, page or folder.
	Format string `json:"format"`
	// URL is what the CDF's relative URLs start from.
	URL   string   `json:"url"`
	Notes []string `json:"notes,omitempty"`
}

// Download is an exported file.
type Download struct {
	Name        string `json:"name"`
	ContentType string `json:"contentType"`
	Text        string `json:"text"`
}

// Request is one call on the module. Each operation reads the fields that it needs.
type Request struct {
	// Operation is import, importFolder, export or decode.
	Operation string `json:"operation"`
	Files     []File `json:"files,omitempty"`
	// Follow says that the caller will fetch what a Reply needs.
	Follow   bool   `json:"follow,omitempty"`
	URL      string `json:"url,omitempty"`
	Format   string `json:"format,omitempty"`
	Charset  string `json:"charset,omitempty"`
	Encoding string `json:"encoding,omitempty"`
}

// Reply is the module's answer.
type Reply struct {
	Error string `json:"error,omitempty"`
	// Need lists the URLs to add to an import's files before asking again.
	Need      []string   `json:"need,omitempty"`
	Imported  Imported   `json:"imported,omitzero"`
	Downloads []Download `json:"downloads,omitempty"`
	Text      string     `json:"text,omitempty"`
	Encoding  string     `json:"encoding,omitempty"`
}
