package crawl

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// reader runs the host's source.Reader, is its source.Origin, and keeps what the update needs of the channel.
type reader struct {
	*env
	sites   *sites
	files   *files
	journal *journal

	// pending says that this run of the source.Reader has asked for a file that has not arrived, and
	// fetched are the URLs that the others were found at.
	pending bool
	fetched map[string]bool
	// failed is the last file that could not be had.
	failed *failure

	title, movedTo string
	as             source.Meaning
	notes          []string
	needsLogin     bool
	channel        func() []byte
	// memory is the last update's, until the channel has been read.
	memory []byte
}

// read runs the source.Reader once all that it last asked for has arrived. Until that has all that
// it needs, both results are nil.
func (r *reader) read() (*source.Reading, error) {
	if len(r.files.wanted) > 0 {
		return nil, nil
	}
	r.pending, r.fetched, r.failed = false, map[string]bool{}, nil
	file, err := r.subscribed()
	var read *source.Reading
	if err == nil {
		r.sites.home = r.sites.of(file.URL)
		read, err = r.call(file)
	}
	switch {
	case r.pending:
		return nil, nil
	case err != nil:
		r.needsLogin = r.failed != nil && r.failed.wantsLogin
		return nil, err
	case read == nil || read.Channel == nil:
		return nil, errors.New("the reader made no channel of the file")
	}
	return read, r.keep(read)
}

func (r *reader) subscribed() (*source.File, error) {
	url, text := r.url.String(), r.Subscription.Source
	if text == "" {
		file, err := r.fetch(url, fileSubscribed)
		// A page leads to others on its own site, whose robots.txt need not wait for it.
		if path := r.url.Path(); r.pending && r.past.Updates+r.past.Attempts == 0 && (strings.HasSuffix(path, "/") || strings.HasSuffix(path, ".html")) {
			r.files.robotsVerdict(r.sites.of(url), url)
		}
		return file, err
	}
	// The text is decoded already. A byte order mark outranks whatever encoding it declares.
	const mark = "\uFEFF"
	r.fetched[url] = true
	return &source.File{Requested: url, URL: url, Body: []byte(mark + strings.TrimPrefix(text, mark))}, nil
}

// call turns a panic into a failed update, as the same file would cause it at every restart.
func (r *reader) call(file *source.File) (read *source.Reading, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s could not be read, because of a fault in Channelbar: %v", file.URL, cause)
		}
	}()
	return r.Read(file, r)
}

func (r *reader) keep(read *source.Reading) error {
	const maxNotes, longestNote = 10, 500
	channel := read.Channel
	if login := channel.Login; login != nil && login.Method != "" && !strings.EqualFold(login.Method, "basic") {
		return errors.New("the channel cannot be copied: " + unsupportedLogin(login.Method))
	}
	r.as, r.memory, r.failed = read.As, read.Memory, nil
	for _, note := range read.Notes[:min(len(read.Notes), maxNotes)] {
		r.notes = append(r.notes, shortened(note, longestNote))
	}
	r.needsLogin = channel.Login != nil && r.authorization == ""
	if self, err := weburl.Parse(channel.Self); err == nil && self.IsWeb() && len(channel.Self) <= maxURL && !r.fetched[bare(self).String()] {
		r.movedTo = strings.Clone(bare(self).String())
	}
	return r.adopt(channel)
}

// adopt makes a channel the one to store.
func (r *reader) adopt(channel *cdfcore.Channel) (err error) {
	const longestTitle = 1000
	if r.channel, err = snapshot.PackChannel(channel); err != nil {
		return fmt.Errorf("the channel cannot be stored: %w", err)
	}
	r.title = shortened(channel.Title, longestTitle)
	return nil
}

func (r *reader) Fetch(url string) (*source.File, error) {
	parsed, err := weburl.Parse(url)
	if err != nil || !parsed.IsWeb() || len(url) > maxURL {
		return nil, &failure{url: abridged(bare(parsed).String(), url), reason: unusableReason(parsed.String())}
	}
	return r.fetch(bare(parsed).String(), fileFurther)
}

func (r *reader) fetch(url string, kind fileKind) (*source.File, error) {
	f, found, failed := r.files.get(url, kind)
	switch {
	case failed != nil:
		r.failed = failed
		return nil, failed
	case f == nil:
		r.pending = true
		return nil, source.ErrPending
	}
	r.fetched[url], r.fetched[found] = true, true
	return &source.File{Requested: url, URL: found, ContentType: f.header.Get("content-type"), Body: f.body}, nil
}

func (r *reader) Sitemaps(url string) ([]string, error) {
	parsed, _ := weburl.Parse(url)
	if !parsed.IsWeb() {
		return nil, nil
	}
	s := r.sites.of(bare(parsed).String())
	if !r.files.readRobots(s) {
		r.pending = true
		return nil, source.ErrPending
	}
	return s.rules.Sitemaps, nil
}

func (r *reader) Previous() *cdfcore.Channel {
	data, err := r.journal.read(r.journal.state.Channel)
	if err != nil {
		return nil
	}
	channel, _ := snapshot.ParseChannel(data) // There is none before the first update.
	return channel
}

func (r *reader) Request() source.Request { return r.sourceRequest() }
func (r *reader) Memory() []byte          { return r.memory }
func (r *reader) Now() time.Time          { return r.run.Started }
