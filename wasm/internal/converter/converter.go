package converter

import (
	"cmp"
	"errors"
)

func call(request Request) (Reply, error) {
	reply, err := send(request)
	if err == nil && reply.Error != "" {
		err = errors.New(reply.Error)
	}
	return reply, err
}

// Import makes a CDF of a feed, a sitemap, a page or a CDF. Fetch gets the channel or feed that a
// page announces and the parts of a sitemap index; if it is nil, nothing is followed.
func Import(file File, fetch func(url string) (File, error)) (Imported, error) {
	request := Request{Operation: "import", Files: []File{file}, Follow: fetch != nil}
	for {
		reply, err := call(request)
		if err != nil || len(reply.Need) == 0 {
			return reply.Imported, err
		}
		for _, url := range reply.Need {
			fetched, err := fetch(url)
			if err != nil {
				fetched = File{Error: err.Error()}
			}
			fetched.Asked, fetched.URL = url, cmp.Or(fetched.URL, url)
			request.Files = append(request.Files, fetched)
		}
	}
}

// ImportFolder makes a CDF of the HTML pages among the files, whose URLs are paths within the
// folder. PublishedAt is where the folder will be on the web, and may be empty.
func ImportFolder(files []File, publishedAt string) (Imported, error) {
	reply, err := call(Request{Operation: "importFolder", Files: files, URL: publishedAt})
	return reply.Imported, err
}

// Export writes a CDF, published at url if that is known, as atom, opml, cdf or netcaster. The
// last is two files.
func Export(cdfText, url, format string) ([]Download, error) {
	reply, err := call(Request{Operation: "export", Files: []File{{URL: url, Body: []byte(cdfText)}}, Format: format})
	return reply.Downloads, err
}

// Decode is cdfcore.Decode, whose character tables are large.
func Decode(body []byte, charset, forcedEncoding string) (text, encodingName string, err error) {
	reply, err := call(Request{Operation: "decode", Files: []File{{Body: body}}, Charset: charset, Encoding: forcedEncoding})
	return reply.Text, reply.Encoding, err
}
