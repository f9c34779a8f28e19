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

// reading is what an update keeps of its channel.
type reading struct {
	// listed says that the channel has been read and its URLs queued.
	listed         bool
	title, movedTo string
	// home is where the subscribed file was found.
	home      *site
	channel   []byte
	memory    []byte
	timetable timetable
	allDue    bool
}

// origin is the source.Origin for one run of the reader.
type origin struct {
	u       *update
	pending bool
	// fetched are the URLs that the reader's files were found at.
	fetched map[string]bool
}

func (o *origin) Fetch(url string) (*source.File, error) {
	parsed, err := weburl.Parse(url)
	if err != nil || !parsed.IsWeb() || len(url) > maxURL {
		return nil, &failure{url: abridged(bare(parsed).String(), url), reason: unusableReason(parsed.String())}
	}
	return o.fetch(bare(parsed).String(), fileFurther)
}

func (o *origin) fetch(url string, kind fileKind) (*source.File, error) {
	f, found, failed := o.u.file(url, kind)
	switch {
	case failed != nil:
		o.u.blame(failed)
		return nil, failed
	case f == nil:
		o.pending = true
		return nil, source.ErrPending
	}
	o.fetched[url], o.fetched[found] = true, true
	return &source.File{Requested: url, URL: found, ContentType: f.header.Get("content-type"), Body: f.body}, nil
}

func (o *origin) Previous() *cdfcore.Channel {
	data, err := o.u.journal.read(o.u.journal.state.Channel)
	if err != nil {
		return nil
	}
	channel, _ := snapshot.ParseChannel(data) // There is none before the first update.
	return channel
}

func (o *origin) Request() source.Request {
	sub := o.u.Subscription
	return source.Request{As: source.Meaning(sub.As), Asker: o.u.Asker, Cookies: o.u.Requests.Cookies, Enclosures: sub.Enclosures}
}

func (o *origin) Sitemaps(url string) ([]string, error) {
	parsed, _ := weburl.Parse(url)
	if !parsed.IsWeb() {
		return nil, nil
	}
	s := o.u.siteOf(bare(parsed).String())
	if s.rules == nil && !o.u.readRobots(s) {
		o.pending = true
		return nil, source.ErrPending
	}
	return s.rules.Sitemaps, nil
}

func (o *origin) Memory() []byte { return o.u.archive.memory }
func (o *origin) Now() time.Time { return o.u.run.Started }

func (o *origin) subscribed() (*source.File, error) {
	url, text := o.u.url.String(), o.u.Subscription.Source
	if text == "" {
		return o.fetch(url, fileSubscribed)
	}
	// The text is decoded already. A byte order mark outranks whatever encoding it declares.
	const mark = "\uFEFF"
	o.fetched[url] = true
	return &source.File{Requested: url, URL: url, Body: []byte(mark + strings.TrimPrefix(text, mark))}, nil
}

// blame notes who is at fault, should the update end for lack of this file.
func (u *update) blame(failed *failure) {
	u.failedAt, _, _ = splitURL(failed.url)
	u.needsLogin = failed.wantsLogin
}

// readChannel runs the reader once all that it last asked for has arrived.
func (u *update) readChannel() {
	if len(u.files.wanted) > 0 {
		return
	}
	o := &origin{u: u, fetched: map[string]bool{}}
	file, err := o.subscribed()
	var read *source.Reading
	if err == nil {
		u.home = u.siteOf(file.URL)
		read, err = u.runReader(file, o)
	}
	if o.pending {
		return
	}
	if err == nil {
		err = u.adopt(read, o.fetched)
	}
	u.failure = err
}

// runReader turns a panic into a failed update, as the same file would cause it at every restart.
func (u *update) runReader(file *source.File, o *origin) (read *source.Reading, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s could not be read, because of a fault in Channelbar: %v", file.URL, cause)
		}
	}()
	return u.Read(file, o)
}

func (u *update) adopt(read *source.Reading, fetched map[string]bool) (err error) {
	if read == nil || read.Channel == nil {
		return errors.New("the reader made no channel of the file")
	}
	channel := read.Channel
	if login := channel.Login; login != nil && login.Method != "" && !strings.EqualFold(login.Method, "basic") {
		return errors.New("the channel cannot be copied: " + unsupportedLogin(login.Method))
	}
	if u.channel, err = snapshot.EncodeChannel(channel); err != nil {
		return fmt.Errorf("the channel cannot be stored: %w", err)
	}
	const longestTitle = 1000
	u.title, u.memory = strings.ToValidUTF8(strings.Clone(channel.Title[:min(len(channel.Title), longestTitle)]), ""), read.Memory
	u.needsLogin = channel.Login != nil && u.authorization == ""
	if self, err := weburl.Parse(channel.Self); err == nil && self.IsWeb() && len(channel.Self) <= maxURL && !fetched[bare(self).String()] {
		u.movedTo = strings.Clone(bare(self).String())
	}
	u.list(read)
	return nil
}
