package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/native"
)

type crawlCommands struct {
	Crawl  crawlCommand  `cmd:"" help:"Copy a site, a feed or a channel into a folder, or update the copy."`
	Update updateCommand `cmd:"" help:"Update folders, with the address and options that each remembers."`
}

type crawlCommand struct {
	Address   string `arg:"" name:"url" help:"The address of a page, a feed, a sitemap or a CDF; or a CDF on this machine."`
	Out       string `short:"o" placeholder:"DIR" help:"The folder to make or update. The default is the site's name."`
	Published string `name:"url" placeholder:"URL" help:"Where a CDF on this machine will be published."`
	DryRun    bool   `short:"n" help:"List what would be copied, and write nothing."`
	crawlFlags
}

func (c *crawlCommand) Run(ctx context.Context, out *bufio.Writer) error {
	address, file, err := c.target(ctx)
	if err != nil {
		return err
	}
	go paceCollector()
	job := crawlJob{url: address.String(), dir: cmp.Or(c.Out, folderName(address)), flags: &c.crawlFlags, dryRun: c.DryRun}
	// Crawl itself reports a folder that cannot be used.
	known, options, _ := native.Remembered(job.dir)
	guessed := file == "" && !strings.Contains(c.Address, "://")
	if plain, _ := weburl.Parse("http://" + c.Address); guessed && known == bareURL(plain) {
		address, job.url = plain, plain.String()
	}
	if known == bareURL(address) {
		job.options = options
	}
	if _, _, given := address.Userinfo(); given {
		job.options.Username = ""
	}
	job.options.SourceFile = file
	err = job.run(ctx, out)
	if failed, ok := errors.AsType[*native.UpdateError](err); ok && guessed && address.Scheme() == "https" && failed.Status.Snapshot == "" && !failed.Status.NeedsLogin {
		err = fmt.Errorf("%w\nif the site has no HTTPS, put http:// before its address", err)
	}
	return err
}

func bareURL(address weburl.URL) string { return address.WithoutUserinfo().WithoutFragment().String() }

// folderName is a name that every system allows.
func folderName(address weburl.URL) string {
	return cmp.Or(strings.Trim(strings.ReplaceAll(address.Hostname(), ":", "-"), ".-"), "site")
}

// target is the address to crawl, and the local file that stands for it, if there is one.
func (c *crawlCommand) target(ctx context.Context) (address weburl.URL, file string, err error) {
	if info, err := os.Stat(c.Address); err == nil && !info.IsDir() {
		address, err = c.publishedAt(ctx)
		return address, c.Address, err
	}
	address, err = weburl.Typed(c.Address)
	// Anything before an @ may be a password.
	shown := c.Address[strings.LastIndexByte(c.Address, '@')+1:]
	bare, isFolder := !strings.Contains(c.Address, "://"), isFolder(c.Address)
	switch {
	case c.Published != "":
		return address, "", fmt.Errorf("--url is for a CDF on this machine, and there is no file %q", shown)
	case isFolder && (err != nil || !isCopyOf(c.Address, address)):
		return address, "", fmt.Errorf("%s is a folder; channelbar update updates a copy, and an address may start with https://", shown)
	case bare && strings.HasSuffix(strings.ToLower(c.Address), ".cdf") && (!strings.ContainsAny(address.Host(), ".:") && address.Host() != "localhost" || address.Path() == "/"):
		return address, "", fmt.Errorf("there is no file %q", shown)
	case err != nil:
		return address, "", fmt.Errorf("%q is neither a file nor an http or https address", shown)
	}
	return address, "", nil
}

// isCopyOf reports whether a folder is the one that a crawl of that address makes by default.
func isCopyOf(dir string, address weburl.URL) bool {
	known, _, _ := native.Remembered(dir)
	copied, err := weburl.Parse(known)
	return err == nil && copied.Hostname() == address.Hostname()
}

func (c *crawlCommand) publishedAt(ctx context.Context) (weburl.URL, error) {
	if c.Published != "" {
		address, err := weburl.Typed(c.Published)
		if err != nil {
			err = errors.New("--url needs an http or https address")
		}
		return address, err
	}
	file, err := readFlags{}.load(ctx, input{name: c.Address})
	if err != nil {
		return weburl.URL{}, err
	}
	if file.Channel == nil {
		return weburl.URL{}, fmt.Errorf("%s holds no channel; channelbar import makes one of a feed or a sitemap", c.Address)
	}
	address, err := weburl.Parse(native.StandInAddress(file.Channel))
	if err != nil || hasRelativeURL(file.Channel) {
		return address, fmt.Errorf("%s has relative URLs, so give the address where it will be published with --url", c.Address)
	}
	return address, nil
}
