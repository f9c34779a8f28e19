package replay

import (
	"cmp"
	"fmt"
	"html"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const pageStyle = `:root{color-scheme:light dark}
body{font:1rem/1.55 system-ui,sans-serif;max-width:42rem;margin:0 auto;padding:2rem 1.25rem;overflow-wrap:anywhere}
h1{font-size:1.5rem;line-height:1.25}li p{margin:0}
small,li p{opacity:.75}section:not(:target),section:target~.unknown{display:none}`

const (
	notStoredTitle = "Not in this copy"
	neverMet       = "The channel's last update did not copy it."
)

// ownPage is a page that Channelbar wrote. Its head and body are markup.
func ownPage(title, policy, head, body string) []byte {
	if policy != "" {
		head = `<meta http-equiv="Content-Security-Policy" content="` + policy + `">` + head
	}
	return fmt.Appendf(nil, `<!doctype html>
<html lang="en">
<meta charset="utf-8">%s
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>%s</style>
<main>
<h1>%[2]s</h1>
%[4]s
</main>
</html>
`, head, html.EscapeString(title), pageStyle, body)
}

// NotStored is the page served in place of a URL that the copy lacks. The reason may be empty.
func NotStored(url weburl.URL, reason snapshot.Reason) []byte {
	return ownPage(notStoredTitle, "", "", whyNotStored(url.String(), reason))
}

// whyNotStored opens the live page in a tab of its own, where the copy's sandbox does not follow.
func whyNotStored(url string, reason snapshot.Reason) string {
	return fmt.Sprintf(`<p>%s</p><p>The live address is <a href="%s" target="_blank" rel="noreferrer">%[2]s</a></p>`,
		html.EscapeString(cmp.Or(reason.Sentence(), neverMet)), html.EscapeString(url))
}

// NotStoredPage is a folder's one page for all that it lacks. A link's fragment picks the part to show.
func NotStoredPage(skips []snapshot.Skip) []byte {
	var body strings.Builder
	for _, skip := range skips {
		if weburl.IsWeb(skip.URL) {
			fmt.Fprintf(&body, "<section id=\"%s\">%s</section>\n", html.EscapeString(skip.URL), whyNotStored(skip.URL, skip.Reason))
		}
	}
	fmt.Fprintf(&body, `<p class="unknown">%s Its live address follows the # in the address bar.</p>`, html.EscapeString(neverMet))
	fmt.Fprintf(&body, `<p><a href="%s" target="_top">Contents of this copy</a></p>`, FrontPageName)
	return ownPage(notStoredTitle, folderPolicy, "", body.String())
}
