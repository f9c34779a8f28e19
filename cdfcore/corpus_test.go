package cdfcore_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/cdfcore/schedule"
)

func corpus(t *testing.T) string {
	dir := os.Getenv("CHANNELBAR_CORPUS")
	if dir == "" {
		t.Skip("CHANNELBAR_CORPUS is not set")
	}
	return dir
}

// The files are feedparser's, each with a comment that gives the value it expects.
func TestFeedparserFiles(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(corpus(t), "feedparser", "*.cdf"))
	if len(files) != 32 {
		t.Fatalf("found %d files", len(files))
	}
	expectation := regexp.MustCompile(`Expect:\s+(not )?bozo and (feed|entries\[0\])(\S+) == u?(.*)`)
	for _, file := range files {
		doc := read(t, readFile(t, file))
		match := expectation.FindStringSubmatch(doc.Text)
		node, field, want := &doc.Channel.Node, match[3], strings.Trim(match[4], "'\r")
		if match[2] != "feed" {
			node = node.Children[0]
		}
		var got string
		switch at := node.LastMod; {
		case strings.Contains(field, "_parsed"):
			got = fmt.Sprintf("(%d, %d, %d, %d, %d, %d, %d, %d, 0)", at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), at.Weekday()-1, at.YearDay())
		case field == "['date']" || field == "['modified']" || field == "['updated']":
			got = at.In(time.FixedZone("", -5*3600)).Format(time.RFC3339)
		case strings.Contains(field, "base"):
			got = node.Base
		case strings.Contains(field, "link"):
			got = node.URL
		case strings.Contains(field, "title"):
			got = node.Title
		default:
			got = node.Abstract
		}
		if faulty := len(doc.Tree.Problems) > 0; got != want || faulty != (match[1] == "") {
			t.Errorf("%s: got %q and syntax faults %v; want %s", filepath.Base(file), got, faulty, match[0])
		}
	}
}

func TestChannelFrom1998(t *testing.T) {
	doc := read(t, readFile(t, corpus(t), "ast-channel", "channel.cdf"))
	if got := doc.Channel.Title + ": " + doc.Channel.Schedule.Sentence(); got !=
		"AST Channel: Four times a day: 02:00-05:00, 08:00-11:00, 14:00-17:00 and 20:00-23:00, from 10 August 1997, until 31 December 1999" {
		t.Error(got)
	}
	if diagnostics := lint.Check(doc, lint.Options{}); len(diagnostics) > 2 || lint.HasError(diagnostics) {
		t.Errorf("%+v", diagnostics)
	}
}

// listings cuts the CDF out of one of the period documents that lie beside the corpus.
func listings(t *testing.T, source, pattern string) (docs []*cdfcore.Document) {
	path := filepath.Join(corpus(t), "..", "sources", source)
	if _, err := os.Stat(path); err != nil {
		t.Skip("the period documents are not there")
	}
	for _, listing := range regexp.MustCompile(pattern).FindAllString(readFile(t, path), -1) {
		if !strings.Contains(listing, "</CHANNEL>") {
			listing = "<CHANNEL>" + listing + "</CHANNEL>"
		}
		docs = append(docs, read(t, listing))
	}
	return docs
}

// outline sums a node up: the last part of its URL, its traits, and its children in brackets.
func outline(node *cdfcore.Node) string {
	parts := []string{node.URL[strings.LastIndexByte(node.URL, '/')+1:]}
	note := func(present bool, trait string) {
		if present {
			parts = append(parts, trait)
		}
	}
	note(node.Title != "", "T")
	note(node.Abstract != "", "A")
	note(node.Level > 0, fmt.Sprint("level", node.Level))
	note(node.Log, "log")
	note(node.Usages != nil, fmt.Sprint(node.Usages))
	for _, logo := range node.Logos {
		note(true, string(logo.Style))
	}
	if s := node.Schedule; s != nil {
		note(true, fmt.Sprintf("%gh/%g-%g", s.Interval.Hours(), s.Earliest.Hours(), s.Latest.Hours()))
		note(s.Stop != schedule.Date{}, s.Start.String()+".."+s.Stop.String())
	}
	var children []string
	for _, child := range node.Children {
		children = append(children, outline(child))
	}
	note(children != nil, "("+strings.Join(children, ", ")+")")
	return strings.TrimSpace(strings.Join(parts, " "))
}

func outlines(t *testing.T, docs []*cdfcore.Document, want ...string) {
	t.Helper()
	if len(docs) != len(want) {
		t.Fatalf("found %d listings, want %d", len(docs), len(want))
	}
	for i, doc := range docs {
		got := outline(&doc.Channel.Node)
		if target := doc.Channel.LogTarget; target != nil {
			got += " logs to " + target.URL[strings.Index(target.URL, ".com")+4:]
		}
		if got != want[i] {
			t.Errorf("listing %d:\n got %s\nwant %s", i+1, got, want[i])
		}
	}
}

func TestBookListings(t *testing.T) {
	const book = "book-chapter-active-channels.txt"
	outlines(t, listings(t, book, `(?m)^<\?XML.*</CHANNEL>$|^(<\?XML.*\n<!DOCTYPE.*\n)?<CHANNEL .*\n(<.*\n)*</CHANNEL>$`),
		"channel.html",
		"channel.html (intro.html, stuff.html (books.html, bio.html, tips.html), stuff.html (games.html, tricks.html, stuff.html (cdf.html)))",
		"channel.html level3 6h/0-0 1997-10-01..1997-11-01",
		"channel.html level3 6h/1-5 1997-10-01..1997-11-01",
		"channel.html 24h/0-0 (intro.html, stuff.html 3h/0-0 (books.html, bio.html, tips.html), stuff.html (games.html, tricks.html, stuff.html (cdf.html 3h/0-0)))",
		"channel.html T A ICON 24h/0-0 (intro.html T A ICON, stuff.html T A ICON 3h/0-0 (books.html T A, bio.html T A, tips.html T A), "+
			"stuff.html T A ICON (games.html, tricks.html, stuff.html (cdf.html 3h/0-0)))",
		"channel.cdf logs to /cgi-bin/log",
		"URL T A IMAGE ICON")
	outlines(t, listings(t, book, `(?m)^<ITEM .*\n<USAGE.*\n</ITEM>`), "(intro.htm [ScreenSaver])")
	if login := listings(t, book, `<LOGIN DOMAIN[^>]*>`)[0].Channel.Login; login.Method != "BASIC" || login.Domain == "" {
		t.Errorf("%+v", login)
	}
	for _, doc := range listings(t, book, `<INTERVALTIME DAYS[^>]*>|<PURGETIME DAY[^>]*>`) {
		if length := cdfcore.Length(doc.Tree.Root.Children[0]); length != 36*time.Hour {
			t.Errorf("%s is %v, not a day and a half", doc.Text, length)
		}
	}
}

func TestNetcasterListings(t *testing.T) {
	docs := listings(t, "netcaster-compatibility.txt", `(?s)<CHANNEL.*?</CHANNEL>`)
	outlines(t, docs, "cover.htm (page1.htm T)", "default.htm A IMAGE 24h/0-0 (page1.html, page2.html, page3.html)")
}

func TestWebMenListingsAndVerdicts(t *testing.T) {
	docs := listings(t, "web-men-logging-and-schedules.txt", `(?s)<CHANNEL .*?</CHANNEL>|<SCHEDULE>.*?</SCHEDULE>`)
	outlines(t, docs, "ChannelPage.htm T A ICON IMAGE IMAGE-WIDE (page1.asp T A log ICON) logs to /scripts/posting.dll",
		"24h/0-9", "24h/7-9", "8h/2-6", "8h/7-3")
	for i, doc := range docs {
		var verdict string
		for _, d := range lint.Check(doc, lint.Options{}) {
			if strings.HasPrefix(d.Rule, "schedule") || d.Severity == lint.Error {
				verdict += d.Message
			}
		}
		if bad := i == len(docs)-1; !bad && verdict != "" ||
			bad && (!strings.HasPrefix(verdict, "E (7 hours) < L (3 hours) does not hold") || !strings.Contains(verdict, "L - E is negative (-4 hours)")) {
			t.Errorf("listing %d: %q", i+1, verdict)
		}
	}
}
