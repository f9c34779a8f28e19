package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/channelbar/channelbar/internal/core/scope"
	"github.com/channelbar/channelbar/native"
)

// crawlFlags are shared by crawl and update. A nil one leaves what the folder remembers.
type crawlFlags struct {
	As         *string  `group:"What to copy" enum:"site,feed,links" placeholder:"site|feed|links" help:"Take a page's address for all under its folder (the default), for its feed, or for itself and its links."`
	WholeHost  *bool    `group:"What to copy" negatable:"" help:"Copy the whole host, not only the address's folder."`
	Include    []string `group:"What to copy" sep:"none" placeholder:"GLOB" help:"Also follow links that match, such as '/blog/*'."`
	Exclude    []string `group:"What to copy" sep:"none" placeholder:"GLOB" help:"Leave out what matches, such as '*.zip'."`
	Level      *int     `group:"What to copy" placeholder:"N" help:"Follow links only this deep from each listed page, whatever LEVEL says."`
	MaxSize    *string  `group:"What to copy" placeholder:"SIZE" help:"Store no more than this, such as 200MB."`
	Enclosures *bool    `group:"What to copy" negatable:"" help:"Also store the sound and video files of a feed's posts."`
	Render     *string  `group:"What to copy" enum:"auto,always,never" placeholder:"auto|always|never" help:"Run pages' scripts in Chromium, and store what they draw. The default, auto, does so for pages that are empty without."`

	Wait         *string  `group:"How to ask" placeholder:"SECONDS" help:"Wait this long between requests to a site."`
	Connections  *int     `group:"How to ask" placeholder:"N" help:"Make this many requests to a site at once."`
	UserAgent    *string  `group:"How to ask" placeholder:"TEXT" help:"Send this User-Agent."`
	Header       []string `group:"How to ask" short:"H" sep:"none" placeholder:"'NAME: VALUE'" help:"Send this header to the site, or those in @FILE."`
	Cookies      *string  `group:"How to ask" placeholder:"FILE" help:"Send the site its cookies from this cookies.txt."`
	User         *string  `group:"How to ask" placeholder:"NAME" help:"Log in with this name. The password is asked for, or taken from CHANNELBAR_PASSWORD."`
	Proxy        *string  `group:"How to ask" placeholder:"URL" help:"Go through this http, https or socks5 proxy, or the one in @FILE."`
	IgnoreRobots *bool    `group:"How to ask" negatable:"" help:"Pass over the site's robots.txt. For a site of your own."`

	Accept bool `help:"Publish the update even though much of the copy would go. The copy before it stays in the history."`
	Force  bool `help:"Download everything again, ignoring LASTMOD, validators and an earlier Retry-After."`
	Reset  bool `help:"Forget the options that the folder remembers."`
	Quiet  bool `short:"q" help:"Print only problems."`
}

// over gives the remembered options, with those that were given in their place.
func (f *crawlFlags) over(o native.Options) (native.Options, error) {
	if f.Reset {
		o = native.Options{SourceFile: o.SourceFile}
	}
	o.Force, o.Accept = f.Force, f.Accept
	set(&o.Overrides.As, f.As)
	set(&o.Overrides.Enclosures, f.Enclosures)
	set(&o.Overrides.Render, f.Render)
	set(&o.Requests.Connections, f.Connections)
	set(&o.Requests.UserAgent, f.UserAgent)
	set(&o.Requests.CookiesFile, f.Cookies)
	set(&o.Requests.Proxy, f.Proxy)
	set(&o.Requests.IgnoreRobots, f.IgnoreRobots)
	set(&o.Username, f.User)
	setList(&o.Requests.Headers, f.Header)
	setList(&o.Overrides.Exclude, f.Exclude)
	o.Overrides.Include = f.includeOver(o.Overrides.Include)
	if f.Level != nil {
		o.Overrides.Level = f.Level
	}
	if f.MaxSize != nil {
		size, err := humanize.ParseBytes(*f.MaxSize)
		if err != nil || size == 0 {
			return o, fmt.Errorf("--max-size needs a size such as 200MB, not %q", *f.MaxSize)
		}
		o.Overrides.MaxBytes = int(min(size, math.MaxInt))
	}
	if f.Wait != nil {
		wait, err := time.ParseDuration(*f.Wait)
		if err != nil {
			wait, err = time.ParseDuration(*f.Wait + "s")
		}
		if err != nil {
			return o, fmt.Errorf("--wait needs seconds, such as 2 or 0.5, not %q", *f.Wait)
		}
		o.Requests.Wait = wait
	}
	return o, nil
}

// includeOver keeps --whole-host and --include apart, though both are stored as globs.
func (f *crawlFlags) includeOver(globs []string) []string {
	wholeHost := slices.Contains(globs, scope.WholeHost)
	globs = slices.DeleteFunc(slices.Clone(globs), func(glob string) bool { return glob == scope.WholeHost })
	set(&wholeHost, f.WholeHost)
	if setList(&globs, f.Include); wholeHost {
		globs = append(globs, scope.WholeHost)
	}
	return globs
}

func set[T any](option, given *T) {
	if given != nil {
		*option = *given
	}
}

// setList lets an empty value clear the list.
func setList(option *[]string, given []string) {
	if len(given) > 0 {
		*option = slices.DeleteFunc(slices.Clone(given), func(value string) bool { return value == "" })
	}
}
