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

export function messageOf(error: unknown): string {
  return (error instanceof Error && error.message) || String(error);
}

/** One task's downloads and KV calls. They run side by side and are handed over as they end. */
export class Jobs {
  readonly ended: [id: number, outcome: Outcome][] = [];
  onEnd?: () => void;
  readonly #running = new Set<AbortController>();
  #closed = false;

  start(id: number, work: (controller: AbortController) => Promise<Outcome>): void {
    const controller = new AbortController();
    this.#running.add(controller);
    void work(controller)
      .catch((error): Outcome => ({ failure: messageOf(error) }))
      .then((outcome) => {
        this.#running.delete(controller);
        this.ended.push([id, outcome]);
        if (this.#closed) this.close();
        else this.onEnd?.();
      });
  }

  close(): void {
    this.#closed = true;
    for (const controller of this.#running) controller.abort();
    for (const [, { share }] of this.ended.splice(0)) {
      if (share) downloads.release(share);
    }
  }
}
