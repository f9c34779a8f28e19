// Package page is the previewer's side in the browser window. It draws the panels that the session
// sends, and does what a Web Worker cannot: files, images, the clipboard and the dialog.
package page
