// The functions that the Go program imports.
import { Bytes } from "./bytes.ts";
import type { Task } from "./task.ts";

/** A view of wasm memory, which lasts only until Go runs again. */
export type View = (pointer: number, length: number) => Uint8Array;

const decoder = new TextDecoder("utf-8", { fatal: false, ignoreBOM: true });

/** Those of worker/internal/cloudflare. */
export function taskImports(view: View, taskOf: (id: number) => Task) {
  const parameters: (string | number)[] = [];
  const text = (pointer: number, length: number) => decoder.decode(view(pointer, length));
  const part = (task: number, handle: number, offset: number, length: number) =>
    taskOf(task).blobs.get(handle).slice(offset, length);
  return {
    pushText: (pointer: number, length: number) => void parameters.push(text(pointer, length)),
    pushNumber: (number: number) => void parameters.push(number),
    invoke: (task: number, pointer: number, length: number) =>
      taskOf(task).invoke(text(pointer, length), parameters.splice(0)),
    gatherMemory: (task: number, pointer: number, length: number) =>
      taskOf(task).blobs.gather(new Bytes([view(pointer, length).slice()])),
    gatherBlob: (task: number, handle: number, offset: number, length: number) =>
      taskOf(task).blobs.gather(part(task, handle, offset, length)),
    copyBlob: (task: number, handle: number, offset: number, pointer: number, length: number) =>
      part(task, handle, offset, length).copyTo(view(pointer, length)),
    blobLength: (task: number, handle: number) => taskOf(task).blobs.get(handle).length,
    releaseBlob: (task: number, handle: number) => taskOf(task).blobs.release(handle),
  };
}

/** Those of the Go runtime that cannot stay as wasm_exec.js has them. */
export function runtimeImports(go: Go, view: View, atStartup: () => boolean): Go["importObject"]["gojs"] {
  const argument = (stackPointer: number, index: number) => (stackPointer >>> 0) + 8 + 8 * index;
  let latest = 1;
  return {
    ...go.importObject.gojs,
    // A timer would run goroutines in whichever request had set it. The runtime's own catch up at the next call.
    "runtime.scheduleTimeoutEvent": () => {},
    "runtime.clearTimeoutEvent": () => {},
    // The clock stands at zero during start-up, which Go takes for a broken one.
    "runtime.nanotime1": (stackPointer) => {
      latest = Math.max(latest, Date.now());
      go.mem.setBigInt64(argument(stackPointer, 0), BigInt(latest) * 1_000_000n, true);
    },
    // crypto is forbidden during start-up, when Go needs only seeds for its hash tables.
    "runtime.getRandomData": (stackPointer) => {
      const read = (index: number) => go.mem.getUint32(argument(stackPointer, index), true);
      const target = view(read(0), read(1));
      if (atStartup()) target.set(target.map(() => Math.random() * 256));
      else crypto.getRandomValues(target);
    },
  };
}
