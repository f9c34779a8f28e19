package cdfcore

import (
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// MaxLevel is how many links deep a client follows, whatever LEVEL asks for.
const MaxLevel = 3

// Kind tells a channel or subchannel from an item.
type Kind string

// The kinds of Node.
const (
	KindChannel Kind = "channel"
	KindItem    Kind = "item"
)

// Channel is the root of a file: a Node, and the parts that only a root may have.
type Channel struct {
	Node
	// Self is where the file says that its next version will be.
	Self      string     `json:"self,omitempty"`
	LogTarget *LogTarget `json:"logTarget,omitempty"`
	Login     *Login     `json:"login,omitempty"`
}

// Node is a CHANNEL or an ITEM. Its URLs are resolved as far as BASE and the file's own address
// allow. One that cannot be resolved stays as written, and any scheme may occur: test it with
// weburl.IsWeb before fetching it or making it a link.
type Node struct {
	Kind     Kind   `json:"kind"`
	URL      string `json:"url"`
	Title    string `json:"title"`
	Abstract string `json:"abstract"`
	// Base is the BASE in force here, the node's own or an inherited one.
	Base string `json:"base,omitempty"`
	// LastMod is in UTC, and zero when the file gives none.
	LastMod time.Time `json:"lastMod,omitzero"`
	// Level is the link depth as written; the crawl applies its own ceiling.
	Level    int      `json:"level"`
	Precache Precache `json:"precache,omitempty"`
	Usages   []Usage  `json:"usages,omitempty"`
	Logos    []Logo   `json:"logos,omitempty"`
	// Schedule is the node's own. Without one, the nearest above it governs.
	Schedule *schedule.Schedule `json:"schedule,omitempty"`
	// Log asks that views of this item be recorded for the LogTarget.
	Log      bool         `json:"log,omitempty"`
	Desktop  *DesktopItem `json:"desktop,omitempty"`
	Packages []*Package   `json:"packages,omitempty"`
	Metadata *Metadata    `json:"metadata,omitempty"`
	Children []*Node      `json:"children,omitempty"`
	// Source is the element that the node was read from. It is nil after Parse or Document.DropTree,
	// and in a channel built by a program.
	Source *syntax.Element `json:"-"`
}

// Precache is the PRECACHE attribute; empty when the file leaves it to the client.
type Precache string

// The values of Precache.
const (
	PrecacheYes Precache = "yes"
	PrecacheNo  Precache = "no"
)

// Usage is the role of a node.
type Usage string

// The values of Usage.
const (
	UsageChannel                Usage = "Channel"
	UsageNone                   Usage = "NONE"
	UsageEmail                  Usage = "Email"
	UsageScreenSaver            Usage = "ScreenSaver"
	UsageDesktopComponent       Usage = "DesktopComponent"
	UsageSoftwareUpdate         Usage = "SoftwareUpdate"
	UsageMobileChannel          Usage = "MobileChannel"
	UsageMobileDesktopComponent Usage = "MobileDesktopComponent"
)

// LogoStyle says where a logo is shown, and so what size it must have.
type LogoStyle string

// The values of LogoStyle.
const (
	LogoIcon  LogoStyle = "ICON"
	LogoImage LogoStyle = "IMAGE"
	LogoWide  LogoStyle = "IMAGE-WIDE"
)

// Size is the width and height in pixels that the style calls for, or zeros for an unknown style.
func (s LogoStyle) Size() (width, height int) {
	switch s {
	case LogoIcon:
		return 16, 16
	case LogoImage:
		return 80, 32
	case LogoWide:
		return 194, 32
	}
	return 0, 0
}

// Logo is an image that stands for a node.
type Logo struct {
	URL   string    `json:"url"`
	Style LogoStyle `json:"style"`
}

// DesktopItem is how an Active Desktop item is framed.
type DesktopItem struct {
	// OpenAs is "HTML" or "Image".
	OpenAs     string `json:"openAs"`
	Width      int    `json:"width"`
	Height     int    `json:"height"`
	CanResizeX bool   `json:"canResizeX"`
	CanResizeY bool   `json:"canResizeY"`
}

// LogScope says which views are logged.
type LogScope string

// The values of LogScope.
const (
	ScopeAll     LogScope = "ALL"
	ScopeOffline LogScope = "OFFLINE"
	ScopeOnline  LogScope = "ONLINE"
)

// LogTarget is where, and how, the page-hit log is sent.
type LogTarget struct {
	URL string `json:"url"`
	// Method is "POST" or "PUT".
	Method  string   `json:"method"`
	Scope   LogScope `json:"scope"`
	Headers []Header `json:"headers,omitempty"`
	// PurgeMinutes is the age past which hits are dropped; 0 keeps them all.
	PurgeMinutes int `json:"purgeMinutes,omitempty"`
}

// Header is an HTTP-EQUIV: a header to send with the log.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Login says that subscribers must give a name and password.
type Login struct {
	Domain string `json:"domain,omitempty"`
	// Method is BASIC, DPA, MSN, NTLM or RPA, or empty when the file names none.
	Method string `json:"method,omitempty"`
	// User and Password are the defaults that the file publishes. They are kept out of JSON so
	// that no report or manifest repeats them.
	User     string `json:"-"`
	Password string `json:"-"`
}

// Metadata holds what the March 1997 draft could say and the final format cannot.
type Metadata struct {
	// Self is where a subchannel's own file is.
	Self            string        `json:"self,omitempty"`
	Author          string        `json:"author,omitempty"`
	Publisher       string        `json:"publisher,omitempty"`
	Copyright       string        `json:"copyright,omitempty"`
	PublicationDate string        `json:"publicationDate,omitempty"`
	Keywords        []string      `json:"keywords,omitempty"`
	Categories      []string      `json:"categories,omitempty"`
	CategoryDefs    []CategoryDef `json:"categoryDefs,omitempty"`
	Ratings         []string      `json:"ratings,omitempty"`
	Authorization   string        `json:"authorization,omitempty"`
	MinStorageKB    int           `json:"minStorageKB,omitempty"`
	UserSchedule    string        `json:"userSchedule,omitempty"`
	IsClonable      bool          `json:"isClonable,omitempty"`
	MIMEType        string        `json:"mimeType,omitempty"`
	// Priority is HI, NORMAL or LOW.
	Priority string `json:"priority,omitempty"`
}

// CategoryDef is one branch of the draft's category tree.
type CategoryDef struct {
	Name        string        `json:"name"`
	Description string        `json:"description,omitempty"`
	Children    []CategoryDef `json:"children,omitempty"`
}

// Package is a SOFTPKG: software that a software update channel advertises.
type Package struct {
	Name string `json:"name"`
	URL  string `json:"url,omitempty"`
	// Version is written major,minor,custom,build.
	Version         string           `json:"version,omitempty"`
	Style           string           `json:"style,omitempty"`
	Title           string           `json:"title,omitempty"`
	Abstract        string           `json:"abstract,omitempty"`
	AutoInstall     bool             `json:"autoInstall,omitempty"`
	Precache        bool             `json:"precache,omitempty"`
	DeleteOnInstall bool             `json:"deleteOnInstall,omitempty"`
	Logos           []Logo           `json:"logos,omitempty"`
	Usages          []Usage          `json:"usages,omitempty"`
	Languages       []string         `json:"languages,omitempty"`
	Implementations []Implementation `json:"implementations,omitempty"`
	Dependencies    []Dependency     `json:"dependencies,omitempty"`
}

// Implementation is one configuration that a package supports.
type Implementation struct {
	Codebase   *Codebase `json:"codebase,omitempty"`
	Systems    []System  `json:"systems,omitempty"`
	Processors []string  `json:"processors,omitempty"`
	Languages  []string  `json:"languages,omitempty"`
}

// Codebase is where an implementation is downloaded from.
type Codebase struct {
	URL      string `json:"url"`
	SizeKB   int    `json:"sizeKB,omitempty"`
	Style    string `json:"style,omitempty"`
	Filename string `json:"filename,omitempty"`
}

// System is an operating system, with the earliest versions of it that will do.
type System struct {
	Name     string   `json:"name"`
	Versions []string `json:"versions,omitempty"`
}

// Dependency is other software that a package needs.
type Dependency struct {
	// Action is "Assert" or "Install".
	Action    string     `json:"action"`
	Languages []string   `json:"languages,omitempty"`
	Packages  []*Package `json:"packages,omitempty"`
}

// Has reports whether the node carries the usage.
func (n *Node) Has(usage Usage) bool { return slices.Contains(n.Usages, usage) }

// Listed reports whether the channel bar shows the node. An unlisted subchannel hides all it holds.
func (n *Node) Listed() bool {
	if n.Kind == KindChannel {
		return !n.Has(UsageNone) || len(n.Usages) > 1
	}
	return len(n.Usages) == 0 || n.Has(UsageChannel)
}

// Label is the title or, as Internet Explorer showed in its place, the URL.
func (n *Node) Label() string {
	if n.Title != "" {
		return n.Title
	}
	return n.URL
}

// Logo is the URL of the node's first logo of that style, or "".
func (n *Node) Logo(style LogoStyle) string {
	for _, logo := range n.Logos {
		if logo.Style == style {
			return logo.URL
		}
	}
	return ""
}

// All yields the node and everything below it, in file order: for node := range channel.All.
func (n *Node) All(yield func(*Node) bool) { n.walk(yield) }

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}
