// The one Go instance of the isolate.
import "../../dist/worker/wasm_exec.js";
import module from "../../dist/worker/worker.wasm";
import type { Calls } from "./calls.ts";
import { runtimeImports, taskImports } from "./imports.ts";
import { notePeak, noteWasm, usage } from "./memory.ts";
import type { Task } from "./task.ts";

/** What Go and this entry share. syumai/workers adds handleRequest; worker/internal/cloudflare adds configure. */
interface Binding {
  /** The task that the next call of handleRequest belongs to. */
  task?: number;
  handleRequest(request: GoRequest): Promise<Response>;
  configure(variables: string[][]): void;
}

interface Exports {
  wake(task: number, result: number): void;
  abandon(task: number): void;
  /** The Go runtime's own: runs goroutines until all of them wait. */
  resume(): void;
}

/** As much of a Request as syumai/workers reads. The headers and the body stay behind, for Go to ask the task. */
interface GoRequest {
  method: string;
  url: string;
  headers: { entries(): never[] };
  body: null;
}

const NO_HEADERS = { entries: () => [] };

/** Wasm memory never shrinks, so an instance that one large job has grown is replaced after a spell of idleness. */
const RETIRE_BYTES = 56 << 20;
const RETIRE_IDLE_MS = 10_000;
/** A task that has waited this long has been cancelled by the platform, which does not say so. */
const ABANDON_MS = 16 * 60_000;

export class Program {
  readonly #tasks = new Map<number, Task>();
  readonly #binding = {} as Binding;
  readonly #go = new Go();
  readonly #exports: Exports;
  #variables = "";
  #lastUsed = 0;
  #dead = false;

  constructor(calls: Calls<Task>, atStartup: boolean) {
    const view = (pointer: number, length: number) => new Uint8Array(this.#go.mem.buffer, pointer >>> 0, length);
    const instance = new WebAssembly.Instance(module, {
      gojs: runtimeImports(this.#go, view, () => atStartup),
      workers: { ready: () => {} },
      channelbar: taskImports(
        calls,
        view,
        (id) => this.#tasks.get(id) as Task,
        (task, result) => this.#resume(task, result),
      ),
    });
    this.#exports = instance.exports as unknown as Exports;
    // syumai/workers looks here as it starts.
    Object.assign(globalThis, { context: { binding: this.#binding } });
    // See "Memory under wasm" in docs/architecture.md.
    this.#go.env = { GODEBUG: "gcstoptheworld=2" };
    // This returns once main has registered its handlers and blocked.
    void this.#go.run(instance);
    atStartup = false;
    noteWasm(this.#go.mem.byteLength);
  }

  /** Whether a new instance should take this one's place. */
  isSpent(): boolean {
    const idle = this.#tasks.size === 0 && Date.now() - this.#lastUsed > RETIRE_IDLE_MS;
    return this.#dead || (idle && usage.wasmBytes > RETIRE_BYTES);
  }

  /** Gives Go the request. The answer has the status; the task holds the rest. */
  serve(task: Task): Promise<Response> {
    const { method, url } = task.request;
    this.#abandonLostTasks();
    this.#tasks.set(task.id, task);
    void task.ended.then(() => this.#forget(task));
    return new Promise((resolve) => {
      this.#enter(() => {
        this.#configure(task.env);
        this.#binding.task = task.id;
        // Go refuses a path with a stray "%", which old sites have. Escaped once more, any path arrives as written.
        const escaped = url.replace(/^[^?]*/, (beforeQuery) => beforeQuery.replaceAll("%", "%25"));
        resolve(this.#binding.handleRequest({ method, url: escaped, headers: NO_HEADERS, body: null }));
      });
    });
  }

  /** Runs the task's goroutine, and only that one, until it next waits. */
  #resume(task: Task, result: number): void {
    if (!this.#tasks.has(task.id)) return;
    task.resumedAt = Date.now();
    this.#enter(() => {
      this.#exports.wake(task.id, result);
      this.#exports.resume();
    });
  }

  #forget(task: Task): void {
    this.#tasks.delete(task.id);
    this.#lastUsed = Date.now();
  }

  /** Cloudflare may keep an isolate when only its variables change. One may be a number or a boolean. */
  #configure(env: Env): void {
    const variables = Object.entries(env).filter(([, value]) => typeof value !== "object");
    const described = JSON.stringify(variables);
    if (described !== this.#variables) this.#binding.configure(variables.map((pair) => pair.map(String)));
    this.#variables = described;
  }

  #enter(call: () => void): void {
    try {
      call();
    } catch (error) {
      console.error("The Go program crashed:", error);
      this.#dead = true;
    }
    noteWasm(this.#go.mem.byteLength);
    notePeak();
    if (this.#dead || this.#go.exited) {
      this.#dead = true;
      for (const task of this.#tasks.values()) task.crash();
      this.#tasks.clear();
    }
  }

  #abandonLostTasks(): void {
    for (const task of this.#tasks.values()) {
      if (Date.now() - task.resumedAt < ABANDON_MS) continue;
      this.#enter(() => {
        this.#exports.abandon(task.id);
        this.#exports.resume();
      });
      task.blobs.releaseAll();
      this.#forget(task);
    }
  }
}
