// Package browser gives the reader its storage, its caches and the network.
package browser

import (
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
	"github.com/channelbar/channelbar/wasm/reader/internal/update"
)

var (
	navigator = js.Global().Get("navigator")
	otherTabs = js.Global().Get("BroadcastChannel").New("channelbar-reader")
	// sessions is also used by signin.html.
	sessions = js.Global().Get("BroadcastChannel").New("channelbar-session")
)

// NewReader opens this browser's subscriptions. After an error, only the reader's Instance is of use.
func NewReader() (*update.Reader, error) {
	site := ui.PageURL(".")
	opened, err := openStorage(site)
	return &update.Reader{
		Records:  records.Store{Storage: opened},
		Instance: callInstance,
		Crawler:  callCrawler,
		Device:   device{},
		Site:     site,
		Zone:     ui.LocalZone(),
		Fetch:    fetchChannel,
		Send:     send,
		Now:      time.Now,
	}, err
}

// TellOtherTabs says that the subscriptions have changed.
func TellOtherTabs() { otherTabs.Call("postMessage", "changed") }

// OnOtherTab calls the function, which may block, when another tab has changed the subscriptions.
func OnOtherTab(changed func()) { ui.On(otherTabs, "message", func(ui.Event) { go changed() }) }

// TellSignedOut says to the other tabs that the owner's session has ended.
func TellSignedOut() { sessions.Call("postMessage", "signed-out") }

// OnSession calls the function, which may block, when the owner has signed in or out in another tab.
func OnSession(changed func()) { ui.On(sessions, "message", func(ui.Event) { go changed() }) }

// Folder is the path of the site on its origin, with both slashes.
func Folder() string { return js.Global().Get("URL").New(ui.PageURL(".")).Get("pathname").String() }

// Exclusively does the work while no other tab does any under that name.
func Exclusively(name string, work func()) {
	locks := navigator.Get("locks")
	if !locks.Truthy() {
		// Without HTTPS there are no locks, and no copies for them to guard.
		work()
		return
	}
	held := js.Global().Get("Promise").Call("withResolvers")
	granted := js.FuncOf(func(js.Value, []js.Value) any {
		go func() {
			work()
			held.Call("resolve")
		}()
		return held.Get("promise")
	})
	defer granted.Release()
	_, _ = ui.Await(locks.Call("request", "channelbar "+name, granted))
}

// Online is false when the browser knows that it has no connection.
func Online() bool { return navigator.Get("onLine").Bool() }

// SetBadge shows a count on the installed app's icon, where the browser can.
func SetBadge(count int) {
	if navigator.Get("setAppBadge").Truthy() {
		navigator.Call("setAppBadge", count).Call("catch", asValue)
	}
}

// Confirm asks a question in the browser's own dialog.
func Confirm(question string) bool { return js.Global().Call("confirm", question).Bool() }
