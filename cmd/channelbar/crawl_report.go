package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/native"
)

// remedies name the option that would get what was left out for a reason.
var remedies = map[snapshot.Reason]string{
	manifest.ReasonOutOfScope:   "--whole-host or --include GLOB also copies pages outside the address's folder",
	manifest.ReasonPageLimit:    "--as site copies the rest of the site",
	manifest.ReasonTrap:         "--include GLOB follows an endless-looking run of addresses that is real",
	manifest.ReasonLevel:        "a higher --level follows more links",
	manifest.ReasonSizeLimit:    "a larger --max-size stores more",
	manifest.ReasonURLLimit:     "--exclude GLOB leaves room for other URLs",
	manifest.ReasonRobots:       "--ignore-robots passes over the robots.txt of a site of your own",
	manifest.ReasonRateLimited:  "running it again later gets what is missing first, and --wait SECONDS asks more slowly",
	manifest.ReasonUnauthorized: "--user NAME, --cookies FILE or --header logs in",
}

func (j *crawlJob) report(out *bufio.Writer, outcome *native.Outcome) {
	copied := outcome.Manifest
	if j.dryRun {
		for _, entry := range copied.Entries {
			fmt.Fprintln(out, lint.Printable(entry.URL))
		}
	}
	notes := slices.Clone(outcome.Status.Notices)
	if outcome.Status.MovedTo != "" {
		notes = append(notes, "The channel says that it has moved to "+outcome.Status.MovedTo)
	}
	if outcome.Status.Doubted > 0 {
		notes = append(notes, "Tip: --accept believes the answers that were doubted.")
	}
	for _, reason := range slices.Sorted(maps.Keys(copied.SkippedCounts)) {
		if remedy := remedies[reason]; remedy != "" && copied.SkippedCounts[reason] > 0 {
			notes = append(notes, "Tip: "+remedy+".")
		}
	}
	if scripted := outcome.Status.ScriptedPages; scripted > 0 && j.options.Overrides.Render == "" && outcome.Counts[snapshot.StateNew] > 0 {
		notes = append(notes, fmt.Sprintf("Tip: --render always stores what scripts add to a page; %s here may have some.", words.Count(scripted, "page")))
	}
	if !copied.Complete {
		notes = append(notes, "The copy is not complete.")
	}
	if j.flags.Quiet {
		if !copied.Complete {
			tell(notes...)
		}
		return
	}
	fmt.Fprintln(out, j.headline(outcome))
	where := "; see " + native.ManifestName
	if j.dryRun {
		where = ""
	}
	fmt.Fprint(out, listCounts("Left out: %s"+where+"\n", copied.SkippedCounts))
	for _, note := range notes {
		fmt.Fprintln(out, lint.Printable(note))
	}
	if !j.dryRun {
		fmt.Fprintf(out, "Open %s\n", filepath.Join(j.dir, replay.FrontPageName))
	}
}

func (j *crawlJob) headline(outcome *native.Outcome) string {
	copied := outcome.Manifest
	title, files := lint.Printable(cmp.Or(copied.Title, copied.URL)), words.Count(copied.Totals.Entries, "file")
	if j.dryRun {
		return fmt.Sprintf("%s: %s would be copied into %s", title, files, j.dir)
	}
	states := maps.Clone(outcome.Counts)
	states["removed"] = len(copied.Removed)
	return fmt.Sprintf("%s: %s, %s%s", title, files, words.Size(copied.Totals.Bytes), listCounts(" (%s)", states))
}

// explain adds to a failed update's sentence what else is known of it, and what can be done.
func (j *crawlJob) explain(err error) error {
	failed, ok := errors.AsType[*native.UpdateError](err)
	if !ok {
		return err
	}
	lines := slices.DeleteFunc(slices.Clone(failed.Status.Notices), func(notice string) bool { return strings.Contains(err.Error(), notice) })
	if failed.Status.Held != nil {
		lines = append(lines, fmt.Sprintf("The copy in %s is as it was. If the site is meant to be so, run this again with --accept.", j.dir))
	}
	if strings.Contains(err.Error(), "robots.txt forbids") {
		lines = append(lines, "Tip: "+remedies[manifest.ReasonRobots]+".")
	}
	if len(lines) == 0 {
		return err
	}
	return fmt.Errorf("%w\n%s", err, strings.Join(lines, "\n"))
}

// listCounts puts counts such as "3 changed, 1 new" in the format, and is empty if all are zero.
func listCounts[Name ~string](format string, counts map[Name]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if counts[name] > 0 {
			parts = append(parts, words.Number(counts[name])+" "+string(name))
		}
	}
	if parts == nil {
		return ""
	}
	return fmt.Sprintf(format, strings.Join(parts, ", "))
}
