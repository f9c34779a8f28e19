//go:build js && wasm

package cloudflare

// These are all the calls that Go makes of worker/entry. worker/entry/calls.ts is made from it by cmd/workercalls, so tsc
// holds the other side to it. They do not go through syscall/js, which makes a finalizer for every string and object
// that it passes: that was a seventh of the time of an update.

// The request and its answer

//go:wasmimport channelbar lastError
func lastError(task int32) bytesNow

//go:wasmimport channelbar requestHeaders
func requestHeaders(task int32) bytesNow

//go:wasmimport channelbar readRequest
func readRequest(task int32, waitMs float64) numberLater

//go:wasmimport channelbar requestBody
func requestBody(task int32) bytesNow

//go:wasmimport channelbar setHeaders
//go:noescape
func setHeaders(task int32, lines string) doneNow

//go:wasmimport channelbar write
func write(task int32) doneNow

//go:wasmimport channelbar startStream
func startStream(task int32, length float64) doneNow

//go:wasmimport channelbar flush
func flush(task int32, waitMs float64) numberLater

//go:wasmimport channelbar forward
//go:noescape
func forward(task int32, namespace, name string) doneNow

//go:wasmimport channelbar finish
func finish(task int32, failed bool) doneNow

// Bytes that JavaScript holds

//go:wasmimport channelbar gatherMemory
//go:noescape
func gatherMemory(task int32, from memory) doneNow

//go:wasmimport channelbar gatherBlob
func gatherBlob(task, handle, offset, length int32) doneNow

//go:wasmimport channelbar copyBlob
//go:noescape
func copyBlob(task, handle, offset int32, to memory) doneNow

//go:wasmimport channelbar blobLength
func blobLength(task, handle int32) numberNow

//go:wasmimport channelbar releaseBlob
func releaseBlob(task, handle int32) doneNow

// KV, and the memory in front of it

//go:wasmimport channelbar load
//go:noescape
func load(task int32, key string, keepMs float64) bytesLater

//go:wasmimport channelbar open
//go:noescape
func open(task int32, key string) numberLater

//go:wasmimport channelbar pipe
//go:noescape
func pipe(task int32, key string, offset, length int32) doneLater

//go:wasmimport channelbar recall
//go:noescape
func recall(task int32, key string) bytesNow

//go:wasmimport channelbar remember
//go:noescape
func remember(task int32, key string, keepMs float64) bytesNow

//go:wasmimport channelbar forget
//go:noescape
func forget(task int32, key string) doneNow

//go:wasmimport channelbar memoryUsage
func memoryUsage(task int32) bytesNow

// Jobs

//go:wasmimport channelbar startDownload
//go:noescape
func startDownload(task, id int32, url, lines string, limit, stallMs, totalMs float64) doneNow

//go:wasmimport channelbar startGet
//go:noescape
func startGet(task, id int32, key string) doneNow

//go:wasmimport channelbar startPut
//go:noescape
func startPut(task, id int32, key string) doneNow

//go:wasmimport channelbar startDelete
//go:noescape
func startDelete(task, id int32, key string) doneNow

//go:wasmimport channelbar endedJob
func endedJob(task int32) bytesNow

//go:wasmimport channelbar closeJobs
func closeJobs(task int32) doneLater

//go:wasmimport channelbar wait
func wait(task int32, milliseconds float64) doneLater

// The object that the task runs in

//go:wasmimport channelbar objectNamespace
func objectNamespace(task int32) bytesNow

//go:wasmimport channelbar objectNumber
func objectNumber(task int32) numberNow

//go:wasmimport channelbar getRow
//go:noescape
func getRow(task int32, key string) bytesNow

//go:wasmimport channelbar putRow
//go:noescape
func putRow(task int32, key string) doneNow

//go:wasmimport channelbar deleteRow
//go:noescape
func deleteRow(task int32, key string) doneNow

//go:wasmimport channelbar rowKeys
//go:noescape
func rowKeys(task int32, prefix string) bytesNow

//go:wasmimport channelbar wipe
func wipe(task int32) doneLater

//go:wasmimport channelbar setAlarm
func setAlarm(task int32, time float64) doneNow

//go:wasmimport channelbar notify
func notify(task int32) doneNow

// Other bindings

//go:wasmimport channelbar callObject
//go:noescape
func callObject(task int32, namespace, name, path string) bytesLater

//go:wasmimport channelbar allow
//go:noescape
func allow(task int32, limiter, key string) numberLater

//go:wasmimport channelbar sendMail
//go:noescape
func sendMail(task int32, from, to string) doneLater

//go:wasmimport channelbar loadAsset
//go:noescape
func loadAsset(task int32, path string) bytesLater
