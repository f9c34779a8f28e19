package readerpage

import (
	"cmp"
	"strconv"
	"strings"
	"syscall/js"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

// textSizes are article view's, in percent. The fourth is the default.
var textSizes = []int{75, 85, 92, 100, 110, 125, 140, 160, 200}

const defaultTextSize = 3

func canShowArticle(source string) bool { return isCopied(source) && browser.CanKeepOffline() == nil }

func (p *page) offersArticle() bool { return p.route.snapshot == "" && canShowArticle(p.source) }

func (p *page) textSize() int {
	return textSizes[min(max(defaultTextSize+p.preferences.TextSteps, 0), len(textSizes)-1)]
}

// theme is empty when the system's applies.
func theme() string { return ui.Wrap(document.Get("documentElement")).GetAttribute("data-theme") }

// articleOf gives the source of a copied page's article or, with the reason, the page's own.
func (p *page) articleOf(c *channel, source string) (article, remark string) {
	response, err := ui.Fetch(ui.Request{URL: source})
	if err != nil || response.Err() != nil {
		return source, ""
	}
	request := browser.ArticleRequest{URL: response.URL, ContentType: response.Header("Content-Type"), Theme: theme(), Size: p.textSize()}
	_, made, err := browser.AskText(browser.TextRequest{Article: &request}, response.Body)
	article = c.copy().Root() + "article/" + newEntry()
	if err == nil {
		headers := c.copy().Headers(window.Get("location").Get("origin").String(), &snapshot.File{ContentType: "text/html; charset=utf-8"})
		err = browser.ServeArticle(article, headers, made)
	}
	if err != nil {
		return source, "it is shown as it was: " + err.Error()
	}
	return article + source[len(weburl.StripFragment(source)):], ""
}

func (p *page) toggleArticle() {
	c := p.channel(p.route.channel)
	if c == nil || !p.offersArticle() {
		return
	}
	on := !p.article
	p.saved(p.reader.Records.Edit(c.URL, func(s *records.Subscription) { s.Article = on }))
	p.visit(p.route)
}

func (p *page) changeTextSize(by int) {
	p.prefer(func(preferences *records.Preferences) {
		preferences.TextSteps = min(max(preferences.TextSteps+by, -defaultTextSize), len(textSizes)-1-defaultTextSize)
	})
	p.styleArticle()
}

func (p *page) watchTheme() {
	observer := window.Get("MutationObserver").New(listener(func(js.Value) { p.styleArticle() }))
	observer.Call("observe", document.Get("documentElement"), map[string]any{"attributeFilter": []any{"data-theme"}})
}

// styleArticle changes the article on show in place, so that the visitor keeps their line.
func (p *page) styleArticle() {
	content := framedDocument()
	if c := p.channel(p.route.channel); c == nil || !content.Truthy() || !strings.HasPrefix(pathIn(content.Get("location")), c.copy().Root()+"article/") {
		return
	}
	style := content.Get("documentElement").Get("style")
	style.Set("fontSize", strconv.Itoa(p.textSize())+"%")
	style.Set("colorScheme", cmp.Or(theme(), "light dark"))
}

func (p *page) articleButton() *ui.Node {
	return ui.Button("article-button", "", "article", "").Attr("aria-label", "Article view").Attr("title", "Article view (a)").
		Attr("aria-keyshortcuts", "a").Attr("aria-pressed", strconv.FormatBool(p.article)).Flag("hidden", !p.offersArticle())
}

func (p *page) textSizeButtons() *ui.Node {
	size := p.textSize()
	return ui.El("div row text-size",
		ui.Button("", "Smaller", "smaller", "").Flag("disabled", size == textSizes[0]),
		ui.Button("", "Larger", "larger", "").Flag("disabled", size == textSizes[len(textSizes)-1]),
	).Attr("role", "group").Attr("aria-label", "Text size").Flag("hidden", !p.article)
}
