// The functions that the Go program imports.
import type { Bytes } from "./bytes.ts";
import { type Calls, parameters } from "./calls.ts";
import { messageOf } from "./jobs.ts";
import type { Task } from "./task.ts";

/** A view of wasm memory, which lasts only until Go runs again. */
export type View = (pointer: number, length: number) => Uint8Array;

const decoder = new TextDecoder("utf-8", { fatal: false, ignoreBOM: true });

/** Those of worker/internal/cloudflare. One that gives a promise parks its goroutine until `resume` has the result. */
export function taskImports(
  calls: Calls<Task>,
  view: View,
  taskOf: (id: number) => Task,
  resume: (task: Task, result: number) => void,
): Record<string, (id: number, ...words: number[]) => number> {
  const read = (type: string, words: number[]): unknown => {
    const first = words.shift() as number;
    if (type === "number") return first;
    if (type === "boolean") return first !== 0;
    const memory = view(first, words.shift() as number);
    return type === "string" ? decoder.decode(memory) : memory;
  };
  const bind =
    (name: keyof Calls<Task>) =>
    (id: number, ...words: number[]) => {
      const task = taskOf(id);
      try {
        const result: Result | Promise<Result> = Reflect.apply(calls[name], undefined, [
          task,
          ...parameters[name].map((type) => read(type, words)),
        ]);
        if (!(result instanceof Promise)) return asNumber(task, result);
        result.then(
          (value) => resume(task, asNumber(task, value)),
          (error) => resume(task, thrown(task, error)),
        );
        return 0;
      } catch (error) {
        return thrown(task, error);
      }
    };
  return Object.fromEntries(Object.keys(parameters).map((name) => [name, bind(name as keyof Calls<Task>)]));
}

type Result = Bytes | number | null | undefined;

/** Go takes only numbers, so bytes reach it as a handle. */
function asNumber(task: Task, result: Result): number {
  return typeof result === "object" ? task.blobs.hold(result) : (result ?? 0);
}

function thrown(task: Task, error: unknown): number {
  task.lastError = messageOf(error);
  return Number.NaN;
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
