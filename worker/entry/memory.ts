// What the isolate holds outside wasm. The front worker and every object in it share 128 MB.
import { Budget } from "./budget.ts";
import type { Bytes } from "./bytes.ts";
import { Cache } from "./cache.ts";
import { Turns } from "./turns.ts";

const MiB = 1 << 20;

/** Bodies on their way from an origin to KV. */
export const downloads = new Budget(8 * MiB, notePeak);
/** Values on their way from KV. */
export const loads = new Budget(4 * MiB, notePeak);
/** The keys of those values. */
export const loading = new Turns();
/** KV values, and what Go has made from them. */
export const values = new Cache<Bytes>(cacheBeside(0));

function cacheBeside(wasmBytes: number): number {
  return wasmBytes > 58 * MiB ? 4 * MiB : 10 * MiB;
}

export const usage = {
  wasmBytes: 0,
  /** Request bodies, and the blobs that goroutines hold other than downloads. */
  keptBytes: 0,
  peakBytes: 0,
  /** Rises whenever something cached turns stale, so that a request begun earlier does not put it back. */
  epoch: 0,
};

export function bufferedBytes(): number {
  return downloads.held + loads.held + values.held + usage.keptBytes;
}

export function noteWasm(bytes: number): void {
  if (bytes === usage.wasmBytes) return;
  usage.wasmBytes = bytes;
  notePeak();
  values.resize(cacheBeside(bytes));
}

export function notePeak(): void {
  usage.peakBytes = Math.max(usage.peakBytes, usage.wasmBytes + bufferedBytes());
}
