package api

// Subscription is one line of a subscription list, which package opml reads and writes.
type Subscription struct {
	Title string `json:"title"`
	// URL is the channel file or feed, and SiteURL its home page.
	URL     string `json:"url"`
	SiteURL string `json:"siteUrl,omitempty"`
	// Folder names the folders that hold it, outermost first.
	Folder []string `json:"folder,omitempty"`
	// Mode and IntervalMinutes are the subscriber's choices. Other programs ignore them.
	Mode            string `json:"mode,omitempty"`
	IntervalMinutes int    `json:"intervalMinutes,omitempty"`
}
