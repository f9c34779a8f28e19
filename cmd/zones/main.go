//go:build !js

// Zones unpacks Go's time zone database into a folder, a file for each zone. The previewer then
// fetches the one zone that it needs, instead of carrying all of them in its first load.
package main

import (
	"archive/zip"
	"log"
	"os"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: zones ZONEINFO.ZIP FOLDER")
	}
	archive, err := zip.OpenReader(os.Args[1])
	if err == nil {
		err = os.CopyFS(os.Args[2], archive)
	}
	if err != nil {
		log.Fatal(err)
	}
}
