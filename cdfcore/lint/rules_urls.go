package lint

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

func linking(url string) string { return within(`<ITEM HREF="` + url + `"/>`) }

func based(base string) string { return root(`BASE="`+base+`"`, `<ITEM HREF="a.html"/>`) }

var urlRules = []*Rule{
	{
		ID: "invalid-url", Severity: Error,
		Explanation: "URLs are read as a browser reads them, and a browser could not open this one.",
		Bad:         linking("https://example com/a.html"), Good: linking("https://example.com/a.html"),
		wholeURL: func(c *checker, attr *syntax.Attr, url weburl.URL) {
			if url.IsZero() {
				c.report(attr.ValueSpan, `"{}" is not a valid URL.`, attr.Value[strings.LastIndexByte(attr.Value, '@')+1:])
			}
		},
	},
	{
		ID: "url-scheme", Severity: Error,
		Explanation: "A channel may link only to http, https and ftp; Internet Explorer silently refused one that did otherwise. A Mobile Channel may also use mctp.",
		Bad:         linking(`C:\site\a.html`), Good: linking("a.html"),
		wholeURL: func(c *checker, attr *syntax.Attr, url weburl.URL) {
			if url.IsZero() || url.IsWeb() {
				return
			}
			switch scheme := url.Scheme(); {
			case scheme == "ftp" || scheme == "mctp" && c.isMobile():
			case len(scheme) == 1 || scheme == "file":
				c.report(attr.ValueSpan, "This is a path on one computer, which subscribers cannot reach. Use an http or https URL.")
			default:
				c.report(attr.ValueSpan, "A channel cannot use {}: URLs, only http, https and ftp.", scheme)
			}
		},
	},
	{
		ID: "ftp-url", Severity: Note,
		Explanation: "The format allows ftp, but neither today's browsers nor Channelbar's crawler fetch it.",
		Bad:         linking("ftp://example.com/a.txt"), Good: linking("https://example.com/a.txt"),
		wholeURL: func(c *checker, attr *syntax.Attr, url weburl.URL) {
			if url.Scheme() == "ftp" {
				c.report(attr.ValueSpan, "An ftp URL is listed, but not downloaded.")
			}
		},
	},
	{
		ID: "url-missing-scheme", Severity: Warning, types: types(vocabulary.URL),
		Explanation: "Without `https://`, a host name is taken for the name of a folder.",
		Bad:         linking("www.example.com/a.html"), Good: linking("https://www.example.com/a.html"),
		attribute: func(c *checker, _ *syntax.Element, attr *syntax.Attr) {
			if !strings.HasPrefix(attr.Value, "www.") {
				return
			}
			if first, _, _ := strings.Cut(attr.Value, "/"); strings.Count(first, ".") > 1 {
				c.report(attr.ValueSpan, `"{}" is read as a folder on this site. Start it with https:// if it is a host.`, first)
			}
		},
	},
	{
		ID: "url-missing-slash", Severity: Error,
		Explanation: "With only one slash after it, a scheme that matches the file's own is dropped, and the host becomes a folder on this site.",
		Bad:         linking("https:/example.com/a.html"), Good: linking("https://example.com/a.html"),
		wholeURL: func(c *checker, attr *syntax.Attr, url weburl.URL) {
			if !url.IsWeb() || weburl.IsWeb(attr.Value) {
				return
			}
			scheme, rest, _ := strings.Cut(cdfcore.CleanURL(attr.Value), ":")
			if slashes := len(rest) - len(strings.TrimLeft(rest, `/\`)); slashes < 2 && strings.EqualFold(scheme, url.Scheme()) {
				c.report(attr.ValueSpan, "There must be two slashes after {}:, or the host may be read as a folder.", url.Scheme())
			}
		},
	},
	{
		ID: "url-backslash", Severity: Warning, types: types(vocabulary.URL), Fix: "Use forward slashes",
		Explanation: "Browsers read a backslash in a path as a slash. Other clients send it to the server as it is.",
		Bad:         linking(`news\a.html`), Good: linking("news/a.html"),
		attribute: func(c *checker, _ *syntax.Element, attr *syntax.Attr) {
			backslash := strings.IndexByte(attr.Value, '\\')
			if backslash < 0 {
				return
			}
			path, _, _ := strings.Cut(weburl.StripFragment(attr.Value), "?")
			pathEnd := len(path)
			if url, _ := wholeURL(attr); backslash < pathEnd && (url.IsZero() || url.IsWeb()) {
				c.report(attr.ValueSpan, "A URL separates folders with /, not a backslash.")
				if c.wantsFix() {
					c.setValue(attr, strings.ReplaceAll(attr.Value[:pathEnd], `\`, "/")+attr.Value[pathEnd:])
				}
			}
		},
	},
	{
		ID: "url-line-break", Severity: Warning, types: types(vocabulary.URL), Fix: "Join the lines",
		Explanation: "Channelbar drops a line break in a URL together with its indentation. Other readers keep the spaces.",
		Bad:         linking("https://example.com/\n    a.html"), Good: linking("https://example.com/a.html"),
		attribute: func(c *checker, _ *syntax.Element, attr *syntax.Attr) {
			if clean := cdfcore.CleanURL(attr.Value); len(clean) < len(attr.Value) && clean != strings.TrimSpace(attr.Value) {
				c.report(attr.ValueSpan, "This URL is broken across lines.")
				c.setValue(attr, clean)
			}
		},
	},
	{
		ID: "base-missing-slash", Severity: Error, names: []string{"CHANNEL"}, Fix: "Add the slash",
		Explanation: "Relative URLs start from the last slash of BASE, so whatever follows it is lost.",
		Bad:         based("https://example.com/news"), Good: based("https://example.com/news/"),
		element: func(c *checker, e *syntax.Element) {
			if base, last := baseTail(e); losesFolder(e, last) {
				c.report(base.ValueSpan, `BASE does not end in a slash, so "{}" is dropped from every relative URL.`, last)
				c.setValue(base, cdfcore.CleanURL(base.Value)+"/")
			}
		},
	},
	{
		ID: "base-not-a-folder", Severity: Note, names: []string{"CHANNEL"}, Fix: "Add the slash",
		Explanation: "BASE should end in a slash. A bare host, a page's address or a BASE that nothing relies on does no harm.",
		Bad:         based("https://example.com"), Good: based("https://example.com/"),
		element: func(c *checker, e *syntax.Element) {
			base, last := baseTail(e)
			if base == nil || losesFolder(e, last) {
				return
			}
			c.report(base.ValueSpan, "BASE should name a folder, and end in a slash.")
			if written := cdfcore.CleanURL(base.Value); last == "" && !strings.ContainsAny(written, "?#") {
				c.setValue(base, written+"/")
			}
		},
	},
}

// wholeURL parses a URL attribute, unless it is a reference within the site, which is always valid.
func wholeURL(attr *syntax.Attr) (url weburl.URL, isWhole bool) {
	written := cdfcore.CleanURL(attr.Value)
	if !leavesBase(written) {
		return weburl.URL{}, false
	}
	if strings.HasPrefix(written, "//") {
		written = "https:" + written
	}
	url, _ = weburl.Parse(written)
	return url, true
}

// leavesBase reports whether a reference has a scheme or a host of its own.
func leavesBase(reference string) bool {
	for i := range len(reference) {
		switch c := reference[i]; {
		case c|0x20-'a' < 26, i > 0 && (c-'0' <= 9 || c == '+' || c == '-' || c == '.'):
		default:
			return c == ':' && i > 0 || strings.HasPrefix(reference, "//")
		}
	}
	return false
}

func (c *checker) isMobile() bool {
	return c.Channel.Has(cdfcore.UsageMobileChannel) || c.Channel.Has(cdfcore.UsageMobileDesktopComponent)
}

// setValue fixes a value, unless it is the text of a draft element and not a real attribute.
func (c *checker) setValue(attr *syntax.Attr, value string) {
	if attr.Span != attr.ValueSpan {
		c.fix(c.Tree.SetValue(attr, value))
	}
}

// baseTail is a BASE that does not end in a slash, or nil, with the last segment of its path.
func baseTail(e *syntax.Element) (base *syntax.Attr, last string) {
	written := strings.ReplaceAll(cdfcore.CleanURL(e.Value("BASE")), `\`, "/")
	if written == "" || strings.HasSuffix(written, "/") {
		return nil, ""
	}
	if leavesBase(written) {
		parsed, err := weburl.Parse(written)
		if err != nil || !parsed.IsWeb() {
			return nil, ""
		}
		written = parsed.String()
	}
	return e.Attr("BASE"), written[strings.LastIndexByte(written, '/')+1:]
}

// losesFolder reports whether the last segment of a BASE looks like a folder that some URL relies on.
func losesFolder(channel *syntax.Element, last string) bool {
	if last == "" || strings.ContainsAny(last, ".?#") {
		return false
	}
	for e := range channel.All {
		for _, attr := range e.Attrs {
			if attr.Def != nil && attr.Def.Type == vocabulary.URL && (e != channel || attr.Name != "BASE") {
				if written := cdfcore.CleanURL(attr.Value); written != "" && written[0] != '/' && !leavesBase(written) {
					return true
				}
			}
		}
	}
	return false
}
