/** Roughly what an entry costs beyond its key and its bytes. */
const OVERHEAD = 512;

/** Keeps the most recently used values, up to a total size and each for its own time. */
export class Cache<Value> {
  held = 0;
  #entries = new Map<string, { value: Value; size: number; expires: number }>();

  constructor(private capacity: number) {}

  get(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    if (!entry) return undefined;
    if (entry.expires <= Date.now()) {
      this.delete(key);
      return undefined;
    }
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    return entry.value;
  }

  set(key: string, value: Value, bytes: number, keepMs: number): void {
    this.delete(key);
    const size = bytes + key.length + OVERHEAD;
    if (size > this.capacity / 3) return;
    this.#entries.set(key, { value, size, expires: Date.now() + keepMs });
    this.held += size;
    this.resize(this.capacity);
  }

  resize(capacity: number): void {
    this.capacity = capacity;
    for (const oldest of this.#entries.keys()) {
      if (this.held <= this.capacity) break;
      this.delete(oldest);
    }
  }

  delete(key: string): void {
    this.held -= this.#entries.get(key)?.size ?? 0;
    this.#entries.delete(key);
  }

  clear(): void {
    this.#entries.clear();
    this.held = 0;
  }
}
