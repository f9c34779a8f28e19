package vocabulary

import "slices"

var (
	inChannel = []string{"CHANNEL"}
	inNode    = []string{"CHANNEL", "ITEM"}
	inLabeled = []string{"CHANNEL", "ITEM", "SOFTPKG"}
	yesOrNo   = []string{"YES", "NO"}

	usages = []string{"Channel", "NONE", "Email", "ScreenSaver", "DesktopComponent", "SoftwareUpdate",
		"MobileChannel", "MobileDesktopComponent"}
	usageSynonyms = map[string]string{"SMARTSCREEN": "ScreenSaver"}

	mobileID = Attribute{Name: "ID", Dialect: Tolerated, Help: "A Mobile Channel's short name for this element."}
)

var nodeAttributes = []Attribute{
	{Name: "LASTMOD", Type: DateTime, Help: "When the page last changed, in GMT, as yyyy-mm-ddThh:mm. An unchanged date saves a request."},
	{Name: "LEVEL", Type: Number, Help: "How many links deep to copy from the page: 0, the default, to 3."},
	{Name: "PRECACHE", Type: Choice, Values: yesOrNo, Synonyms: map[string]string{"DEFAULT": "DEFAULT"},
		Help: "NO lists the page without downloading it."},
	{Name: "TITLE", Dialect: Legacy, Help: "An early form of the TITLE element."},
	{Name: "ABSTRACT", Dialect: Legacy, Help: "An early form of the ABSTRACT element."},
	{Name: "LASTMODE", Type: DateTime, Dialect: Typo, Means: "LASTMOD", Help: "A misprint of LASTMOD."},
	mobileID,
}

var lengthAttributes = []Attribute{
	{Name: "DAY", Type: Number, Help: "Days, added to the hours and minutes."},
	{Name: "HOUR", Type: Number, Help: "Hours, added to the days and minutes."},
	{Name: "MIN", Type: Number, Help: "Minutes, added to the days and hours."},
	{Name: "SEC", Type: Number, Dialect: DraftMetadata, Help: "Seconds; only the 1997 draft had them."},
	{Name: "DAYS", Type: Number, Dialect: Typo, Means: "DAY", Help: "A misprint of DAY."},
	{Name: "HOURS", Type: Number, Dialect: Typo, Means: "HOUR", Help: "A misprint of HOUR."},
	{Name: "MINS", Type: Number, Dialect: Typo, Means: "MIN", Help: "A misprint of MIN."},
	{Name: "MINUTE", Type: Number, Dialect: Typo, Means: "MIN", Help: "A misprint of MIN."},
	{Name: "MINUTES", Type: Number, Dialect: Typo, Means: "MIN", Help: "A misprint of MIN."},
}

var draftText = []Attribute{{Name: "VALUE", Dialect: Draft, Help: "The text, as the 1997 draft wrote it."}}

func href(help string) Attribute {
	return Attribute{Name: "HREF", Type: URL, Required: true, Help: help}
}

func choice(help string, values ...string) []Attribute {
	return []Attribute{{Name: "VALUE", Type: Choice, Values: values, Required: true, Help: help}}
}

var channelElements = []*Element{
	{Spelling: "CHANNEL", Content: Children, Parents: inChannel,
		Help: "The channel. Nested in another, it is a folder in the channel pane.",
		Attributes: slices.Concat([]Attribute{
			{Name: "HREF", Type: URL, Help: "The cover page, shown when the channel is opened."},
			{Name: "BASE", Type: URL, Help: "The folder that relative URLs here and below start from. It must end in a slash."},
		}, nodeAttributes, []Attribute{
			{Name: "SELF", Type: URL, Dialect: Legacy, Help: "Where this file is published."},
			{Name: "INFOURI", Type: URL, Dialect: Legacy, Help: "An early name for the cover page."},
			{Name: "ISCLONABLE", Type: Choice, Values: yesOrNo, Dialect: DraftMetadata, Help: "Whether the channel may be copied or moved in the list."},
			{Name: "DEFAULTPREF", Dialect: Tolerated, Help: "A Mobile Channel's suggested preference."},
		})},
	{Spelling: "ITEM", Content: Children, Parents: inChannel,
		Help: "A page or other file that belongs to the channel.",
		Attributes: slices.Concat([]Attribute{{Name: "HREF", Type: URL, Help: "The page's address."}}, nodeAttributes, []Attribute{
			{Name: "SHOW", Type: Choice, Values: usages, Synonyms: usageSynonyms, Dialect: Legacy, Help: "An early form of the USAGE element."},
			{Name: "ISVISIBLE", Type: Choice, Values: yesOrNo, Dialect: Draft, Help: "NO hides the item, as USAGE NONE does."},
			{Name: "MIMETYPE", Dialect: DraftMetadata, Help: "The item's media type."},
			{Name: "PRIORITY", Type: Choice, Values: []string{"HI", "NORMAL", "LOW"}, Dialect: DraftMetadata, Help: "How much the item matters."},
		})},
	{Spelling: "TITLE", Content: Text, Parents: inLabeled, Once: true, Attributes: draftText,
		Help: "The label in the channel pane. Without one, the URL is shown."},
	{Spelling: "ABSTRACT", Content: Text, Parents: inLabeled, Once: true, Attributes: draftText,
		Help: "A sentence or two, shown as a tooltip."},
	{Spelling: "A", Content: Text, Parents: inNode, Once: true, Attributes: []Attribute{href("The page's address.")},
		Help: "Gives the address in place of the parent's HREF, in a form that HTML crawlers such as Netcaster follow."},
	{Spelling: "LOGO", Parents: inLabeled,
		Help: "An image for the channel bar. The root should have all three styles, and the rest only ICON.",
		Attributes: []Attribute{
			href("The image: GIF or JPEG, or ICO for an icon."),
			{Name: "STYLE", Type: Choice, Values: []string{"ICON", "IMAGE", "IMAGE-WIDE"}, Required: true,
				Help: "ICON is 16x16, IMAGE 80x32 and IMAGE-WIDE 194x32."},
			{Name: "TYPE", Type: Choice, Values: []string{"BIG", "WIDE", "SMALL", "REGULAR"}, Dialect: Draft, Help: "The 1997 draft's name for STYLE."},
			mobileID,
		}},
	{Spelling: "ICON", Parents: inLabeled, Dialect: Typo, Attributes: []Attribute{href("The image.")},
		Help: `A misprint of LOGO with STYLE="ICON".`},
	{Spelling: "SCHEDULE", Content: Children, Parents: inNode, Once: true,
		Help: "When to update: once in every INTERVALTIME, between EARLIESTTIME and LATESTTIME into it.",
		Attributes: []Attribute{
			{Name: "STARTDATE", Type: Date, Help: "The first day, as yyyy-mm-dd. Intervals are counted from its midnight."},
			{Name: "STOPDATE", Type: Date, Help: "The last day with updates, as yyyy-mm-dd."},
			{Name: "TIMEZONE", Type: Zone, Help: "The offset from UTC, such as -0500. Without it, each subscriber's own clock is used."},
			{Name: "ENDDATE", Type: Date, Dialect: Legacy, Means: "STOPDATE", Help: "The obsolete name of STOPDATE."},
		}},
	{Spelling: "INTERVALTIME", Parents: []string{"SCHEDULE"}, Once: true, Attributes: lengthAttributes,
		Help: "How often to update."},
	{Spelling: "EARLIESTTIME", Parents: []string{"SCHEDULE"}, Once: true, Attributes: lengthAttributes,
		Help: "How far into each interval the update window opens. It is not a time of day."},
	{Spelling: "LATESTTIME", Parents: []string{"SCHEDULE"}, Once: true, Attributes: lengthAttributes,
		Help: "How far into each interval the update window closes. It is not a time of day."},
	{Spelling: "USAGE", Content: Children, Parents: inLabeled,
		Help: "The role of its parent. An item without one is listed in the channel pane.",
		Attributes: []Attribute{{Name: "VALUE", Type: Choice, Values: usages, Synonyms: usageSynonyms, Required: true,
			Help: "Channel lists the item and NONE only caches it; the others make it a mail, a screen saver, a desktop item or a software update."}}},
	{Spelling: "LOG", Parents: []string{"ITEM"}, Once: true, Attributes: choice("The event to record.", "document:view"),
		Help: "Records views of this item, to be sent to the LOGTARGET."},
	{Spelling: "LOGTARGET", Content: Children, Parents: inChannel, RootOnly: true, Once: true,
		Help: "Where the log of views is sent at each update. It must come before every ITEM.",
		Attributes: []Attribute{
			href("The address that receives the log."),
			{Name: "METHOD", Type: Choice, Values: []string{"POST"}, Synonyms: map[string]string{"PUT": "PUT"}, Required: true, Help: "How the log is sent."},
			{Name: "SCOPE", Type: Choice, Values: []string{"ALL", "OFFLINE", "ONLINE"}, Help: "Which views are recorded; ALL by default."},
		}},
	{Spelling: "HTTP-EQUIV", Parents: []string{"LOGTARGET"},
		Help:       `A header to send with the log. NAME="encoding-type" VALUE="gzip" also compresses it.`,
		Attributes: []Attribute{{Name: "NAME", Required: true, Help: "The header's name."}, {Name: "VALUE", Required: true, Help: "The header's value."}}},
	{Spelling: "PURGETIME", Parents: []string{"LOGTARGET"}, Once: true, Attributes: lengthAttributes,
		Help: "Views older than this many hours are left out of the log."},
	{Spelling: "LOGIN", Parents: inChannel, RootOnly: true, Once: true,
		Help: "Asks each subscriber for a name and password.",
		Attributes: []Attribute{
			{Name: "DOMAIN", Dialect: Legacy, Help: "The server that checks them."},
			{Name: "METHOD", Type: Choice, Values: []string{"BASIC", "DPA", "MSN", "NTLM", "RPA"}, Dialect: Legacy, Help: "How they are sent."},
			{Name: "USER", Dialect: Legacy, Help: "A name to suggest."},
			{Name: "PASS", Dialect: Legacy, Help: "A password to suggest. Anyone who can fetch the file can read it."},
		}},
	{Spelling: "SELF", Parents: inChannel, RootOnly: true, Once: true, Attributes: []Attribute{href("This file's address.")},
		Help: "Where this file is published."},
}

func desktopSetting(name, help string, value []Attribute) *Element {
	return &Element{Spelling: name, Parents: []string{"USAGE"}, Once: true, Help: help, Attributes: value}
}

var pixels = []Attribute{{Name: "VALUE", Type: Number, Required: true, Help: "Pixels."}}

var desktopElements = []*Element{
	desktopSetting("OPENAS", "Whether a desktop item is a page or a picture.", choice("HTML by default.", "HTML", "Image")),
	desktopSetting("WIDTH", "A desktop item's width.", pixels),
	desktopSetting("HEIGHT", "A desktop item's height.", pixels),
	desktopSetting("CANRESIZE", "Whether a desktop item can be resized. It overrides the two axes.", choice("Yes by default.", "Yes", "No")),
	desktopSetting("CANRESIZEX", "Whether a desktop item's width can be changed.", choice("Yes by default.", "Yes", "No")),
	desktopSetting("CANRESIZEY", "Whether a desktop item's height can be changed.", choice("Yes by default.", "Yes", "No")),
}
