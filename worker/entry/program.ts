// The one Go instance of the isolate.
import "../../dist/worker/wasm_exec.js";
import module from "../../dist/worker/worker.wasm";
import { Bytes } from "./bytes.ts";
import { notePeak, usage } from "./memory.ts";
import type { Task } from "./task.ts";

/** What Go and this entry share. syumai/workers adds handleRequest; worker/cloudflare adds the other functions. */
interface Binding {
  /** The task that the next call of handleRequest belongs to. */
  task?: Task;
  handleRequest(request: GoRequest): Promise<Response>;
  configure(variables: string): void;
  resume(task: number, value: unknown, error?: string): void;
  abandon(task: number): void;
}

/** As much of a Request as syumai/workers reads. The body stays behind, for Task.readRequest. */
interface GoRequest {
  method: string;
  url: string;
  headers: Headers;
  body: null;
}

/** Wasm memory never shrinks, so an instance that one large job has grown is replaced when it falls idle. */
const RETIRE_BYTES = 56 << 20;
/** No invocation lasts this long: a task that seems to has been cancelled by the platform. */
const ABANDON_MS = 16 * 60_000;

export class Program {
  static #current = new Program(true);

  readonly #tasks = new Map<number, Task>();
  readonly #binding = {} as Binding;
  readonly #go = new Go();
  readonly #memory: WebAssembly.Memory;
  #variables = "";
  #dead = false;

  /** The running instance, or a new one in place of one that has died. */
  static current(): Program {
    const program = Program.#current;
    if (program.#dead || (program.#tasks.size === 0 && usage.wasmBytes > RETIRE_BYTES)) {
      Program.#current = new Program(false);
    }
    return Program.#current;
  }

  private constructor(atStartup: boolean) {
    const blobs = (task: number) => (this.#tasks.get(task) as Task).blobs;
    const instance = new WebAssembly.Instance(module, {
      gojs: { ...this.#go.importObject.gojs, ...this.#runtimeImports(() => atStartup) },
      workers: { ready: () => {} },
      channelbar: {
        gatherMemory: (task: number, pointer: number, length: number) =>
          blobs(task).gather(new Bytes([this.#view(pointer, length).slice()])),
        gatherBlob: (task: number, handle: number, offset: number, length: number) =>
          blobs(task).gather(blobs(task).get(handle).slice(offset, length)),
        copyBlob: (task: number, handle: number, offset: number, pointer: number, length: number) =>
          blobs(task).get(handle).slice(offset, length).copyTo(this.#view(pointer, length)),
        blobLength: (task: number, handle: number) => blobs(task).get(handle).length,
        releaseBlob: (task: number, handle: number) => this.#tasks.get(task)?.blobs.release(handle),
      },
    });
    this.#memory = instance.exports.mem as WebAssembly.Memory;
    // syumai/workers looks here as it starts.
    Object.assign(globalThis, { context: { binding: this.#binding } });
    // This returns once main has registered its handlers and blocked.
    void this.#go.run(instance);
    atStartup = false;
    usage.wasmBytes = this.#memory.buffer.byteLength;
  }

  /** Gives Go the request. The answer has a status and headers; the task holds its body. */
  serve(task: Task, { method, url, headers }: Request, env: Env): Promise<Response> {
    this.#abandonLostTasks();
    this.#tasks.set(task.id, task);
    return new Promise((resolve) => {
      this.#enter(() => {
        // Cloudflare may keep an isolate when only its variables change.
        const variables = JSON.stringify(Object.entries(env).filter(([, value]) => typeof value !== "object"));
        if (variables !== this.#variables) this.#binding.configure(variables);
        this.#variables = variables;
        this.#binding.task = task;
        // Go refuses a path with a stray "%", which old sites have. Escaped once more, any path arrives as written.
        const escaped = url.replace(/^[^?]*/, (beforeQuery) => beforeQuery.replaceAll("%", "%25"));
        resolve(this.#binding.handleRequest({ method, url: escaped, headers, body: null }));
      });
    });
  }

  /** Runs the task's goroutine, and only that one, until it next waits. */
  resume(task: Task, value: unknown, error?: string): void {
    if (this.#tasks.has(task.id)) this.#enter(() => this.#binding.resume(task.id, value, error));
  }

  forget(task: Task): void {
    this.#tasks.delete(task.id);
  }

  #enter(call: () => void): void {
    try {
      call();
    } catch (error) {
      console.error("The Go program crashed:", error);
      this.#dead = true;
    }
    usage.wasmBytes = this.#memory.buffer.byteLength;
    notePeak();
    if (this.#dead || this.#go.exited) {
      this.#dead = true;
      for (const task of this.#tasks.values()) task.crash();
      this.#tasks.clear();
    }
  }

  #abandonLostTasks(): void {
    for (const task of this.#tasks.values()) {
      if (Date.now() - task.startedAt < ABANDON_MS) break;
      this.#enter(() => this.#binding.abandon(task.id));
      task.blobs.releaseAll();
      this.forget(task);
    }
  }

  #view(pointer: number, length: number): Uint8Array {
    return new Uint8Array(this.#memory.buffer, pointer >>> 0, length);
  }

  #runtimeImports(atStartup: () => boolean): Go["importObject"]["gojs"] {
    const argument = (stackPointer: number, index: number) => (stackPointer >>> 0) + 8 + 8 * index;
    let latest = 1;
    return {
      // A timer would run goroutines in whichever request had set it. The runtime's own catch up at the next call.
      "runtime.scheduleTimeoutEvent": () => {},
      "runtime.clearTimeoutEvent": () => {},
      // The clock stands at zero during start-up, which Go takes for a broken one.
      "runtime.nanotime1": (stackPointer) => {
        latest = Math.max(latest, Date.now());
        this.#go.mem.setBigInt64(argument(stackPointer, 0), BigInt(latest) * 1_000_000n, true);
      },
      // crypto is forbidden during start-up, when Go needs only seeds for its hash tables.
      "runtime.getRandomData": (stackPointer) => {
        const read = (index: number) => this.#go.mem.getUint32(argument(stackPointer, index), true);
        const target = this.#view(read(0), read(1));
        if (atStartup()) target.set(target.map(() => Math.random() * 256));
        else crypto.getRandomValues(target);
      },
    };
  }
}
