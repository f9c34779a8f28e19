package offline

import "github.com/channelbar/channelbar/cdfcore/api"

// File is a copied file that a Cache is to store.
type File struct {
	Key, Path string
	Size      int
}

const (
	// fewFiles are fetched one by one, which does not wake the channel's object.
	fewFiles = inFlight
	// batchBytes leaves room in a bundle for pages to grow as their links are rewritten.
	batchBytes = api.MaxBundleBytes / 2
	// batchPathBytes keeps the request small, however long the paths.
	batchPathBytes = 32 << 10
)

// batches groups small files to be fetched together, and leaves each large one alone.
func batches(files []File) (all [][]File) {
	var batch []File
	var bytes, pathBytes int
	for _, file := range files {
		if len(files) <= fewFiles || file.Size > api.MaxBundledFile || len(file.Path) > batchPathBytes {
			all = append(all, []File{file})
			continue
		}
		if len(batch) == api.MaxBundlePaths || bytes+file.Size > batchBytes || pathBytes+len(file.Path) > batchPathBytes {
			all, batch, bytes, pathBytes = append(all, batch), nil, 0, 0
		}
		batch, bytes, pathBytes = append(batch, file), bytes+file.Size, pathBytes+len(file.Path)
	}
	if len(batch) > 0 {
		all = append(all, batch)
	}
	return all
}
