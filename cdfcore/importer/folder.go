package importer

import (
	"cmp"
	"io/fs"
	"time"

	"github.com/channelbar/channelbar/cdfcore/importer/site"
)

// FolderOptions say how a folder of pages is published.
type FolderOptions struct {
	// Name is the channel's title if the home page has none.
	Name string
	// URL, which may be empty, is where the folder will be on the web.
	URL string
	// Previous is the Text of an earlier import of the site. Pages whose text has not changed keep their dates in it.
	Previous []byte
	// Now dates a page that has changed since then, and whose file is no newer.
	Now time.Time
	// Skip are the paths of files and folders that are no part of the channel.
	Skip []string
}

// ImportFolder makes a channel of the HTML pages in a folder. The name is its title if the home
// page has none, and publishedAt, which may be empty, is where the folder will be on the web.
func ImportFolder(folder fs.FS, name, publishedAt string) (*Result, error) {
	return FolderOptions{Name: name, URL: publishedAt}.Import(folder)
}

// Import makes a channel of the HTML pages in a folder.
func (o FolderOptions) Import(folder fs.FS) (*Result, error) {
	address, err := parseAddress(o.URL)
	if err != nil {
		return nil, err
	}
	listing, err := site.List(folder, address, o.Skip)
	if err != nil {
		return nil, err
	}
	if len(o.Previous) > 0 && !listing.KeepDates(string(o.Previous), o.Now) {
		listing.Notes = append(listing.Notes, "The previous channel file does not say what its pages held, so this once every page is dated by its file.")
	}
	listing.Channel.Title = cmp.Or(listing.Channel.Title, o.Name)
	return &Result{Channel: listing.Channel, Format: Folder, URL: address.String(), Notes: listing.Notes, digests: listing.Dates()}, nil
}
