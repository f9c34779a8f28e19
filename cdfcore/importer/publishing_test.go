package importer_test

import (
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/channelbar/channelbar/cdfcore/importer"
)

func built(at time.Time, pages map[string]string) fstest.MapFS {
	folder := fstest.MapFS{}
	for name, text := range pages {
		folder[name] = &fstest.MapFile{Data: []byte(text + "<!-- built " + at.String() + " -->"), ModTime: at}
	}
	return folder
}

func TestAFolderIsListedAtTheAddressesThatItsLinksUse(t *testing.T) {
	for menu, want := range map[string]string{
		`<a href="/news/">.</a><a href="a/">.</a><a href="p.html">.</a>`:             " 2024/05/06/post/ a/ p.html unlinked/",
		`<a href="a">.</a><a href="/news/p">.</a>`:                                   " 2024/05/06/post/ a/ p unlinked/",
		`<a href="index.html">.</a><a href="a/index.html">.</a><a href="#top">.</a>`: "index.html 2024/05/06/post/index.html a/index.html p.html unlinked/index.html",
	} {
		folder := built(time.Time{}, map[string]string{
			"index.html": menu, "a/index.html": "", "p.html": "", "unlinked/index.html": "", "2024/05/06/post/index.html": "", "404.html": "",
		})
		result, err := importer.ImportFolder(folder, "site", pageURL)
		channel := checked(t, result, err)
		same(t, strings.ReplaceAll(strings.Join(urlsOf(channel), " "), pageURL, ""), want)
		same(t, len(channel.Children), 4)
		same(t, result.Notes, []string{"404.html was left out: it is the site's error page."})
	}
}

func TestARebuildDatesOnlyThePagesThatChanged(t *testing.T) {
	pages := map[string]string{"index.html": "<nav>Home</nav><main>Welcome</main>", "a.html": "<main>Saturday</main>", "b.html": "<main>Tides</main>"}
	var previous []byte
	dates := func(at time.Time) (days []string) {
		result, err := importer.FolderOptions{Name: "site", Previous: previous, Now: at}.Import(built(at, pages))
		for node := range checked(t, result, err).All {
			days = append(days, node.LastMod.Format("2 15:04"))
		}
		previous, _ = result.Text()
		return days
	}
	first := time.Date(2024, 1, 1, 9, 0, 0, 0, time.UTC)
	same(t, dates(first), []string{"1 09:00", "1 09:00", "1 09:00"})
	pages["index.html"], pages["a.html"], pages["c.html"] = "<nav>Home, C</nav><main>Welcome</main>", "<main>Sunday</main>", "New"
	same(t, dates(first.AddDate(0, 0, 1)), []string{"1 09:00", "2 09:00", "1 09:00", "2 09:00"})
	pages["a.html"] = "<main>Monday</main>"
	same(t, dates(first.AddDate(0, 0, 1)), []string{"1 09:00", "2 09:01", "1 09:00", "2 09:00"})
}
