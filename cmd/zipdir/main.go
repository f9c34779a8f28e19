// Command zipdir writes a folder's files to a ZIP archive, so that building needs no zip program.
package main

import (
	"archive/zip"
	"errors"
	"io"
	"log"
	"os"

	"github.com/klauspost/compress/flate"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: zipdir FOLDER ARCHIVE")
	}
	file, err := os.Create(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	archive := zip.NewWriter(file)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, 7) })
	if err := errors.Join(archive.AddFS(os.DirFS(os.Args[1])), archive.Close(), file.Close()); err != nil {
		log.Fatal(err)
	}
}
