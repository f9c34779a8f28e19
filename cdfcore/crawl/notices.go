package crawl

import (
	"fmt"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/core/scope"
	"github.com/channelbar/channelbar/internal/core/words"
)

// listNotices says what the update removed, doubted or left out, and which option would change that.
func (r *report) listNotices(read *reader, p *plan, d *dates) (notices []string) {
	add := func(format string, arguments ...any) { notices = append(notices, fmt.Sprintf(format, arguments...)) }
	if r.failure == nil {
		if r.draft.PinPrevious {
			add("The update was accepted. The snapshot before it is kept until it is deleted.")
		}
		for _, causes := range [...]tallies{r.loss.causes, r.loss.dropped} {
			for _, cause := range causes.byCount() {
				if t := causes[cause]; cause != snapshot.ReasonDoubtful && t.first != "" {
					add("%s, %s.", r.lossPhrase(cause, t.count), because(cause, t))
				}
			}
		}
		if t := r.stale[snapshot.ReasonDoubtful]; t.count > 0 {
			add("The last good copy of %s is kept, %s.", words.Count(t.count, "file"), because(snapshot.ReasonDoubtful, t))
		}
		if r.alike > 0 {
			add("%s have one and the same text, which may be a notice or a challenge.", words.Count(r.alike, "page"))
		}
	}
	if d.wrong != nil {
		add("%s changed while its date did not, so for %d days the source's dates spare no request.", abridged(r.table.text(d.wrong.id), ""), distrustFor/day)
	}
	for _, reason := range r.skipped.byCount() {
		if notice := r.skipNotice(reason, p, read.as); notice != "" && r.failure == nil {
			notices = append(notices, notice)
		}
	}
	return append(notices, read.notes...)
}

func (r *report) lossPhrase(cause snapshot.Reason, count int) string {
	pages := words.Count(count, "page")
	switch {
	case r.stale[cause].count > 0:
		return "Visitors no longer get " + pages
	case count == 1:
		return pages + " was removed"
	}
	return pages + " were removed"
}

// skipNotice is "" for a reason that is ordinary, or that the last error tells of.
func (r *report) skipNotice(reason snapshot.Reason, p *plan, as source.Meaning) string {
	t := r.skipped[reason]
	notice := func(why, remedy string) string {
		// The command line has its own names for the options, and says them itself.
		if r.Asker == source.CommandLine {
			remedy = ""
		}
		return strings.TrimSpace(fmt.Sprintf("Left out %s %s%s. %s", words.Count(t.count, "URL"), why, example(t), remedy))
	}
	wholeSite := `To copy the whole site, use "as": "site".`
	switch reason {
	case snapshot.ReasonPageLimit:
		return notice("after the first "+words.Count(defaultSitePages, "page"), wholeSite)
	case snapshot.ReasonURLLimit:
		return notice("at the limit of "+words.Count(r.Limits.MaxURLs, "URL"), `To choose what is copied, use "exclude".`)
	case snapshot.ReasonSizeLimit:
		remedy := `To choose what is copied, use "exclude".`
		if r.Subscription.MaxBytes > 0 {
			remedy = `To get more, raise "maxBytes".`
		}
		return notice("at the size limit of "+words.Size(r.Limits.MaxBytes), remedy)
	case snapshot.ReasonTooLarge:
		return notice("over the limit of "+words.Size(r.Limits.MaxBody)+" for one file", "")
	case snapshot.ReasonOutOfScope:
		return notice("outside "+abridged(p.rules.scope.Folder(), ""),
			"To copy the whole host, use "+`"include": ["`+scope.WholeHost+`"].`)
	case snapshot.ReasonTrap:
		return notice("of an endless series, such as a calendar's", `To follow it, name it in "include".`)
	case snapshot.ReasonRobots:
		return notice("that robots.txt forbids", "")
	case snapshot.ReasonDoubtful:
		return notice("for which the site sent a doubtful answer", "")
	case snapshot.ReasonCrossOrigin:
		return notice("that the browser may not read", "A publisher allows that with the header Access-Control-Allow-Origin.")
	case snapshot.ReasonRateLimited:
		return notice("as the site asked for fewer requests", "The next update asks for what is missing first.")
	case snapshot.ReasonLevel:
		if p.site != nil {
			return notice("more than "+words.Count(r.level(0), "link")+" away", `To go further, raise "level".`)
		} else if as == source.AsLinks {
			return notice("beyond the page's own links", wholeSite)
		}
	case snapshot.ReasonNeedsScripts:
		return fmt.Sprintf("The copy has %s that scripts would have filled in%s. Only a crawl with Chromium can draw such pages.", words.Count(t.count, "page"), example(t))
	case snapshot.ReasonRenderFailed:
		return fmt.Sprintf("The browser could not draw %s%s.", words.Count(t.count, "page"), example(t))
	}
	return ""
}

func example(t tally) string {
	switch url := abridged(t.first, ""); {
	case url == "":
		return ""
	case t.count == 1:
		return " (" + url + ")"
	default:
		return " (" + url + " and " + words.Number(t.count-1) + " more)"
	}
}
