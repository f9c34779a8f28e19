package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/native"
)

var errEditWaits = errors.New("the folder needs an update first, so this takes effect with the next channelbar update")

// edit changes a folder's history, and fails unless the folder shows the change.
func (a folderArgument) edit(ctx context.Context, change func(*snapshot.Ledger) error) error {
	var edited *snapshot.Ledger
	err := native.Manage(ctx, a.Dir, func(crawler *crawl.Crawler) error {
		return crawler.EditHistory(func(ledger *snapshot.Ledger) error {
			edited = ledger
			return change(ledger)
		})
	})
	if err == nil && edited.Pending() {
		return errEditWaits
	}
	return err
}

func aboutSnapshot(dir, id string, err error) error {
	if errors.Is(err, snapshot.ErrNotKept) {
		return fmt.Errorf("%s: %w (see channelbar history %s)", id, err, dir)
	}
	return err
}

type keepCommand struct {
	folderArgument
	Days   *int   `placeholder:"N" help:"Keep every snapshot for this many days."`
	Weeks  *int   `placeholder:"N" help:"Keep one a week for this many weeks."`
	Months string `placeholder:"N|forever" help:"Keep one a month for this many months."`
}

func (c *keepCommand) Run(ctx context.Context, out *bufio.Writer) error {
	_, reader, err := c.open()
	if err != nil {
		return err
	}
	kept := reader.Retention
	if c.Days != nil {
		kept.Days = *c.Days
	}
	if c.Weeks != nil {
		kept.Weeks = *c.Weeks
	}
	if c.Months == "forever" {
		kept.Months = snapshot.Forever
	} else if c.Months != "" {
		if kept.Months, err = strconv.Atoi(c.Months); err != nil {
			return errors.New("--months must be a number or forever")
		}
	}
	if kept != reader.Retention {
		if err := c.edit(ctx, func(ledger *snapshot.Ledger) error { return ledger.Keep(kept) }); err != nil {
			return err
		}
	}
	months := words.Count(kept.Months, "month")
	if kept.Months == snapshot.Forever {
		months = "ever"
	}
	fmt.Fprintf(out, "Every snapshot is kept for %s, one a week for %s, and one a month for %s.\n",
		words.Count(kept.Days, "day"), words.Count(kept.Weeks, "week"), months)
	return nil
}

type snapshotArguments struct {
	folderArgument
	Snapshot string `arg:"" help:"A snapshot that channelbar history lists."`
}

type pinCommand struct {
	snapshotArguments
	Undo bool `help:"Unpin it, so that it is kept only as long as any other."`
}

func (c *pinCommand) Run(ctx context.Context) error {
	return aboutSnapshot(c.Dir, c.Snapshot, c.edit(ctx, func(ledger *snapshot.Ledger) error { return ledger.Pin(c.Snapshot, !c.Undo) }))
}

type forgetCommand struct{ snapshotArguments }

func (c *forgetCommand) Run(ctx context.Context) error {
	return aboutSnapshot(c.Dir, c.Snapshot, c.edit(ctx, func(ledger *snapshot.Ledger) error { return ledger.Forget(c.Snapshot) }))
}

type eraseCommand struct {
	folderArgument
	URL string `arg:"" help:"The address, whole or relative to the copy's."`
}

func (c *eraseCommand) Run(ctx context.Context, out *bufio.Writer) error {
	_, reader, err := c.open()
	if err != nil {
		return err
	}
	url, err := reader.Stored(c.URL)
	if err != nil {
		return aboutPage(c.URL, err)
	}
	if err := c.edit(ctx, func(ledger *snapshot.Ledger) error { return ledger.EraseURL(url) }); err != nil {
		return err
	}
	fmt.Fprintf(out, "Erased %s from every snapshot.\nIf the site still has it, the next update copies it again, unless --exclude leaves it out.\n", lint.Printable(url))
	return nil
}
