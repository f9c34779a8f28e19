package api

// TransferVersion is the format of a Transfer.
const TransferVersion = 1

// MostTransferred is how many channels one request exports or imports on Cloudflare, where each takes a call of its own.
const MostTransferred = 400

// Transfer is the answer of GET /api/transfer, and the body of POST /api/transfer.
type Transfer struct {
	Version int `json:"version"`
	// Settings are the instance's variables that are set, without its secrets.
	Settings map[string]string    `json:"settings,omitempty"`
	Channels []TransferredChannel `json:"channels"`
	// Next, if there are more channels, is the ?after= that gives them.
	Next string `json:"next,omitempty"`
}

// TransferredChannel is all that is needed to subscribe to a channel again.
type TransferredChannel struct {
	Subscribe
	Mail string `json:"mail,omitempty"`
	// History is absent when it is as usual.
	History   *HistorySettings `json:"history,omitempty"`
	ByVisitor bool             `json:"byVisitor,omitempty"`
	// Withheld says that a login or an unpublished source was left out.
	Withheld bool `json:"withheld,omitempty"`
}

// Imported is the answer of POST /api/transfer.
type Imported struct {
	Channels []ImportedChannel `json:"channels"`
	// Notes are sentences on the settings that differ.
	Notes []string `json:"notes,omitempty"`
}

// ImportedChannel is what became of one channel. One that was refused has no ID.
type ImportedChannel struct {
	URL string `json:"url"`
	ID  string `json:"id,omitempty"`
	// Added is false for a channel that was there already, and has been left as it was.
	Added bool `json:"added"`
	// Detail says why it was refused, or what it still needs.
	Detail string `json:"detail,omitempty"`
}
