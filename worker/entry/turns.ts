/** A request may be cancelled in mid-turn without a word, so nobody waits longer than this for one. */
const PATIENCE_MS = 1000;

/** Lets one request at a time load a key, so that the others find it in memory. */
export class Turns {
  readonly #waiting = new Map<string, Set<() => void>>();

  /** Runs the work at once, or else after the work that is already running under that key. */
  async take<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const running = this.#waiting.get(key);
    if (running) await this.#wait(key, running);
    if (this.#waiting.has(key)) return work();
    const waiters = new Set<() => void>();
    this.#waiting.set(key, waiters);
    try {
      return await work();
    } finally {
      this.#end(key, waiters);
    }
  }

  // The promise is the waiter's own, so that workerd goes on in the waiter's context, which the timer keeps alive.
  async #wait(key: string, waiters: Set<() => void>): Promise<void> {
    const timer = setTimeout(() => this.#end(key, waiters), PATIENCE_MS);
    await new Promise<void>((resolve) => waiters.add(resolve));
    clearTimeout(timer);
  }

  #end(key: string, waiters: Set<() => void>): void {
    if (this.#waiting.get(key) === waiters) this.#waiting.delete(key);
    for (const wake of waiters) wake();
  }
}
