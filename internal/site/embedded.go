//go:build pages

package site

import _ "embed"

// build.sh packs dist/site/ into pages.zip.
//
//go:embed pages.zip
var embedded string
