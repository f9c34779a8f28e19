package button_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"github.com/channelbar/channelbar/cdfcore/button"
)

func TestAddressesAndTitlesSurviveAsText(t *testing.T) {
	const channel, title = "https://a.test/c.cdf?x=1&copy=a%20b+c", `"><script>alert(1)</script> & Tides`
	made, err := button.Snippet(button.Options{Instance: "https://bar.test/", Channel: channel, Title: title, Style: button.Styles[1]})
	if err != nil {
		t.Fatal(err)
	}
	page, err := goquery.NewDocumentFromReader(strings.NewReader(made.Discovery + made.HTML))
	if err != nil {
		t.Fatal(err)
	}
	link, err := url.Parse(page.Find("a").AttrOr("href", ""))
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range [][2]string{
		{link.Query().Get("url"), channel},
		{page.Find("link").AttrOr("href", ""), channel},
		{page.Find("link").AttrOr("title", ""), title},
		{page.Find("a > img").AttrOr("alt", ""), "Add channel: " + title},
		{page.Find("a > img").AttrOr("src", ""), "https://bar.test/buttons/badge.svg"},
		{page.Find("script").Text(), ""},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}

func TestAnInstanceMayBeNamedByItsFolderOrAPageInIt(t *testing.T) {
	for _, instance := range []string{"https://bar.test/sub", "https://bar.test/sub/", " https://bar.test/sub/index.html?x#y"} {
		made, err := button.Snippet(button.Options{Instance: instance, Channel: "https://me:secret@a.test/c.cdf"})
		if want := "https://bar.test/sub/subscribe.html?url=https%3A%2F%2Fa.test%2Fc.cdf"; err != nil || made.Link != want {
			t.Errorf("%q leads to %q (%v), want %q", instance, made.Link, err, want)
		}
	}
}

func TestOnlyWebAddressesMakeAButton(t *testing.T) {
	for _, address := range []string{"", "c.cdf", "javascript:alert(1)"} {
		if _, err := button.Snippet(button.Options{Instance: "https://bar.test/", Channel: address}); err == nil {
			t.Errorf("the channel %q was accepted", address)
		}
		if _, err := button.Snippet(button.Options{Instance: address, Channel: "https://a.test/c.cdf"}); err == nil {
			t.Errorf("the instance %q was accepted", address)
		}
	}
}
