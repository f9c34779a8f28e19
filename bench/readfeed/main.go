// Command readfeed reads a feed with gofeed's universal parser, and prints how many posts it has.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"github.com/mmcdole/gofeed"
)

func main() {
	data, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	feed, err := gofeed.NewParser().Parse(bytes.NewReader(data))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(feed.Items))
}
