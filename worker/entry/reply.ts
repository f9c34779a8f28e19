import { Bytes } from "./bytes.ts";
import { within } from "./within.ts";

const PIECE = 256 << 10;

/** An answer as Go writes it: collected whole, or streamed once Go says that it is large. */
export class Reply {
  headers: Record<string, string> = {};
  #chunks: Uint8Array[] = [];
  #sending?: Promise<void>;
  #stream?: { readable: ReadableStream; writer: WritableStreamDefaultWriter };

  add(bytes: Bytes): void {
    this.#chunks.push(...bytes.chunks);
  }

  /** A negative length is an unknown one. */
  startStream(length: number): void {
    const { readable, writable } = length < 0 ? new IdentityTransformStream() : new FixedLengthStream(length);
    this.#stream = { readable, writer: writable.getWriter() };
  }

  /** Gives whether the client has taken everything added so far, within the time. */
  async flush(waitMs: number): Promise<boolean> {
    this.#sending ??= this.#send();
    const sent = await within(waitMs, this.#sending);
    if (sent) this.#sending = undefined;
    return sent;
  }

  async #send(): Promise<void> {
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

  toResponse(status: number): Response {
    const body = this.#stream?.readable ?? (this.#chunks.length > 0 ? new Bytes(this.#chunks.splice(0)).body() : null);
    // Go encodes what it labels as encoded.
    const encodeBody = Object.hasOwn(this.headers, "Content-Encoding") ? "manual" : "automatic";
    return new Response(body, { status, headers: this.headers, encodeBody });
  }
}
