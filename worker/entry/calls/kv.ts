// KV, and the memory in front of it.
import { Share } from "../budget.ts";
import { Bytes, bytesOf } from "../bytes.ts";
import type { Calls } from "../calls.ts";
import { bufferedBytes, loading, loads, usage, values } from "../memory.ts";
import type { Task } from "../task.ts";

const USUAL_VALUE_BYTES = 1 << 20;

export async function getValue({ env }: Task, key: string): Promise<Bytes | undefined> {
  const buffer = await env.SNAPSHOTS.get(key, "arrayBuffer");
  return buffer ? new Bytes([new Uint8Array(buffer)]) : undefined;
}

async function load(task: Task, key: string, keepMs: number): Promise<Bytes | null> {
  const share = new Share();
  try {
    await loads.take(share, USUAL_VALUE_BYTES);
    const bytes = await getValue(task, key);
    if (bytes && keepMs > 0 && task.isCurrent()) values.set(key, bytes, bytes.length, keepMs);
    return bytes ?? null;
  } finally {
    loads.release(share);
  }
}

export const kvCalls = {
  load(task, key, keepMs) {
    if (keepMs <= 0) return load(task, key, 0);
    // A page's files tend to share a pack, and are asked for together.
    return loading.take(key, async () => values.get(key) ?? load(task, key, keepMs));
  },
  async open({ env, opened }, key) {
    const stream = opened.get(key) ?? (await env.SNAPSHOTS.get(key, "stream"));
    if (stream) opened.set(key, stream);
    return Number(stream !== null);
  },
  async pipe({ env, opened, reply }, key, offset, length) {
    const stream = opened.get(key) ?? (await env.SNAPSHOTS.get(key, "stream"));
    opened.delete(key);
    if (!stream) throw new Error("the value has gone");
    await reply.pipe(stream, offset, length);
  },
  recall: (_, key) => values.get(key) ?? null,
  remember(task, key, keepMs) {
    const bytes = new Bytes([task.blobs.takeGathered().joined()]);
    if (task.isCurrent()) values.set(key, bytes, bytes.length, keepMs);
    return bytes;
  },
  forget(_, key) {
    usage.epoch++;
    values.delete(key);
  },
  memoryUsage() {
    const { wasmBytes, peakBytes } = usage;
    return bytesOf(JSON.stringify({ wasmBytes, bufferedBytes: bufferedBytes(), peakBytes }));
  },
} satisfies Partial<Calls<Task>>;
