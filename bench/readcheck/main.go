// Command readcheck times one job on one file in a loop, natively or under js/wasm, and prints
// the milliseconds and bytes that a single run takes, and the items that it saw, as JSON.
package main

import (
	"encoding/xml"
	"fmt"
	"log"
	"os"
	"runtime"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/lint"
)

// xmlNode holds what Channelbar's model holds for the benchmark's files, still as text.
type xmlNode struct {
	Href     string `xml:"HREF,attr"`
	LastMod  string `xml:"LASTMOD,attr"`
	Level    string `xml:"LEVEL,attr"`
	Title    string `xml:"TITLE"`
	Abstract string `xml:"ABSTRACT"`
	Logos    []struct {
		Href  string `xml:"HREF,attr"`
		Style string `xml:"STYLE,attr"`
	} `xml:"LOGO"`
	Items    []xmlNode `xml:"ITEM"`
	Channels []xmlNode `xml:"CHANNEL"`
}

func (n *xmlNode) items() int {
	count := len(n.Items)
	for i := range n.Channels {
		count += n.Channels[i].items()
	}
	return count
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func read(data []byte) *cdfcore.Document { return must(cdfcore.Read(data, cdfcore.Options{})) }

func items(doc *cdfcore.Document) (count int) {
	for node := range doc.Channel.All {
		if node.Kind == cdfcore.KindItem {
			count++
		}
	}
	return count
}

var jobs = map[string]func(data []byte) int{
	"xml": func(data []byte) int {
		var root xmlNode
		return must(&root, xml.Unmarshal(data, &root)).items()
	},
	"check": func(data []byte) int {
		doc := read(data)
		lint.Check(doc, lint.Options{Now: time.Now()})
		return items(doc)
	},
	"fix": func(data []byte) int {
		fixed, _ := lint.FixAll(read(data), lint.Options{})
		return items(fixed)
	},
	"format": func(data []byte) int {
		doc := read(data)
		must(doc.Format())
		return items(doc)
	},
}

func main() {
	if len(os.Args) != 3 || jobs[os.Args[1]] == nil {
		log.Fatal("usage: readcheck xml|check|fix|format FILE")
	}
	job, data := jobs[os.Args[1]], must(os.ReadFile(os.Args[2]))
	// Long enough for V8 to have optimised the wasm, and for the heap to have reached its size.
	for runs, start := 0, time.Now(); runs < 2 || time.Since(start) < 300*time.Millisecond; runs++ {
		job(data)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	runs, seen, start := 0, 0, time.Now()
	for ; runs < 3 || time.Since(start) < 400*time.Millisecond; runs++ {
		seen = job(data)
	}
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)
	fmt.Printf(`{"ms":%f,"bytes":%d,"items":%d}`+"\n",
		elapsed.Seconds()*1000/float64(runs), (after.TotalAlloc-before.TotalAlloc)/uint64(runs), seen)
}
