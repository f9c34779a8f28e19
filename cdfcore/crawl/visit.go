package crawl

import (
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/core/scope"
)

// visit is one way of reaching a URL, with what may still be done from there.
type visit struct {
	// base is the site of the listed page that led here. Hyperlinks stay on its host.
	base *site
	// referrer is via as a browser sees it: never the channel file, nor a redirect.
	url, via, referrer urlID
	// levels is how many more hyperlinks may be followed, or noLevels for a part of a page.
	levels int8
	// nesting counts frames within frames, or imports within imports; hops counts redirects.
	nesting, hops int8
	role          role
	// free lets redirects go anywhere. For a listed page they move the base with them.
	free, listed bool
	// attached marks what another entry is broken without: a part, a frame or a redirect's target.
	attached bool
	// frozen marks a post that has left its feed, and what it leads to. No request is made.
	frozen bool
}

const (
	noLevels = -1
	// maxLevels is the most that a subscriber can ask for, and anyLevels is a site's, which never run out.
	maxLevels = 100
	anyLevels = 127
)

type role uint8

const (
	rolePage role = iota
	roleFrame
	roleAsset
	roleLogo
)

var roleNames = [...]snapshot.Role{snapshot.RolePage, snapshot.RoleFrame, snapshot.RoleAsset, snapshot.RoleLogo}

func (v visit) isPage() bool { return v.levels != noLevels }

// covers reports whether the other visit would reach nothing that this one does not.
func (v visit) covers(other visit) bool {
	deeper := v.levels > other.levels || v.levels == other.levels && v.nesting <= other.nesting
	bound := other.levels > 0 || !other.free && !v.free
	return deeper && (v.free || !other.free) && (!bound || v.base == other.base || v.base.host == other.base.host)
}

// next is the visit that a link leads to, before its kind is looked at.
func (v visit) next(to urlID) visit {
	return visit{url: to, via: v.url, referrer: v.url, base: v.base, levels: v.levels, frozen: v.frozen}
}

// linkRules say which links are followed.
type linkRules struct {
	*settings
	table *table
	sites *sites
	// scope has the subscriber's globs. Its folder counts only if isSite.
	scope  *scope.Scope
	isSite bool
}

// follow calls each with the visit that every link of a record leads to, and with the reason not to
// make it, if there is one. Most hyperlinks are old news, so passOver is asked of them first.
func (rules *linkRules) follow(from visit, r *record, passOver func(visit) bool, each func(visit, snapshot.Reason)) {
	// A catch-all server answers a missing image with a page, which is no part of the channel.
	if !from.isPage() && r.isHTML() {
		return
	}
	for _, l := range r.links {
		next := from.next(l.url())
		switch kind := l.kind(); {
		case rules.PagesOnly && kind != linkRedirect:
		case kind == linkUnusable:
			each(next, unusableReason(rules.table.text(next.url)))
		case kind == linkStyle || kind == linkAsset:
			each(rules.embed(from, next, kind))
		case kind == linkRedirect:
			each(rules.redirect(from, next.url))
		case !from.isPage():
			// Nothing navigates from an SVG image.
		case kind == linkRefresh:
			from := from
			from.free, from.listed, from.referrer = from.role == roleFrame, false, from.url
			each(rules.redirect(from, next.url))
		case kind == linkFrame:
			next.role, next.free, next.attached, next.nesting = roleFrame, true, true, from.nesting+1
			each(next, rules.partRefusal(next, rules.Limits.MaxNesting))
		default:
			if from.levels != anyLevels {
				next.levels--
			}
			if !passOver(next) {
				each(next, rules.hyperlinkRefusal(from, next.url, kind))
			}
		}
	}
}

func (rules *linkRules) embed(from, next visit, kind linkKind) (visit, snapshot.Reason) {
	next.role, next.levels, next.free, next.attached = roleAsset, noLevels, true, true
	if !from.isPage() {
		next.nesting = from.nesting + 1
	}
	limit := rules.Limits.MaxNesting
	if kind != linkStyle {
		// The deepest style sheet still gets its images.
		limit++
	}
	return next, rules.partRefusal(next, limit)
}

func (rules *linkRules) partRefusal(v visit, maxNesting int) snapshot.Reason {
	if rules.scope.Excluded(rules.table.text(v.url)) {
		return snapshot.ReasonExcluded
	}
	return reasonIf(int(v.nesting) > maxNesting, snapshot.ReasonNestingLimit)
}

func (rules *linkRules) redirect(from visit, to urlID) (visit, snapshot.Reason) {
	next := from
	next.url, next.via, next.hops, next.attached = to, from.url, from.hops+1, true
	switch target := rules.table.text(to); {
	case int(next.hops) > rules.Limits.MaxRedirects:
		return next, snapshot.ReasonRedirectLimit
	case !next.free:
		return next, rules.scopeRefusal(from.base, target)
	case !next.listed:
		return next, reasonIf(rules.scope.Excluded(target), snapshot.ReasonExcluded)
	case !rules.isSite:
		next.base = rules.sites.of(target)
	}
	return next, ""
}

// scopeRefusal is why a page is no part of the channel, however few links lead to it, or "".
func (rules *linkRules) scopeRefusal(base *site, url string) snapshot.Reason {
	switch {
	case hostOf(url) != base.host && !rules.scope.Included(url):
		return snapshot.ReasonOffSite
	case rules.scope.Excluded(url):
		return snapshot.ReasonExcluded
	}
	return reasonIf(rules.isSite && !rules.scope.Contains(url), snapshot.ReasonOutOfScope)
}

func (rules *linkRules) hyperlinkRefusal(from visit, to urlID, kind linkKind) snapshot.Reason {
	if n := rules.table.peek(to); n != nil && n.declined {
		return snapshot.ReasonPrecache
	}
	url := rules.table.text(to)
	switch refusal := rules.scopeRefusal(from.base, url); {
	case refusal != "":
		return refusal
	case from.levels == 0:
		return snapshot.ReasonLevel
	case kind == linkNofollow:
		return reasonIf(!rules.sites.ignoresRobots(hostOf(rules.table.text(from.url))), snapshot.ReasonNofollow)
	}
	return reasonIf(kind == linkAction && !rules.scope.Named(url), snapshot.ReasonNofollow)
}

// reachOld calls enter with each node that the last update's links lead to from these visits, and
// goes on from those that it accepts.
func (rules *linkRules) reachOld(queue []visit, enter func(*node) bool) {
	// The levels left are offset, so that 0 is a URL not reached yet.
	reached := make([]uint8, len(rules.table.texts))
	seen := func(v visit) bool { return int(reached[v.url]) >= int(v.levels)+2 }
	for ; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		n := rules.table.peek(v.url)
		if n == nil || seen(v) || !enter(n) {
			continue
		}
		if reached[v.url] = uint8(int(v.levels) + 2); n.old != nil {
			rules.follow(v, n.old, seen, func(next visit, refusal snapshot.Reason) {
				if refusal == "" && !seen(next) {
					queue = append(queue, next)
				}
			})
		}
	}
}

func reasonIf(refused bool, reason snapshot.Reason) snapshot.Reason {
	if refused {
		return reason
	}
	return ""
}
