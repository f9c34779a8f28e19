import { Bytes } from "./bytes.ts";
import { answers } from "./memory.ts";

const PIECE = 256 << 10;
const PARTICULAR = ["range", "if-none-match", "if-modified-since", "if-match", "if-unmodified-since"];

/** Names a plain GET. The caller's credentials are part of the name, so nobody gets an answer made for another. */
export function answerKey({ method, url, headers }: Request): string | undefined {
  if (method !== "GET" || PARTICULAR.some((name) => headers.has(name))) return undefined;
  return `${url}\n${headers.get("authorization")}\n${headers.get("cookie")}`;
}

/** An answer as Go writes it: collected whole, or streamed once Go says that it is large. */
export class Reply {
  headers: Record<string, string> = {};
  #chunks: Uint8Array[] = [];
  #stream?: { readable: ReadableStream; writer: WritableStreamDefaultWriter };

  add(bytes: Bytes): void {
    this.#chunks.push(...bytes.chunks);
  }

  /** A negative length is an unknown one. */
  startStream(length: number): void {
    const { readable, writable } = length < 0 ? new IdentityTransformStream() : new FixedLengthStream(length);
    this.#stream = { readable, writer: writable.getWriter() };
  }

  /** Ends when the client has taken everything added so far. */
  async flush(): Promise<void> {
    for (const chunk of this.#chunks.splice(0)) await this.#stream?.writer.write(chunk);
  }

  /** Sends a part of a stream, as fast as the client takes it. */
  async pipe(source: ReadableStream, offset: number, length: number): Promise<void> {
    const reader = source.getReader({ mode: "byob" });
    try {
      for (let ended = false; length > 0 && !ended; ) {
        const { value = new Uint8Array(), done } = await reader.readAtLeast(PIECE, new Uint8Array(PIECE));
        const wanted = value.subarray(offset, offset + length);
        offset = Math.max(0, offset - value.length);
        length -= wanted.length;
        ended = done;
        if (wanted.length > 0) await this.#stream?.writer.write(wanted);
      }
    } finally {
      await reader.cancel();
    }
  }

  /** A stream that failed is broken off, so that the client cannot take half an answer for a whole one. */
  async end(failed: boolean): Promise<void> {
    const writer = this.#stream?.writer;
    await (failed ? writer?.abort(new Error("the answer could not be finished")) : writer?.close())?.catch(() => {});
  }

  /** Keeps the whole answer under `key`, if there is one. */
  toResponse(status: number, key: string | undefined, keepMs: number): Response {
    const init = { status, headers: this.headers };
    if (this.#stream) return new Response(this.#stream.readable, init);
    const body = this.#chunks.length > 0 ? new Bytes(this.#chunks.splice(0)).body() : null;
    if (key && keepMs > 0 && status === 200 && body instanceof Uint8Array) {
      answers.set(key, { body, init }, body.length, keepMs);
    }
    return new Response(body, init);
  }
}
