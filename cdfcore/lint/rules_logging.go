package lint

import (
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const (
	logTarget  = `<LOGTARGET HREF="hits" METHOD="POST"/>`
	loggedItem = `<ITEM HREF="a.html"><LOG VALUE="document:view"/></ITEM>`

	longestLoggedURL = 255
)

var logging = within(logTarget, loggedItem)

func purging(length string) string {
	return within(`<LOGTARGET HREF="hits" METHOD="POST"><PURGETIME `+length+`/></LOGTARGET>`, loggedItem)
}

var loggingRules = []*Rule{
	{
		ID: "log-without-target", Severity: Error, names: []string{"LOG"},
		Explanation: "Views are recorded only if the channel has a LOGTARGET to send them to.",
		Bad:         within(loggedItem), Good: logging,
		element: func(c *checker, e *syntax.Element) {
			if c.Channel.LogTarget == nil {
				c.report(e.NameSpan(), "This LOG has no effect, because the outermost CHANNEL has no LOGTARGET.")
			}
		},
	},
	{
		ID: "target-without-log", Severity: Note,
		Explanation: "Only views of items that have a LOG are sent.",
		Bad:         within(logTarget, `<ITEM HREF="a.html"/>`), Good: logging,
		file: func(c *checker) {
			target := c.Tree.Root.Child("LOGTARGET")
			if target == nil {
				return
			}
			for node := range c.Channel.All {
				if node.Log {
					return
				}
			}
			c.report(target.NameSpan(), "No item has a LOG, so nothing will be sent to this LOGTARGET.")
		},
	},
	{
		ID: "logtarget-after-item", Severity: Error, Fix: "Move it above the items",
		Explanation: "Microsoft's reference requires LOGTARGET to come before every ITEM.",
		Bad:         within(loggedItem, logTarget), Good: logging,
		file: func(c *checker) {
			c.requireBeforeItems(c.Tree.Root.Child("LOGTARGET"), "{} must come before every ITEM.")
		},
	},
	{
		ID: "log-on-channel", Severity: Warning, names: []string{"LOG"},
		Explanation: "Some documentation lists LOG among a channel's children, but only items are logged.",
		Bad:         within(logTarget, `<LOG VALUE="document:view"/>`), Good: logging,
		element: func(c *checker, e *syntax.Element) {
			if e.Parent.Name == "CHANNEL" {
				c.report(e.NameSpan(), "LOG has no effect on a CHANNEL; put it in each ITEM.")
			}
		},
	},
	{
		ID: "log-method", Severity: Warning, names: []string{"LOGTARGET"}, Fix: "Add the method",
		Explanation: "METHOD is required, and POST is the only one in Microsoft's reference. A PUT is left alone, since the server may expect it.",
		Bad:         within(`<LOGTARGET HREF="hits"/>`, loggedItem), Good: logging,
		element: func(c *checker, e *syntax.Element) {
			switch method := e.Attr("METHOD"); {
			case method == nil:
				c.report(e.NameSpan(), `LOGTARGET needs METHOD="POST".`)
				c.fix(c.Tree.AddAttr(e, "METHOD", "POST"))
			case method.Choice() == "PUT" || method.Value == "":
				c.report(method.Span, "Microsoft's reference allows only POST for sending the log.")
			}
		},
	},
	{
		ID: "purgetime-units", Severity: Warning, names: []string{"PURGETIME"}, Fix: "Give it in hours",
		Explanation: "Channelbar adds up DAY, HOUR and MIN here too, but Internet Explorer read only HOUR.",
		Bad:         purging(`DAY="1" HOUR="12"`), Good: purging(`HOUR="36"`),
		element: func(c *checker, e *syntax.Element) {
			hours, _ := cdfcore.ParseNumber(e.Value("HOUR"))
			length := cdfcore.Length(e)
			if int(length/time.Hour) <= hours && length%time.Hour == 0 {
				return
			}
			c.report(e.StartTag(), "Internet Explorer read only the HOUR of PURGETIME.")
			if length%time.Hour == 0 {
				all := syntax.Span{Start: e.Attrs[0].Start, End: e.Attrs[len(e.Attrs)-1].End}
				c.fix(syntax.Replace(all, `HOUR="`+strconv.Itoa(int(length/time.Hour))+`"`))
			}
		},
	},
	{
		ID: "logged-url-too-long", Severity: Warning,
		Explanation: "Microsoft's reference limits the URL of a logged item to 255 characters.",
		Bad:         within(logTarget, `<ITEM HREF="a.html?session=`+longQuery+`"><LOG VALUE="document:view"/></ITEM>`), Good: logging,
		node: func(c *checker, node *cdfcore.Node) {
			if node.Log && len(node.URL) > longestLoggedURL {
				c.report(node.Source.NameSpan(), "This item's URL has {} characters, but one that is logged may have only 255.", strconv.Itoa(len(node.URL)))
			}
		},
	},
	{
		ID: "published-password", Severity: Warning, names: []string{"LOGIN"},
		Explanation: "Anyone who can fetch the file can read a PASS in it.",
		Bad:         within(`<LOGIN USER="guest" PASS="secret"/>`), Good: within(`<LOGIN USER="guest"/>`),
		element: func(c *checker, e *syntax.Element) {
			if pass := e.Attr("PASS"); pass != nil && pass.Value != "" {
				c.report(pass.NameSpan(), "This password is published to everyone who can fetch the file.")
			}
		},
	},
	{
		ID: "password-in-url", Severity: Warning,
		Explanation: "Anyone who can fetch the file can read a password in one of its URLs. LOGIN asks each subscriber for their own.",
		Bad:         linking("https://guest:secret@example.com/a.html"), Good: within("<LOGIN/>", `<ITEM HREF="https://example.com/a.html"/>`),
		wholeURL: func(c *checker, attr *syntax.Attr, url weburl.URL) {
			if _, password, _ := url.Userinfo(); password != "" {
				c.report(attr.ValueSpan, "The password in this URL is published to everyone who can fetch the file.")
			}
		},
	},
	{
		ID: "login-method-unsupported", Severity: Warning, names: []string{"LOGIN"},
		Explanation: "NTLM, DPA, MSN and RPA belong to services and servers of the time. Channelbar signs in with BASIC only.",
		Bad:         within(`<LOGIN METHOD="RPA"/>`), Good: within(`<LOGIN METHOD="BASIC"/>`),
		element: func(c *checker, e *syntax.Element) {
			if method := e.Choice("METHOD"); method != "" && method != "BASIC" {
				c.report(attrOrName(e, "METHOD"), "Channelbar cannot sign in with {}, only with BASIC.", method)
			}
		},
	},
}

var longQuery = strings.Repeat("0123456789", 24)
