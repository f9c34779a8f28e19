//go:build !pages

package site

// The pages are built by more than the Go toolchain, so `go install` has none to embed.
const embedded = ""
