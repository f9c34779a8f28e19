// Package host makes a browser one more host of the crawl. It answers a part of an instance's API,
// so that the pages treat a copy made on this device like any other.
package host
