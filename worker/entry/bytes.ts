/** Past this size, joining chunks would cost more memory than streaming them costs time. */
const LARGE = 2 << 20;

/** Immutable bytes that stay outside wasm. They are kept in chunks, so that joining and slicing copy nothing. */
export class Bytes {
  readonly length: number;

  constructor(readonly chunks: Uint8Array[]) {
    this.length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  }

  slice(offset: number, length: number): Bytes {
    if (length === this.length) return this;
    const chunks = [];
    for (const chunk of this.chunks) {
      const part = chunk.subarray(offset, offset + length);
      if (part.length > 0) chunks.push(part);
      offset = Math.max(0, offset - chunk.length);
      length -= part.length;
    }
    return new Bytes(chunks);
  }

  copyTo(target: Uint8Array): void {
    let offset = 0;
    for (const chunk of this.chunks) {
      target.set(chunk, offset);
      offset += chunk.length;
    }
  }

  /** One array that owns its buffer, and so keeps nothing else alive. */
  joined(): Uint8Array {
    if (this.chunks[0]?.buffer.byteLength === this.length && this.chunks[0].length === this.length) {
      return this.chunks[0];
    }
    const joined = new Uint8Array(this.length);
    this.copyTo(joined);
    return joined;
  }

  /** The bytes as the body of a request, a response or a KV value. */
  body(): Uint8Array | ReadableStream {
    if (this.length <= LARGE) return this.joined();
    const { readable, writable } = new FixedLengthStream(this.length);
    // Whoever reads the stream sees its failure.
    this.#pipeTo(writable).catch(() => {});
    return readable;
  }

  async sha256(): Promise<ArrayBuffer> {
    if (this.chunks.length <= 1) return crypto.subtle.digest("SHA-256", this.chunks[0] ?? new Uint8Array());
    const stream = new crypto.DigestStream("SHA-256");
    await this.#pipeTo(stream);
    return stream.digest;
  }

  async #pipeTo(stream: WritableStream): Promise<void> {
    const writer = stream.getWriter();
    for (const chunk of this.chunks) await writer.write(chunk);
    await writer.close();
  }
}

const encoder = new TextEncoder();

export function bytesOf(text: string): Bytes {
  return new Bytes([encoder.encode(text)]);
}

const CHUNK = 128 << 10;

/**
 * Reads a body to its end, or gives undefined once it has passed the limit.
 * `makeRoom` is awaited before that many more bytes are held.
 */
export async function readBody(
  message: Response,
  limit: number,
  makeRoom: (bytes: number) => Promise<void> | undefined,
): Promise<Bytes | undefined> {
  if (!message.body) return new Bytes([]);
  // Content-Length counts encoded bytes, so it says nothing about a body that the runtime decodes.
  const declared = message.headers.has("content-encoding") ? 0 : Number(message.headers.get("content-length"));
  if (declared > limit) return undefined;
  if (declared > 0 && declared <= CHUNK) {
    await makeRoom(declared);
    return new Bytes([new Uint8Array(await message.arrayBuffer())]);
  }
  const reader = message.body.getReader({ mode: "byob" });
  const chunks = [];
  for (let length = 0; length <= limit; ) {
    await makeRoom(CHUNK);
    const { value, done } = await reader.readAtLeast(CHUNK, new Uint8Array(CHUNK));
    if (value?.length) chunks.push(value.length < CHUNK ? value.slice() : value);
    length += value?.length ?? 0;
    if (done && length <= limit) return new Bytes(chunks);
  }
  await reader.cancel();
  return undefined;
}
