/** An object can be reset without running its `finally` blocks, so a share that lies untouched this long lapses. */
const LAPSE_MS = 120_000;
const POLL_MS = 5;

/** What one body holds of a Budget. */
export class Share {
  bytes = 0;
  touched = 0;
}

/**
 * Bounds the bytes that the whole isolate buffers. When the pool is spent, one body at a time may go on past it, so
 * that half-read bodies can never all be waiting for each other.
 */
export class Budget {
  held = 0;
  #shares = new Set<Share>();
  #overdrawn?: Share;

  constructor(
    private readonly pool: number,
    private readonly onGrowth: () => void,
  ) {}

  /** Gives a promise only when the caller has to wait. */
  take(share: Share, bytes: number): Promise<void> | undefined {
    return this.#tryTake(share, bytes) ? undefined : this.#wait(share, bytes);
  }

  release(share: Share): void {
    if (this.#shares.delete(share)) this.held -= share.bytes;
    share.bytes = 0;
    if (this.#overdrawn === share) this.#overdrawn = undefined;
  }

  #tryTake(share: Share, bytes: number): boolean {
    share.touched = Date.now();
    if (this.held - (this.#overdrawn?.bytes ?? 0) + bytes > this.pool) {
      this.#overdrawn ??= share;
      if (this.#overdrawn !== share) return false;
    }
    this.#shares.add(share);
    share.bytes += bytes;
    this.held += bytes;
    this.onGrowth();
    return true;
  }

  // It polls because workerd cancels a request that waits only for a promise of another request.
  async #wait(share: Share, bytes: number): Promise<void> {
    while (!this.#tryTake(share, bytes)) {
      await scheduler.wait(POLL_MS);
      for (const other of this.#shares) {
        if (Date.now() - other.touched > LAPSE_MS) this.release(other);
      }
    }
  }
}
