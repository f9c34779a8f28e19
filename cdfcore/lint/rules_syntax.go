package lint

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/syntax"
)

var (
	plainItem  = within(`<ITEM HREF="a.html" LEVEL="1"/>`)
	plainTitle = within("<TITLE>News</TITLE>")
)

// The rules stand in the order in which their repairs must be made: values, then tags, then elements.
var syntaxRules = malformed([]*Rule{
	{
		ID: "control-character", Severity: Warning, problem: syntax.ControlCharacter, Fix: "Remove the character",
		message:     "A control character is not allowed here, and is left out.",
		Explanation: "XML allows no control characters but tab and the line endings. They come from terminals, and from DOS editors that end a file with Ctrl-Z.",
		Bad:         within("<TITLE>News&#8;</TITLE>"), Good: plainTitle,
	},
	{
		ID: "curly-quotes", Severity: Error, problem: syntax.CurlyQuotes, Fix: "Use straight quotes",
		message:     "The value of {} is in curly quotes, which other readers take as part of it.",
		Explanation: "Word processors turn straight quotes into curly ones. Only straight ones mark a value.",
		Bad:         within(`<ITEM HREF=“a.html” LEVEL="1"/>`), Good: plainItem,
	},
	{
		ID: "unterminated-quote", Severity: Error, problem: syntax.UnterminatedQuote, Fix: "Close the quote",
		message:     "The value of {} has no closing quote.",
		Explanation: "Without its closing quote, a value swallows whatever follows it.",
		Bad:         within(`<ITEM HREF="a.html LEVEL="1"/>`), Good: plainItem,
	},
	{
		ID: "unquoted-value", Severity: Warning, problem: syntax.UnquotedValue, Fix: "Quote the value",
		message:     "The value of {} must be in quotes.",
		Explanation: "Unlike HTML, CDF needs quotes around every value, numbers too.",
		Bad:         within(`<ITEM HREF="a.html" LEVEL=1/>`), Good: plainItem,
	},
	{
		ID: "missing-space", Severity: Warning, problem: syntax.MissingSpace, Fix: "Add the space",
		message:     "There must be a space before {}.",
		Explanation: "Attributes are separated by white space.",
		Bad:         within(`<ITEM HREF="a.html"LEVEL="1"/>`), Good: plainItem,
	},
	{
		ID: "missing-value", Severity: Error, problem: syntax.MissingValue,
		message:     `{} has no value. An attribute is written NAME="value", and a value with spaces needs its quotes.`,
		Explanation: "Every attribute needs an equals sign and a value.",
		Bad:         within(`<ITEM HREF="a.html" LEVEL/>`), Good: plainItem,
	},
	{
		ID: "junk-in-tag", Severity: Error, problem: syntax.JunkInTag,
		message:     "{} does not belong inside this tag.",
		Explanation: "A tag holds a name and attributes, and nothing else.",
		Bad:         within(`<ITEM HREF="a.html", LEVEL="1"/>`), Good: plainItem,
	},
	{
		ID: "bare-ampersand", Severity: Error, problem: syntax.BareAmpersand, Fix: "Write it as &amp;",
		message:     "An ampersand in text must be written &amp;.",
		Explanation: "An ampersand starts a reference. Microsoft's documentation says that a bare one in a TITLE makes Internet Explorer fail to read the file.",
		Bad:         within("<TITLE>R&D</TITLE>"), Good: within("<TITLE>R&amp;D</TITLE>"),
	},
	{
		ID: "bare-ampersand-in-value", Severity: Warning, problem: syntax.BareAmpersandInValue, Fix: "Write it as &amp;",
		message:     "An ampersand in a value must be written &amp;.",
		Explanation: "This holds in URLs too, where some readers would turn `&copy=2` into a copyright sign.",
		Bad:         within(`<ITEM HREF="a?b=1&copy=2"/>`), Good: within(`<ITEM HREF="a?b=1&amp;copy=2"/>`),
	},
	{
		ID: "bare-less-than", Severity: Error, problem: syntax.BareLessThan, Fix: "Write it as &lt;",
		message:     "A less-than sign must be written &lt;. Titles and abstracts are plain text, and cannot hold HTML.",
		Explanation: "A less-than sign starts a tag. Markup in a title or abstract is shown as it is written.",
		Bad:         within("<TITLE>Boats < 5 m</TITLE>"), Good: within("<TITLE>Boats &lt; 5 m</TITLE>"),
	},
	{
		ID: "unknown-entity", Severity: Warning, problem: syntax.UnknownEntity,
		message:     "{} is not a known character name, so it is shown as it is written.",
		Explanation: "The names of HTML 4 are known, in their exact case. Entities declared in a DOCTYPE are never expanded.",
		Bad:         within("<TITLE>Caf&eacut;</TITLE>"), Good: within("<TITLE>Caf&eacute;</TITLE>"),
	},
	{
		ID: "missing-semicolon", Severity: Note, problem: syntax.MissingSemicolon, Fix: "Add the semicolon",
		message:     "The reference {} should end in a semicolon.",
		Explanation: "Microsoft's reference printed numeric references without one, but XML readers need it.",
		Bad:         within("<TITLE>Rope &#038 Sail</TITLE>"), Good: within("<TITLE>Rope &#038; Sail</TITLE>"),
	},
	{
		ID: "broken-comment", Severity: Warning, problem: syntax.BrokenComment, Fix: "Add the exclamation mark",
		message:     "A comment starts with <!--, not <--.",
		Explanation: "Some published samples have this misprint.",
		Bad:         within("<-- daily -->"), Good: within("<!-- daily -->"),
	},
	{
		ID: "comment-runs-on", Severity: Error, problem: syntax.CommentRunsOn,
		message:     "This comment runs on into another, so everything between them is ignored. Its own --> is probably missing.",
		Explanation: "A comment ends only at `-->`, and comments cannot be nested.",
		Bad:         within("<!-- daily ->", `<ITEM HREF="a.html"/>`, "<!-- end -->"), Good: within("<!-- daily -->", `<ITEM HREF="a.html"/>`, "<!-- end -->"),
	},
	{
		ID: "unclosed-tag", Severity: Error, problem: syntax.UnclosedTag, Fix: "Close the tag",
		message:     "The {} tag lacks its closing >.",
		Explanation: "The next tag starts, or the file ends, before this tag is finished.",
		Bad:         within("<TITLE>News</TITLE"), Good: plainTitle,
	},
	{
		ID: "spaced-slash", Severity: Note, problem: syntax.SpacedSlash, Fix: "Remove the space",
		message:     "There should be no space between / and >.",
		Explanation: "An empty element ends in `/>`.",
		Bad:         within(`<ITEM HREF="a.html" LEVEL="1"/ >`), Good: plainItem,
	},
	{
		ID: "end-tag-without-slash", Severity: Error, problem: syntax.EndTagWithoutSlash, Fix: "Add the slash",
		message:     "This looks like the end tag of {}, without its slash.",
		Explanation: "Without the slash it starts a second element, and neither is ever closed.",
		Bad:         within("<TITLE>News<TITLE>"), Good: plainTitle,
	},
	{
		ID: "slash-before-children", Severity: Error, problem: syntax.SlashBeforeChildren, Fix: "Remove the slash",
		message:     "This slash ends the {} before its contents.",
		Explanation: "A tag that ends in `/>` has no children, so other readers see an empty channel or item.",
		Bad:         strings.Replace(plainTitle, `">`, `"/>`, 1), Good: plainTitle,
	},
	{
		ID: "missing-slash", Severity: Warning, problem: syntax.MissingSlash, Fix: "Add the slash",
		message:     "{} has no end tag, so it must end in />.",
		Explanation: "Unlike HTML, CDF needs every element closed. Several published samples leave the slash off LOGO, EARLIESTTIME and LOGIN.",
		Bad:         within(`<LOGO HREF="i.gif" STYLE="ICON">`), Good: within(`<LOGO HREF="i.gif" STYLE="ICON"/>`),
	},
	{
		ID: "missing-end-tag", Severity: Error, problem: syntax.MissingEndTag, Fix: "Add the end tag",
		message:     "{} is never closed.",
		Explanation: "It is taken to end where something that it cannot hold begins. There is no fix for a CHANNEL with subchannels, since any of them may be the one left open.",
		Bad:         within("<TITLE>News"), Good: plainTitle,
	},
	{
		ID: "stray-end-tag", Severity: Warning, problem: syntax.StrayEndTag, Fix: "Remove the end tag",
		message:     "This </{}> closes nothing.",
		Explanation: "Its element was closed already, or its start tag is missing or misspelled.",
		Bad:         within(`<ITEM HREF="a.html" LEVEL="1"/></ITEM>`), Good: plainItem,
	},
	{
		ID: "cut-short", Severity: Error, problem: syntax.CutShort,
		message:     "The file is cut short: it ends inside {}.",
		Explanation: "An upload or download probably broke off. Such a file is not crawled, so that the pages it has lost stay in the copy.",
		Bad:         plainItem[:45], Good: plainItem,
	},
	{
		ID: "too-deep", Severity: Error, problem: syntax.TooDeep,
		message:     "Elements are nested more than 64 deep here. The rest of the file was not read.",
		Explanation: "No real channel is this deep; subchannels that lack their end tags are the usual cause.",
		Bad:         strings.Repeat("<CHANNEL>", syntax.MaxDepth+1) + "\n", Good: within(`<CHANNEL HREF="a.html"/>`, `<CHANNEL HREF="b.html"/>`),
	},
	{
		ID: "too-large", Severity: Error, problem: syntax.TooLarge,
		message:     "The file has too many {} to be read whole.",
		Explanation: "A tag may have 64 attributes. In the browser and on the worker, a file may have about 30,000 fully described items, or half as many if every line has a fault; the command line takes twenty times that.",
		Bad:         within("<ITEM" + strings.Repeat(` A=""`, syntax.MaxAttrs+1) + "/>"), Good: plainItem,
	},
	{
		ID: "stray-text", Severity: Warning, problem: syntax.StrayText,
		message:     `The text "{}" is not in a TITLE or ABSTRACT, so it is ignored.`,
		Explanation: "Only TITLE, ABSTRACT and A hold text.",
		Bad:         within("News"), Good: plainTitle,
	},
})

func malformed(rules []*Rule) []*Rule {
	for _, rule := range rules {
		rule.malformed = true
	}
	return rules
}
