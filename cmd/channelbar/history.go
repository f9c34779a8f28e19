package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/fatih/color"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/internal/core/history"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/native"
)

type historyCommands struct {
	History historyCommand `cmd:"" help:"List a folder's snapshots, or those in which a page changed."`
	Diff    diffCommand    `cmd:"" help:"Show which pages changed, or one page's changed words."`
	Restore restoreCommand `cmd:"" help:"Write an earlier snapshot into a new folder."`
	Keep    keepCommand    `cmd:"" help:"Show or change how long a folder keeps its snapshots."`
	Pin     pinCommand     `cmd:"" help:"Keep a snapshot until it is deleted or unpinned."`
	Forget  forgetCommand  `cmd:"" help:"Delete an earlier snapshot."`
	Erase   eraseCommand   `cmd:"" help:"Erase one URL from every snapshot."`
}

type folderArgument struct {
	Dir string `arg:"" help:"A folder that channelbar crawl made."`
}

func (a folderArgument) open() (*native.Folder, history.Reader, error) {
	const largestCompared = 20 << 20
	folder, err := native.OpenFolder(a.Dir)
	if err != nil {
		return nil, history.Reader{}, err
	}
	kept, err := folder.Snapshot.History(folder)
	return folder, history.Reader{History: kept, Store: folder, Zone: time.Local, MaxBytes: largestCompared}, err
}

func printIndentedJSON(out *bufio.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func localMinute(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// aboutPage names the address in an error that is about it.
func aboutPage(url string, err error) error {
	if errors.Is(err, history.ErrNoPage) {
		return fmt.Errorf("%s: %w", url, err)
	}
	return err
}

type historyCommand struct {
	folderArgument
	URL  string `arg:"" optional:"" help:"A page's address, whole or relative to the copy's."`
	JSON bool   `help:"Print JSON."`
}

func (c *historyCommand) Run(out *bufio.Writer) error {
	_, reader, err := c.open()
	if err != nil {
		return err
	}
	list := reader.List()
	if c.URL != "" {
		if _, list, err = reader.Versions(c.URL); err != nil {
			return aboutPage(c.URL, err)
		}
	}
	if c.JSON {
		return printIndentedJSON(out, list)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, kept := range list {
		var notes []string
		for i, count := range [...]int{kept.New, kept.Changed, kept.Removed} {
			state := [...]string{"new", "changed", "removed"}[i]
			if count > 0 && c.URL != "" {
				notes = append(notes, state)
			} else if count > 0 {
				notes = append(notes, words.Number(count)+" "+state)
			}
		}
		if notes == nil {
			notes = append(notes, "the listing changed")
		}
		if kept.Pinned {
			notes = append(notes, "pinned")
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", kept.Snapshot, localMinute(kept.CrawledAt), strings.Join(notes, ", "))
	}
	return table.Flush()
}

type diffCommand struct {
	folderArgument
	URL   string `arg:"" optional:"" help:"A page's address, whole or relative to the copy's."`
	Since string `placeholder:"SNAPSHOT|DATE" help:"Compare with the copy as it was then, not as it was before the last change."`
	Until string `placeholder:"SNAPSHOT|DATE" help:"Compare up to then, not up to now."`
	JSON  bool   `help:"Print JSON."`
}

func (c *diffCommand) Run(out *bufio.Writer) error {
	_, reader, err := c.open()
	if err != nil {
		return err
	}
	diff, err := reader.Diff(c.URL, c.Since, c.Until)
	if err != nil {
		return aboutPage(c.URL, err)
	}
	if c.JSON {
		return printIndentedJSON(out, diff)
	}
	name := func(id string) string {
		if s := reader.At(id); s != nil {
			return id + " (" + localMinute(s.CrawledAt) + ")"
		}
		return id
	}
	switch {
	case len(diff.Pages) > 0:
		fmt.Fprintf(out, "From %s to %s\n", name(diff.From), name(diff.To))
	case c.Until == "":
		fmt.Fprintf(out, "No change since %s\n", name(diff.From))
	default:
		fmt.Fprintf(out, "No change from %s to %s\n", name(diff.From), name(diff.To))
	}
	for _, page := range diff.Pages {
		fmt.Fprintf(out, "%-7s  %s\n", page.State, lint.Printable(page.URL))
		if c.URL != "" {
			printPassages(out, page)
		}
	}
	return nil
}

func printPassages(out *bufio.Writer, page api.PageDiff) {
	if len(page.Passages) == 0 {
		fmt.Fprintln(out, "There are no changed words to show: the difference is outside its main text, or it is not a page of text.")
		return
	}
	fmt.Fprintf(out, "%s added, %s removed\n", words.Count(page.WordsAdded, "word"), words.Number(page.WordsRemoved))
	colours := map[string]*color.Color{api.RunAdded: color.New(color.FgGreen), api.RunRemoved: color.New(color.FgRed)}
	heading := ""
	for _, passage := range page.Passages {
		if passage.Heading != heading && passage.Heading != "" {
			fmt.Fprintf(out, "\n%s\n", color.New(color.Bold).Sprint("# "+lint.Printable(passage.Heading)))
		}
		heading = passage.Heading
		fmt.Fprintf(out, "\n%s\n", history.Marked(passage, func(change, text string) string {
			lines := strings.Split(text, "\n")
			for i, line := range lines {
				lines[i] = lint.Printable(line)
			}
			if text = strings.Join(lines, "\n"); change != "" {
				return colours[change].Sprint(text)
			}
			return text
		}))
	}
}

type restoreCommand struct {
	folderArgument
	Snapshot string `arg:"" help:"A snapshot that channelbar history lists, or a date."`
	Out      string `required:"" placeholder:"DIR" help:"The new folder."`
}

func (c *restoreCommand) Run(ctx context.Context, out *bufio.Writer) error {
	folder, reader, err := c.open()
	if err != nil {
		return err
	}
	earlier := reader.At(c.Snapshot)
	if date, isDate := history.ParseDate(c.Snapshot, time.Local); isDate {
		if earlier, _ = reader.Moment(c.Snapshot); earlier.CrawledAt.After(date) {
			return fmt.Errorf("the oldest snapshot is from %s, after %s", localMinute(earlier.CrawledAt), localMinute(date))
		}
	}
	if earlier == nil {
		if earlier, err = reader.RemovedAfter(folder, c.Snapshot); err != nil {
			return aboutSnapshot(c.Dir, c.Snapshot, err)
		}
		fmt.Fprintln(out, "That snapshot is no longer kept whole. What is left are the pages that were removed after it.")
	}
	earlier.CopyPath = replay.FileName
	if err := folder.Restore(ctx, earlier, c.Out); err != nil {
		return err
	}
	fmt.Fprintf(out, "Restored %s (%s): %s\nOpen %s\n", earlier.ID, localMinute(earlier.CrawledAt),
		words.Count(earlier.Entries, "file"), filepath.Join(c.Out, replay.FrontPageName))
	return nil
}
