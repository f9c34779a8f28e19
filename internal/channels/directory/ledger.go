package directory

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/internal/channels/rows"
	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/internal/settings"
)

const (
	// visitorShare is the divisor of each quota for the channels that visitors added.
	visitorShare = 4
	// reserveShare is the divisor for the part of the daily writes and deletes that only heads may use, so that an
	// update which has written everything else can be published, and a channel can always be withdrawn.
	reserveShare = 50
)

// Spending counts KV writes and deletes, and alarms.
type Spending struct {
	Writes  int `json:"writes,omitempty"`
	Deletes int `json:"deletes,omitempty"`
	Slices  int `json:"slices,omitempty"`
}

// Grant says, for each kind of spending, how long to wait. Nil means go ahead.
type Grant struct {
	Writes  *crawl.Wait `json:"writes,omitempty"`
	Deletes *crawl.Wait `json:"deletes,omitempty"`
	Slices  *crawl.Wait `json:"slices,omitempty"`
	// History names the other channels that should be asked to GiveWay.
	History []string `json:"history,omitempty"`
}

// account holds today's spending, and what is stored and listed now.
type account struct {
	Spending
	Bytes    int `json:"bytes"`
	Channels int `json:"channels"`
}

type ledger struct {
	Day      string  `json:"day"`
	All      account `json:"all"`
	Visitors account `json:"visitors"`
	Claim    claim   `json:"claim,omitzero"`
	// Watch is the time of the directory's alarm.
	Watch time.Time `json:"watch,omitzero"`
}

func readLedger(env *platform.Env) (*ledger, error) {
	book := new(ledger)
	_, err := rows.Get(env.Partition, ledgerKey, book)
	if today := env.Now().UTC().Format(time.DateOnly); book.Day != today {
		book.Day = today
		book.All.Spending, book.Visitors.Spending = Spending{}, Spending{}
	}
	return book, err
}

func (l *ledger) accounts(byVisitor bool) []*account {
	if byVisitor {
		return []*account{&l.All, &l.Visitors}
	}
	return []*account{&l.All}
}

// count adds a channel to the totals, or with a sign of -1 takes it out.
func (l *ledger) count(listed entry, sign int) {
	for _, account := range l.accounts(listed.ByVisitor) {
		account.Channels += sign
		account.Bytes += sign * listed.StoredBytes
	}
}

// spend expects the reporting channel's own storage to be out of the totals.
func (l *ledger) spend(report Report, quotas settings.Quotas, now time.Time) Grant {
	var grant Grant
	l.dropClaim(report)
	wants, accounts := report.Wants, l.accounts(report.ByVisitor)
	for _, account := range accounts {
		account.Writes += report.Spent.Writes
		account.Deletes += report.Spent.Deletes
		account.Slices += report.Spent.Slices

		share := 1
		if account == &l.Visitors {
			share = visitorShare
		}
		daily := (quotas.DailyWrites - quotas.DailyWrites/reserveShare) / share
		if account.Writes+wants.Writes > daily {
			grant.Writes = crawl.QuotaSpent(now)
		} else if grant.Writes == nil && account.Bytes+report.StoredBytes > quotas.StorageBytes/share {
			grant.Writes = l.storageFull(report, now)
		}
		if account.Deletes+wants.Deletes > daily {
			grant.Deletes = untilTomorrow(now, "Today's quota of storage deletes is spent, so clean-up waits for midnight UTC.")
		}
		if account.Slices >= quotas.DailySlices/share {
			grant.Slices = untilTomorrow(now, "Today's quota of crawling is spent, so the update waits for midnight UTC.")
		}
	}
	for _, account := range accounts {
		if grant.Writes == nil {
			account.Writes += wants.Writes
		}
		if grant.Deletes == nil {
			account.Deletes += wants.Deletes
		}
	}
	return grant
}

func untilTomorrow(now time.Time, why string) *crawl.Wait {
	return &crawl.Wait{Until: crawl.QuotaSpent(now).Until, Why: why}
}
