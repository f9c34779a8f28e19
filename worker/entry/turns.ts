/** A request may be cancelled in mid-turn without a word, so nobody waits longer than this for one. */
const PATIENCE_MS = 1000;
const POLL_MS = 1;

/** Lets one request at a time load a key, so that the others find it in memory. */
export class Turns {
  readonly #running = new Map<string, { began: number }>();

  /** Runs the work at once, or else after the work that is already running under that key. */
  async take<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const earlier = this.#running.get(key);
    // It polls because workerd may cancel, as hung, a request that is woken from another.
    while (earlier && this.#running.get(key) === earlier && Date.now() - earlier.began < PATIENCE_MS) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    const turn = { began: Date.now() };
    this.#running.set(key, turn);
    try {
      return await work();
    } finally {
      if (this.#running.get(key) === turn) this.#running.delete(key);
    }
  }
}
