import { Bytes } from "./bytes.ts";
import { notePeak, usage } from "./memory.ts";
import { within } from "./within.ts";

const CHUNK = 128 << 10;
const ENDED = -1;

/** A request's body, read a piece at a time as Go asks. */
export class Upload {
  readonly #chunks: Uint8Array[] = [];
  #reader?: ReadableStreamBYOBReader;
  #reading?: Promise<void>;
  #length = 0;
  #counted = 0;
  #ended = false;

  constructor(private readonly request: Request) {}

  /** Gives the bytes so far, after the next piece or the time. */
  async read(waitMs: number): Promise<number> {
    if (!this.request.body) return ENDED;
    this.#reader ??= this.request.body.getReader({ mode: "byob" });
    this.#reading ??= this.#readPiece(this.#reader);
    if (await within(waitMs, this.#reading)) this.#reading = undefined;
    usage.keptBytes += this.#length - this.#counted;
    this.#counted = this.#length;
    notePeak();
    return this.#ended ? ENDED : this.#length;
  }

  async #readPiece(reader: ReadableStreamBYOBReader): Promise<void> {
    const { value, done } = await reader.readAtLeast(CHUNK, new Uint8Array(CHUNK));
    if (value?.length) this.#chunks.push(value.length < CHUNK ? value.slice() : value);
    this.#length += value?.length ?? 0;
    this.#ended = done;
  }

  /** From here on the bytes count as the blob that Go holds. */
  whole(): Bytes {
    this.release();
    return new Bytes(this.#chunks);
  }

  forwarded(): Uint8Array | ReadableStream | null {
    return this.#reader ? new Bytes(this.#chunks).body() : this.request.body;
  }

  release(): void {
    usage.keptBytes -= this.#counted;
    this.#counted = 0;
  }
}
