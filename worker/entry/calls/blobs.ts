// Bytes that stay in JavaScript, and that Go names by their handles.
import { Bytes } from "../bytes.ts";
import type { Calls } from "../calls.ts";
import type { Task } from "../task.ts";

export const blobCalls = {
  gatherMemory: ({ blobs }, from) => void blobs.gather(new Bytes([from.slice()])),
  gatherBlob: ({ blobs }, handle, offset, length) => void blobs.gather(blobs.get(handle).slice(offset, length)),
  copyBlob: ({ blobs }, handle, offset, to) => void blobs.get(handle).slice(offset, to.length).copyTo(to),
  blobLength: ({ blobs }, handle) => blobs.get(handle).length,
  releaseBlob: ({ blobs }, handle) => void blobs.release(handle),
} satisfies Partial<Calls<Task>>;
