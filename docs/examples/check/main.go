// This example reads a channel from standard input, lists its pages and faults, and prints it repaired.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/lint"
)

func main() {
	data, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	doc, err := cdfcore.Read(data, cdfcore.Options{URL: "https://example.com/news.cdf"})
	if err == nil {
		err = doc.Usable()
	}
	if err != nil {
		log.Fatal(err)
	}
	for node := range doc.Channel.All {
		fmt.Println(node.Kind, node.URL, node.Title)
	}
	fmt.Println(doc.Channel.Schedule.Sentence())

	options := lint.Options{Now: time.Now()}
	for _, d := range lint.Check(doc, options) {
		fmt.Printf("line %d: %s: %s\n", d.Line, d.Severity, d.Message)
	}
	repaired, _ := lint.FixAll(doc, options)
	fmt.Print(repaired.Text)
}
