package page

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/wasm/internal/converter"
)

// channelText is a file as the editor should get it.
type channelText struct {
	name, text, url, remark string
	// keep makes it a draft even if it is never edited, as it could not be had again.
	keep bool
	// folder is the one that it was dropped with, if any.
	folder *siteFolder
}

// readChannel decodes a CDF, and makes one of a feed, a sitemap or a page. Fetch may be nil.
func readChannel(file converter.File, encoding string, fetch func(url string) (converter.File, error)) (channelText, error) {
	text, encodingName, err := decodeText(file, encoding)
	if err != nil {
		return channelText{}, err
	}
	doc, err := cdfcore.ReadText(text, cdfcore.Options{})
	switch {
	case err == nil && doc.Channel != nil:
		return channelText{name: cdfName(file.URL), text: text, url: file.URL}, checkDecoded(text, file.Body, encodingName)
	case err == nil && strings.TrimSpace(text) == "":
		return channelText{}, doc.Usable()
	}
	imported, err := converter.Import(file, fetch)
	if err != nil || imported.Format == "cdf" {
		return channelText{name: cdfName(imported.URL), text: imported.CDF, url: imported.URL}, err
	}
	return importedText(imported), nil
}

func importedText(imported converter.Imported) channelText {
	kinds := map[string]string{"rss": "an RSS feed", "atom": "an Atom feed", "json": "a JSON feed"}
	kind, ok := kinds[imported.Format]
	if !ok {
		kind = "a " + imported.Format
	}
	remark := strings.Join(append([]string{"It was made from " + kind + "."}, imported.Notes...), " ")
	return channelText{name: cdfName(""), text: imported.CDF, remark: remark, keep: true}
}

// decodeText loads the character tables only for a file that is not UTF-8, which is all that this build reads.
func decodeText(file converter.File, encoding string) (text, name string, err error) {
	_, charset, _ := strings.Cut(strings.ToLower(file.ContentType), "charset=")
	charset = strings.Trim(charset, `"; `)
	if text, found, err := cdfcore.Decode(file.Body, cdfcore.Options{Charset: charset, Encoding: encoding}); err == nil {
		return text, found.Name, nil
	}
	return converter.Decode(file.Body, charset, encoding)
}

// errUndecodable comes with a text that can be shown all the same.
var errUndecodable = errors.New("choose the encoding that it was saved in")

func checkDecoded(text string, body []byte, encodingName string) error {
	const replacement = "\uFFFD"
	if strings.Count(text, replacement) > bytes.Count(body, []byte(replacement)) {
		return fmt.Errorf("the file has bytes that are not %s, shown as %s: %w", encodingName, replacement, errUndecodable)
	}
	return nil
}
