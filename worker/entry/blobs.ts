import type { Share } from "./budget.ts";
import { Bytes } from "./bytes.ts";
import { downloads, usage } from "./memory.ts";

/** The handle that stands for no blob. */
const NONE = -1;

/** The bytes that one task's goroutine holds, and names by their handles. */
export class Blobs {
  readonly #held = new Map<number, { bytes: Bytes; share?: Share }>();
  #lastHandle = 0;
  #gathered: Uint8Array[] = [];

  /** A download's share of the budget lasts as long as its blob. */
  hold(bytes: Bytes | null | undefined, share?: Share): number {
    if (!bytes) return NONE;
    this.#held.set(++this.#lastHandle, { bytes, share });
    if (!share) usage.keptBytes += bytes.length;
    return this.#lastHandle;
  }

  get(handle: number): Bytes {
    const held = this.#held.get(handle);
    if (!held) throw new Error("a blob was used after its release");
    return held.bytes;
  }

  release(handle: number): void {
    const held = this.#held.get(handle);
    if (held?.share) downloads.release(held.share);
    else usage.keptBytes -= held?.bytes.length ?? 0;
    this.#held.delete(handle);
  }

  releaseAll(): void {
    for (const handle of this.#held.keys()) this.release(handle);
  }

  /** Adds a part to the bytes that the next call to need some will take. */
  gather(part: Bytes): void {
    this.#gathered.push(...part.chunks);
  }

  takeGathered(): Bytes {
    return new Bytes(this.#gathered.splice(0));
  }
}
