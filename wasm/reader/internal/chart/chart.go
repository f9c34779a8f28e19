// Package chart draws a channel's page hits for its owner: by day as bars, and by item as a table.
package chart

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/channelbar/channelbar/internal/core/hitlog"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// Views is a number of views, by where the page came from.
type Views struct{ Online, Offline int }

func (v Views) total() int { return v.Online + v.Offline }

func (v Views) plus(count hitlog.Count) Views {
	return Views{v.Online + count.Online, v.Offline + count.Offline}
}

// Day is one bar.
type Day struct {
	Date time.Time
	Views
}

// Summary is the views of a run of days.
type Summary struct {
	Days []Day
	// Items holds the views of every item in those days, by URL, whichever the bars show.
	Items map[string]Views
}

// Summarise adds up the last so many days, with bars for one item or, given "", for all. The run
// ends today, or tomorrow if a viewer further east has got there.
func Summarise(counts []hitlog.Count, item string, days int, today time.Time) Summary {
	last := today
	tomorrow := today.AddDate(0, 0, 1)
	if day := tomorrow.Format(time.DateOnly); slices.ContainsFunc(counts, func(c hitlog.Count) bool { return c.Day == day }) {
		last = tomorrow
	}
	summary := Summary{Days: make([]Day, days), Items: map[string]Views{}}
	byDate := map[string]*Day{}
	for i := range summary.Days {
		day := &summary.Days[i]
		day.Date = last.AddDate(0, 0, i+1-days)
		byDate[day.Date.Format(time.DateOnly)] = day
	}
	for _, count := range counts {
		if day := byDate[count.Day]; day != nil {
			summary.Items[count.URL] = summary.Items[count.URL].plus(count)
			if item == "" || item == count.URL {
				day.Views = day.plus(count)
			}
		}
	}
	return summary
}

// Busiest lists the items, the most viewed first.
func (s Summary) Busiest() []string {
	return slices.SortedFunc(maps.Keys(s.Items), func(a, b string) int {
		return cmp.Or(cmp.Compare(s.Items[b].total(), s.Items[a].total()), cmp.Compare(a, b))
	})
}

// Bars draws a stacked bar for each day.
func (s Summary) Bars() *ui.Node {
	var all Views
	top := 2
	for _, day := range s.Days {
		all = Views{all.Online + day.Online, all.Offline + day.Offline}
		// An even top gives the middle line a whole number.
		top = max(top, day.total()+day.total()%2)
	}
	segment := func(class string, views int) *ui.Node {
		return ui.If(views > 0, ui.El("span "+class).Attr("style", fmt.Sprintf("height:%.2f%%", 100*float64(views)/float64(top))))
	}
	bars := ui.El("div chart-bars").Attr("role", "group").Attr("aria-label", "Views by day")
	for _, day := range s.Days {
		bar := ui.El("div chart-day", segment("chart-offline", day.Offline), segment("chart-online", day.Online))
		if day.total() > 0 {
			words := fmt.Sprintf("%s: %d online, %d offline", day.Date.Format("2 Jan"), day.Online, day.Offline)
			bar.Attr("role", "img").Attr("aria-label", words).Attr("title", words)
		}
		bars.Add(bar)
	}
	date := func(i int) *ui.Node { return ui.Say("span", s.Days[i].Date.Format("2 Jan")) }
	return ui.El("figure chart",
		ui.El("figcaption row",
			ui.El("span chart-online chart-key"), ui.Say("span", words.Count(all.Online, "online view")),
			ui.El("span chart-offline chart-key"), ui.Say("span", words.Count(all.Offline, "offline view"))),
		ui.El("div chart-scale", ui.Say("span", strconv.Itoa(top)), ui.Say("span", strconv.Itoa(top/2)), ui.Say("span", "0")).Attr("aria-hidden", "true"),
		bars,
		ui.El("div chart-dates", date(0), date(len(s.Days)/2), date(len(s.Days)-1)).Attr("aria-hidden", "true"))
}

// Table draws a row for each of the given items, under the name that the function gives it.
func (s Summary) Table(items []string, name func(url string) string) *ui.Node {
	rows := ui.El("tbody")
	for _, url := range items {
		views := s.Items[url]
		rows.Add(ui.El("tr", ui.El("td", ui.Link(url, name(url))),
			ui.Say("td number", strconv.Itoa(views.Online)), ui.Say("td number", strconv.Itoa(views.Offline))))
	}
	head := ui.El("tr", ui.Say("th", "Item"), ui.Say("th number", "Online"), ui.Say("th number", "Offline"))
	return ui.El("table", ui.El("thead", head), rows).Attr("aria-label", "Views by item")
}
