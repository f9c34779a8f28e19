package main

import (
	"archive/zip"
	"bytes"
	"image"
	"image/png"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/image/bmp"

	"github.com/channelbar/channelbar/cdfcore/export/zim"
	"github.com/channelbar/channelbar/native"
)

// awkwardSite has what the checkers are strict about and real pages are not.
func awkwardSite() fstest.MapFS {
	var dot, bitmap bytes.Buffer
	_ = png.Encode(&dot, image.NewGray(image.Rect(0, 0, 9, 9)))
	_ = bmp.Encode(&bitmap, image.NewGray(image.Rect(0, 0, 9, 9)))
	film := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(film)
	site := fstest.MapFS{}
	for name, body := range map[string]string{
		"index.html": `<html lang=en><title>Guide</title><link rel=stylesheet href=s.css><link rel=stylesheet href=empty.css><link rel=stylesheet href=s.css?v=2><h1>Guide</h1>
			<a href="b/#gone">B</a> <a href="a.html#caf%C3%A9">A</a> <a href="frames.html">Frames</a> <a href="film.bin">Film</a>`,
		"a.html": `<title>A & co</title><h1 id=café>A</h1><p id=x><a href="">Here</a> <a href="http://out.invalid/a|b?%#x#y">Out</a> <a href=missing.html>Lost</a>
			<img src=dot.png><img src=old.bmp alt=Old><img src=d.svg><img src=missing.png alt=Missing><img src=liar.png><p id=x>
			<pre>&lt;a href="sample.html"&gt;</pre><!-- <img src="nowhere.gif"> --><ul>stray<li><b><h2>bold</h2></b></ul><dl><dd>d<dt>t</dl>
			<a href=#a><a href=#b>nested</a><table><th><h3>head</h3><td rowspan=x>cell</table><math><mi>x</mi></math><script>alert(1)</script>` + "\x01",
		"b/index.html": `<title>B</title><h1>B</h1><a href=c.html>C</a>`,
		"b/c.html":     "<title>東京</title><p>東京",
		"frames.html":  `<title>Frames</title><frameset><frame src=a.html></frameset>`,
		"d.svg": `<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "http://out.invalid/svg11.dtd"><svg xmlns="http://www.w3.org/2000/svg" onload="x()"
			width="9" height="9"><script>x()</script><a href="http://out.invalid/"><rect width="9" height="9" data-x="1"/></a></svg>`,
		"s.css": "h1{color:teal}", "empty.css": "", "dot.png": dot.String(), "old.bmp": bitmap.String(), "liar.png": "no picture", "film.bin": string(film),
	} {
		site[name] = &fstest.MapFile{Data: []byte(body)}
	}
	return site
}

func exported(t *testing.T, format string) (folder, file string) {
	server := httptest.NewServer(http.FileServerFS(awkwardSite()))
	defer server.Close()
	folder, file = filepath.Join(t.TempDir(), "copy"), filepath.Join(t.TempDir(), "guide."+format)
	for _, args := range [][]string{{"crawl", server.URL + "/", "--out", folder}, {"export", folder, "--to", format, "--out", file}} {
		if status := run(args); status != 0 {
			t.Fatalf("%s ended with %d", args[0], status)
		}
	}
	return folder, file
}

// runChecker runs a program from Debian, and gives what it prints.
func runChecker(t *testing.T, needs string, command ...string) string {
	if _, err := os.Stat(needs); err != nil && os.Getenv("CI") == "" {
		t.Skip(needs, "is not installed")
	}
	output, err := exec.Command(command[0], command[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", needs, err, output)
	}
	return string(output)
}

func TestABook(t *testing.T) {
	_, file := exported(t, "epub")
	book, err := zip.OpenReader(file)
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	text := func(name string) string {
		data, _ := fs.ReadFile(book, name)
		return string(data)
	}
	chapters := map[string]string{}
	for _, line := range regexp.MustCompile(`href="(page-.*?)">(.*?)<`).FindAllStringSubmatch(text("contents.xhtml"), -1) {
		chapters[line[2][:1]] = line[1]
	}
	if len(chapters) != 5 || chapters["B"] > chapters["A"] || !strings.Contains(text("contents.xhtml"), "東京") {
		t.Errorf("the contents are %s", text("contents.xhtml"))
	}
	for chapter, wanted := range map[string][]string{
		"G": {chapters["B"] + `#gone"`, chapters["A"] + `#caf%C3%A9"`},
		"A": {`id="café"`, "picture-1.png", "picture-2.png", "picture-3.svg", "Missing", "http://out.invalid/a%7Cb?%25#x%23y"},
		"B": {`id="gone"`},
		"F": {chapters["A"]},
	} {
		for _, want := range wanted {
			if !strings.Contains(text(chapters[chapter]), want) {
				t.Errorf("%s is not in %s", want, text(chapters[chapter]))
			}
		}
	}
	if drawing := text("picture-3.svg"); !strings.Contains(drawing, "<rect") || strings.Contains(drawing, "x()") || strings.Contains(drawing, "out.invalid") {
		t.Errorf("the drawing is %s", drawing)
	}
	runChecker(t, "/usr/bin/epubcheck", "java", "-XX:TieredStopAtLevel=1", "-jar", "/usr/bin/epubcheck", "--failonwarnings", file)
}

func TestAKiwixArchive(t *testing.T) {
	dir, file := exported(t, "zim")
	folder, err := native.OpenFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	var kept, remade bytes.Buffer
	for out, keep := range map[*bytes.Buffer]int{&kept: 1 << 30, &remade: 0} {
		archive, err := zim.Open(folder.Snapshot, folder, zim.Options{Keep: keep})
		if err != nil || archive.Write(out) != nil || archive.Size() != out.Len() {
			t.Fatalf("keeping %d bytes: %v, and %d bytes written", keep, err, out.Len())
		}
	}
	if !bytes.Equal(kept.Bytes(), remade.Bytes()) {
		t.Error("the archive differs when its clusters are made twice")
	}

	runChecker(t, "/usr/bin/zimcheck", "zimcheck", "--all", file)
	for path := range strings.Lines(runChecker(t, "/usr/bin/zimdump", "zimdump", "list", file)) {
		if path = strings.TrimSpace(path); !strings.Contains(path, "/film") && !strings.HasSuffix(path, "/a.html") {
			continue
		}
		body := runChecker(t, "/usr/bin/zimdump", "zimdump", "show", "--url", path, file)
		if body != string(awkwardSite()["film.bin"].Data) && (!strings.Contains(body, `href="http://out.invalid/`) || strings.Contains(body, "<script")) {
			t.Errorf("%s is %.900q", path, body)
		}
	}
}
