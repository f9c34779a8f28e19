// This example builds a channel and writes it out.
package main

import (
	"log"
	"os"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/schedule"
)

func main() {
	channel := &cdfcore.Channel{Node: cdfcore.Node{
		URL:      "index.html",
		Title:    "Harbour & Tides",
		Schedule: &schedule.Schedule{Interval: 6 * time.Hour, Earliest: time.Hour, Latest: 5 * time.Hour, HasLatest: true},
		Children: []*cdfcore.Node{
			{Kind: cdfcore.KindItem, URL: "tides.html", Title: "Tides", Level: 1},
		},
	}}
	if _, err := os.Stdout.Write(cdfcore.Write(channel)); err != nil {
		log.Fatal(err)
	}
}
