package crawler

// IDPrefix starts the id of each channel that is crawled and kept on this device.
const IDPrefix = "local-"
