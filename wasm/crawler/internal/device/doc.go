// Package device is what a browser gives a crawl: storage, locks and downloads. The other side is in
// static/scripts/crawler. Its calls block, and so must be made from a goroutine.
package device
