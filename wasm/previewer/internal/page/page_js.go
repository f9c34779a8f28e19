package page

import (
	"encoding/base64"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/bar"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

var tabs = []string{"preview", "contents", "crawl", "publish"}

type page struct {
	host   host
	views  map[string]*ui.View
	images images
	crawl  crawl
	// worker is whether this site has one behind it.
	worker bool
	// reopen reads the last file again, in the encoding that is now chosen.
	reopen opener
	// openings and reachChecks count attempts, so that only the newest has its say.
	openings, reachChecks int
	tab                   string
}

// Start brings index.html to life.
func Start() {
	p := &page{host: host{js.Global().Get("channelbarHost")}, views: map[string]*ui.View{}, tab: tabs[0]}
	p.images = newImages(p.host)
	js.Global().Set("channelbarPage", map[string]any{
		"draw": js.FuncOf(func(_ js.Value, args []js.Value) any {
			for _, slot := range ui.Decode(ui.GoBytes(args[0])) {
				p.draw(slot.Tag, slot.Children...)
			}
			p.images.want(args[1], args[2].Bool())
			return nil
		}),
		"opened": js.FuncOf(func(_ js.Value, args []js.Value) any {
			p.images.opened(args[0].Bool())
			p.crawl.forget()
			p.drawCrawl()
			go p.checkReach()
			return nil
		}),
	})
	ui.OnAction(ui.Body(), p.act)
	bar.Bind(ui.ByID("desktop"), p.act)
	p.bindTabs()
	p.bindFiles()
	p.bindDialog()
	p.bindFields()
	p.fillSettings()
	js.Global().Get("document").Call("querySelectorAll", "[data-needs-wasm]").Call("forEach", js.FuncOf(func(_ js.Value, args []js.Value) any {
		ui.Wrap(args[0]).RemoveAttribute("disabled")
		return nil
	}))
	go p.findWorker()
}

func (p *page) draw(id string, content ...*ui.Node) {
	if p.views[id] == nil {
		p.views[id] = ui.NewView(id)
	}
	if id != "desktop" {
		p.views[id].Draw(content...)
		return
	}
	// The selected row is followed only when it changes, so that the user can scroll away from it.
	before, _ := selectedRow()
	p.views[id].Draw(content...)
	if key, row := selectedRow(); key != before && row != nil {
		bar.ScrollTo(row)
	}
}

func selectedRow() (key string, row ui.Element) {
	if row = ui.Find(ui.ByID("desktop"), "[aria-selected=true]"); row != nil {
		key = row.GetAttribute("data-value")
	}
	return key, row
}

func (p *page) act(action, value string) {
	switch action {
	case "tab":
		p.showTab(value)
	case "zone":
		p.setZone(value)
	case "pick":
		ui.ByID(value).Click()
	case "web-logos":
		p.images.allowWeb(value == "true")
	case "download":
		p.host.report(p.download())
	case "export":
		p.host.report(p.export(value))
	case "share":
		p.host.report(p.share())
	case "copy":
		p.host.report(p.copy(value))
	case "show-open", "open-url", "open-sample", "open-draft", "remove-draft", "encoding", "import-text":
		p.actOnOpening(action, value)
	case "instance":
		p.host.tell(action, value)
		p.checkReach()
	default:
		// A field that is being retyped passes through empty, which must not remove its element.
		if retyping := strings.HasPrefix(action, "time:") && value == ""; !retyping && !p.actOnCrawl(action, value) {
			p.host.tell(action, value)
		}
	}
}

func (p *page) showTab(chosen string) {
	for _, name := range tabs {
		tab := ui.ByID("tab-" + name)
		tab.SetAttribute("aria-selected", "false")
		tab.SetTabIndex(-1)
		ui.Show("view-"+name, name == chosen)
	}
	ui.ByID("tab-"+chosen).SetAttribute("aria-selected", "true")
	ui.ByID("tab-" + chosen).SetTabIndex(0)
	p.host.tell("tab", chosen)
	p.tab = chosen
	go p.checkReach()
}

func (p *page) bindFields() {
	ui.On(ui.ByID("schedule").Value, "change", func(event ui.Event) {
		if field := ui.Closest(event, "input"); field != nil && field.Get("value").String() == "" {
			p.host.tell(field.GetAttribute("data-action"), "")
		}
	})
	ui.On(ui.ByID("address").Value, "input", func(ui.Event) { go p.checkReach() })
}

func (p *page) bindTabs() {
	ui.On(ui.ByID("tabs").Value, "keydown", func(event ui.Event) {
		step := map[string]int{"ArrowLeft": -1, "ArrowRight": 1}[event.Get("key").String()]
		if step == 0 {
			return
		}
		at := slices.Index(tabs, p.tab)
		next := tabs[(at+step+len(tabs))%len(tabs)]
		p.showTab(next)
		ui.ByID("tab-" + next).Focus()
	})
}

func (p *page) fillSettings() {
	local := ui.LocalZone()
	zones := []string{"UTC", local}
	var known []string
	_ = decode(js.Global().Get("Intl").Call("supportedValuesOf", "timeZone"), &known)
	zones = append(slices.Compact(zones), slices.DeleteFunc(known, func(zone string) bool { return zone == local || zone == "UTC" })...)
	var options []*ui.Node
	for _, zone := range zones {
		options = append(options, ui.Say("option", zone).Flag("selected", zone == local))
	}
	p.draw("zone", options...)
	go p.setZone(local)
	p.host.tell("instance", ui.PageURL("."))
	p.host.tell("samples", ui.PageURL("samples/"))
	if date := ui.Value("date"); date != "" {
		p.host.tell("date", date)
	} else {
		ui.ByID("date").Set("value", time.Now().Format(time.DateOnly))
	}
}

// setZone fetches the zone's rules, which browsers do not give to Go.
func (p *page) setZone(name string) {
	file, _ := fetchFile("zones/" + name)
	if ui.Value("zone") == name {
		p.host.tell("zone", name+" "+base64.StdEncoding.EncodeToString(file.Body))
	}
}

func (p *page) findWorker() {
	var instance api.Instance
	if ui.FetchJSON("GET", "instance.json", nil, &instance) == nil && instance.Worker {
		p.worker, p.crawl.Instance, p.crawl.Owner = true, true, instance.Owner
		p.drawCrawl()
		p.listTrials()
	}
}
