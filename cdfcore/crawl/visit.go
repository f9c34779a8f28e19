package crawl

import "github.com/channelbar/channelbar/cdfcore/snapshot"

// visit is one way of reaching a URL, with what may still be done from there.
type visit struct {
	url, via urlID
	// scope is the site of the listed page that led here. Hyperlinks stay on its host.
	scope *site
	// levels is how many more hyperlinks may be followed, or noLevels for a part of a page.
	levels int8
	// nesting counts frames within frames, or imports within imports; hops counts redirects.
	nesting, hops int8
	role          role
	// free lets redirects leave the scope. listed also moves the scope with them.
	free, listed bool
}

const noLevels = -1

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
	scoped := other.levels > 0 || !other.free && !v.free
	return deeper && (v.free || !other.free) && (!scoped || v.scope.host == other.scope.host)
}

// follow calls each with the visit that every link of a record leads to, and with the reason not to
// make it, if there is one.
func (u *update) follow(from visit, r *record, each func(visit, snapshot.Reason)) {
	// A catch-all server answers a missing image with a page, which is no part of the channel.
	if !from.isPage() && r.isHTML() {
		return
	}
	for _, l := range r.links {
		next := visit{url: l.url(), via: from.url, scope: from.scope, levels: from.levels}
		switch kind := l.kind(); {
		case u.PagesOnly && kind != linkRedirect:
		case kind == linkUnusable:
			each(next, unusableReason(u.urls.text(next.url)))
		case kind == linkStyle || kind == linkAsset:
			each(u.embed(from, next, kind))
		case kind == linkRedirect:
			each(u.redirect(from, next, from.listed))
		case !from.isPage():
			// Nothing navigates from an SVG image.
		case kind == linkRefresh:
			from := from
			from.free = from.role == roleFrame
			each(u.redirect(from, next, false))
		case kind == linkFrame:
			next.role, next.free, next.nesting = roleFrame, true, from.nesting+1
			each(next, reasonIf(int(next.nesting) > u.Limits.MaxNesting, snapshot.ReasonNestingLimit))
		case from.levels > 0 || !u.accountedFor(next.url):
			next.levels--
			each(next, u.hyperlinkRefusal(from, next.url, kind))
		}
	}
}

func (u *update) embed(from, next visit, kind linkKind) (visit, snapshot.Reason) {
	next.role, next.levels, next.free = roleAsset, noLevels, true
	if !from.isPage() {
		next.nesting = from.nesting + 1
	}
	limit := u.Limits.MaxNesting
	if kind != linkStyle {
		// The deepest style sheet still gets its images.
		limit++
	}
	return next, reasonIf(int(next.nesting) > limit, snapshot.ReasonNestingLimit)
}

func (u *update) redirect(from, next visit, listed bool) (visit, snapshot.Reason) {
	next.role, next.nesting, next.hops, next.free, next.listed = from.role, from.nesting, from.hops+1, from.free, listed
	switch target := u.urls.text(next.url); {
	case int(next.hops) > u.Limits.MaxRedirects:
		return next, snapshot.ReasonRedirectLimit
	case listed:
		next.scope = u.siteOf(target)
	case !next.free && hostOf(target) != from.scope.host:
		return next, snapshot.ReasonOffSite
	}
	return next, ""
}

func (u *update) hyperlinkRefusal(from visit, to urlID, kind linkKind) snapshot.Reason {
	switch n := u.peek(to); {
	case n != nil && n.declined:
		return snapshot.ReasonPrecache
	case hostOf(u.urls.text(to)) != from.scope.host:
		return snapshot.ReasonOffSite
	case from.levels == 0:
		return snapshot.ReasonLevel
	case kind == linkNofollow:
		return snapshot.ReasonNofollow
	}
	return ""
}

func reasonIf(refused bool, reason snapshot.Reason) snapshot.Reason {
	if refused {
		return reason
	}
	return ""
}
