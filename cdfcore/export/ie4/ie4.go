// Package ie4 makes a channel fit for Internet Explorer 4, as its documentation describes it, and
// points it into a stored copy. A browser of 1997 can then follow a modern site over plain HTTP.
package ie4

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/schedule"
)

// Options say where the channel is to point.
type Options struct {
	// Self is the address of the new file, if it has one.
	Self string
	// Pages, if set, locate the copies. A page that has none keeps its live URL and is not downloaded.
	Pages digest.Pages
}

// Adapt returns a new channel; the given one is not changed. Logging, the draft's metadata and
// logos in later image formats are left out. So is LOGIN in a copy, and a published password in any case.
func Adapt(channel *cdfcore.Channel, options Options) *cdfcore.Channel {
	adapted := &cdfcore.Channel{Node: *options.node(&channel.Node), Self: options.Self}
	if channel.Login != nil && options.Pages == nil {
		adapted.Login = &cdfcore.Login{}
	}
	adapted.Schedule = rootSchedule(channel)
	return adapted
}

func (o Options) node(old *cdfcore.Node) *cdfcore.Node {
	node := &cdfcore.Node{
		Kind: old.Kind, Title: old.Title, Abstract: old.Abstract, LastMod: old.LastMod, Level: min(old.Level, cdfcore.MaxLevel),
		Precache: old.Precache, Usages: old.Usages, Desktop: old.Desktop, Packages: old.Packages,
	}
	var changed time.Time
	if node.URL, changed = o.locate(old.URL); o.Pages != nil && node.URL != "" {
		if changed.IsZero() {
			node.Precache = cdfcore.PrecacheNo
		} else if node.LastMod.IsZero() {
			// With a date, the browser gleams for the page and does not ask for it again in vain.
			node.LastMod = changed
		}
	}
	if node.Precache == cdfcore.PrecacheNo {
		node.Level = 0
	}
	for _, logo := range old.Logos {
		if isModernImage(logo.URL) || node.Logo(logo.Style) != "" {
			continue
		}
		if logo.URL, _ = o.locate(logo.URL); logo.URL != "" {
			node.Logos = append(node.Logos, logo)
		}
	}
	for _, child := range old.Children {
		if child = o.node(child); child.URL != "" || child.Kind == cdfcore.KindChannel {
			node.Children = append(node.Children, child)
		}
	}
	return node
}

func isModernImage(url string) bool {
	file, _, _ := strings.Cut(url, "?")
	return slices.Contains([]string{".svg", ".webp", ".avif"}, strings.ToLower(path.Ext(file)))
}

// locate gives the copy's address and date or, if there is no copy, the live address.
func (o Options) locate(url string) (string, time.Time) {
	if o.Pages != nil {
		if stored, changed := o.Pages.Locate(url); stored != "" {
			return stored, changed
		}
	}
	return digest.PublicURL(url), time.Time{}
}

// rootSchedule is the file's most frequent schedule, since Internet Explorer read only the root's,
// with the interval that it would have rounded to and a window that fits inside it.
func rootSchedule(channel *cdfcore.Channel) *schedule.Schedule {
	all := []schedule.Schedule{channel.Schedule.Effective()}
	for node := range channel.All {
		if node.Schedule != nil {
			all = append(all, node.Schedule.Effective())
		}
	}
	plan := slices.MinFunc(all, func(a, b schedule.Schedule) int { return int((a.Interval - b.Interval) / time.Minute) })
	width := (plan.Latest - plan.Earliest).Truncate(time.Minute)
	plan.Interval = plan.IE4Interval()
	plan.Earliest = (plan.Earliest % plan.Interval).Truncate(time.Minute)
	if width == 0 || width >= plan.Interval {
		width = min(plan.Interval/2, time.Hour)
	}
	plan.Latest, plan.HasLatest = plan.Earliest+width, true
	plan.Start, plan.Stop = dayOf(plan.Start), dayOf(plan.Stop)
	return &plan
}

func dayOf(date schedule.Date) schedule.Date {
	return schedule.Date{Year: date.Year, Month: date.Month, Day: date.Day}
}
