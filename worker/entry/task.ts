import { Blobs } from "./blobs.ts";
import { Jobs } from "./jobs.ts";
import { usage } from "./memory.ts";
import { Reply } from "./reply.ts";
import { Upload } from "./upload.ts";

export type Namespace = "CHANNELS" | "DIRECTORY" | "COMPUTE";

/** Where a task runs: the front worker, or an object with its storage and those who wait on it. */
export interface Place {
  context: { waitUntil(work: Promise<unknown>): void };
  object?: {
    namespace: Namespace;
    /** Differs for every object that the isolate has made, also when one is made again after a reset. */
    number: number;
    storage: DurableObjectStorage;
    waiters: Set<() => void>;
  };
}

let lastId = 0;

/** What one request or alarm holds while its goroutine runs. */
export class Task {
  readonly id = ++lastId;
  readonly blobs = new Blobs();
  readonly reply = new Reply();
  readonly upload: Upload;
  /** KV values that are known to exist, and wait to be piped. */
  readonly opened = new Map<string, ReadableStream>();
  /** Gives whether the goroutine failed. */
  readonly ended: Promise<boolean>;
  jobs = new Jobs();
  destination?: DurableObjectStub;
  lastError = "";
  resumedAt = Date.now();
  end!: (failed: boolean) => void;
  readonly #epoch = usage.epoch;
  #fail?: (error: unknown) => void;
  #crash?: unknown;

  constructor(
    readonly request: Request,
    readonly env: Env,
    readonly place: Place,
  ) {
    this.upload = new Upload(request);
    this.ended = new Promise((resolve) => {
      this.end = resolve;
    });
    // The goroutine must run to its end even if the client leaves, or it would hold its memory for good.
    place.context.waitUntil(this.ended.then((failed) => this.#cleanUp(failed)));
  }

  /** Takes Go's answer, which has only the status. */
  async answer(head: Promise<Response>): Promise<Response> {
    const { status } = await new Promise<Response>((resolve, reject) => {
      this.#fail = reject;
      if (this.#crash) reject(this.#crash);
      head.then(resolve, (error) => this.crash(error));
    });
    if (!this.destination) return this.reply.toResponse(status);
    return this.destination.fetch(new Request(this.request, { body: this.upload.forwarded(), redirect: "manual" }));
  }

  crash(error: unknown = new Error("the Go program ended")): void {
    this.#crash = error;
    this.#fail?.(error);
    this.end(true);
  }

  /** Whether nothing cached has turned stale since the task began. */
  isCurrent(): boolean {
    return this.#epoch === usage.epoch;
  }

  async #cleanUp(failed: boolean): Promise<void> {
    void this.jobs.close();
    for (const unread of this.opened.values()) void unread.cancel();
    this.upload.release();
    this.blobs.releaseAll();
    await this.reply.end(failed);
  }
}
