// This example copies the channel at a URL into a folder, and lists what it stored.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/channelbar/channelbar/native"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: crawl URL DIR")
	}
	outcome, err := native.Crawl(context.Background(), os.Args[1], os.Args[2], native.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range outcome.Manifest.Entries {
		fmt.Println(entry.State, entry.URL)
	}
}
