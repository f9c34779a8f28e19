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
  /** "timeout", "too-large", or the platform's own words. */
  failure?: string;
}

export interface Job {
  controller: AbortController;
  /** When the controller is aborted. */
  deadline: number;
}

const WATCH_MS = 250;

export function messageOf(error: unknown): string {
  return (error instanceof Error && error.message) || String(error);
}

/** One task's downloads and KV calls. They run side by side and are handed over as they end. */
export class Jobs {
  readonly ended: [id: number, outcome: Outcome][] = [];
  onEnd?: () => void;
  readonly #running = new Map<Job, Promise<void>>();
  // One timer serves all, because one for each download costs a twentieth of an update.
  #watchdog: ReturnType<typeof setInterval> | null = null;
  #closed = false;

  start(id: number, work: (job: Job) => Promise<Outcome>): void {
    const job = { controller: new AbortController(), deadline: Infinity };
    this.#watchdog ??= setInterval(() => this.#abortOverdue(Date.now()), WATCH_MS);
    const end = (outcome: Outcome) => {
      this.#running.delete(job);
      this.ended.push([id, outcome]);
      if (this.#closed) this.#dropEnded();
      else this.onEnd?.();
    };
    this.#running.set(
      job,
      work(job).then(end, (error) => end({ failure: messageOf(error) })),
    );
  }

  /** Aborts the downloads, and ends when the KV calls have. */
  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#watchdog);
    this.#abortOverdue(Infinity);
    this.#dropEnded();
    await Promise.all(this.#running.values());
  }

  #abortOverdue(now: number): void {
    for (const { controller, deadline } of this.#running.keys()) {
      if (deadline <= now) controller.abort();
    }
  }

  #dropEnded(): void {
    for (const [, { share }] of this.ended.splice(0)) {
      if (share) downloads.release(share);
    }
  }
}
