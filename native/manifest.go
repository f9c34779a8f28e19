package native

import (
	"errors"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// ManifestName is the manifest's file in a folder.
const ManifestName = "manifest.json"

// manifestOf is the JSON of the update that has just ended, if it did not fail.
func manifestOf(crawler *crawl.Crawler) (manifest io.WriterTo, ok bool) {
	parts := crawler.ManifestParts()
	return streamed(func(w io.Writer) error {
		for part := range parts {
			if _, err := w.Write(part); err != nil {
				return err
			}
		}
		return nil
	}), parts != nil
}

// stageManifest moves a manifest out of memory, into the scratch folder, and reads it.
func (s state) stageManifest(manifest io.WriterTo, brief bool) (*Outcome, error) {
	scratch := s.scratch()
	scratch.Durable = false
	if err := scratch.PutFrom(ManifestName, manifest); err != nil {
		return nil, err
	}
	file, err := os.Open(scratch.Path(ManifestName))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readManifest(file, brief)
}

func readManifest(text io.Reader, brief bool) (*Outcome, error) {
	outcome := &Outcome{Manifest: new(snapshot.Manifest), Counts: map[snapshot.State]int{}}
	countEntries := func(decoder *jsontext.Decoder, entries *[]snapshot.Entry) error {
		_, err := decoder.ReadToken()
		for err == nil && decoder.PeekKind() == '{' {
			var entry snapshot.Entry
			if err = json.UnmarshalDecode(decoder, &entry); !brief {
				*entries = append(*entries, entry)
			}
			if entry.Minor {
				entry.State = snapshot.StateUnchanged
			}
			outcome.Counts[entry.State]++
		}
		_, end := decoder.ReadToken()
		return errors.Join(err, end)
	}
	return outcome, json.UnmarshalRead(text, outcome.Manifest, json.WithUnmarshalers(json.UnmarshalFromFunc(countEntries)))
}
