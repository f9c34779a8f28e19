import type { Share } from "./budget.ts";
import type { Bytes } from "./bytes.ts";
import { downloads } from "./memory.ts";

/** How a download or a KV call ended. */
export interface Outcome {
  status?: number;
  /** One "name: value" a line. */
  headers?: string;
  body?: Bytes;
  sha256?: Uint8Array;
  /** What the body holds of the download budget. */
  share?: Share;
  /** "timeout", "too-large", "not-sent", or the platform's own words. */
  failure?: string;
}

export interface Job {
  controller: AbortController;
  /** When the controller is aborted. */
  deadline: number;
}

type Work = (job: Job) => Promise<Outcome>;

/** As many as Cloudflare allows. */
const CONNECTIONS = 6;
const WATCH_MS = 250;

/** Until Go has seen such an answer, the downloads that have not been sent go back to it. */
function changesPlans({ status, headers = "" }: Outcome): boolean {
  return status === 429 || /^(set-cookie|retry-after):/m.test(headers);
}

export function messageOf(error: unknown): string {
  return (error instanceof Error && error.message) || String(error);
}

/** One task's downloads and KV calls. They run side by side and are handed over as they end. */
export class Jobs {
  readonly ended: [id: number, outcome: Outcome][] = [];
  onEnd?: () => void;
  readonly #running = new Set<Job>();
  // One timer serves all, because one for each download costs a twentieth of an update.
  #watchdog: ReturnType<typeof setInterval> | null = null;
  readonly #queue: [id: number, work: Work][] = [];
  #connections = 0;
  #closed = false;

  /** A download waits here for a free connection, so that none is idle while Go is busy. */
  enqueue(id: number, work: Work): void {
    this.#queue.push([id, work]);
    this.#startQueued();
  }

  start(id: number, work: Work, takesConnection = false): void {
    const job = { controller: new AbortController(), deadline: Infinity };
    this.#running.add(job);
    this.#watchdog ??= setInterval(() => this.#abortOverdue(Date.now()), WATCH_MS);
    if (takesConnection) this.#connections++;
    void work(job)
      .catch((error): Outcome => ({ failure: messageOf(error) }))
      .then((outcome) => {
        this.#running.delete(job);
        if (takesConnection) this.#connections--;
        this.ended.push([id, outcome]);
        if (this.#closed) return this.close();
        // workerd sends the next requests only once JavaScript falls idle, so Go's work comes after a timer.
        if (this.ended.length === 1) setTimeout(() => this.onEnd?.(), 0);
        this.#startQueued();
      });
  }

  #startQueued(): void {
    const outdated = this.ended.some(([, outcome]) => changesPlans(outcome));
    for (const [id, work] of this.#queue.splice(0, outdated ? Infinity : CONNECTIONS - this.#connections)) {
      if (outdated) this.ended.push([id, { failure: "not-sent" }]);
      else this.start(id, work, true);
    }
  }

  #abortOverdue(now: number): void {
    for (const { controller, deadline } of this.#running) {
      if (deadline <= now) controller.abort();
    }
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#watchdog);
    this.#abortOverdue(Infinity);
    for (const [, { share }] of this.ended.splice(0)) {
      if (share) downloads.release(share);
    }
  }
}
