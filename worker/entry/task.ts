// Everything that Go can ask of the platform. worker/internal/cloudflare is the other half of each method.
import { EmailMessage } from "cloudflare:email";
import { Blobs } from "./blobs.ts";
import { Share } from "./budget.ts";
import { Bytes, readBody } from "./bytes.ts";
import { download } from "./download.ts";
import { headersOf, linesOf } from "./headers.ts";
import { Jobs, messageOf } from "./jobs.ts";
import { answers, bufferedBytes, heavyWork, loading, loads, uploads, usage, values } from "./memory.ts";
import { Program } from "./program.ts";
import { answerKey, Reply } from "./reply.ts";

type Namespace = "CHANNELS" | "DIRECTORY" | "WORKSHOPS";
type Limiter = "READ_LIMIT" | "WORK_LIMIT" | "WRITE_LIMIT";

/** Where a task runs: the front worker, or an object with its storage and those who wait on it. */
export interface Place {
  name: Namespace | "FRONT" | "STARTUP";
  waitUntil(work: Promise<unknown>): void;
  /** Differs for every object that the isolate has made, also when one is made again after a reset. */
  objectNumber?: number;
  storage?: DurableObjectStorage;
  waiters?: Set<() => void>;
}

const USUAL_VALUE_BYTES = 1 << 20;
/** A posted file can take 200 times its size in Go's memory. */
const LIGHT_FILE_BYTES = 16 << 10;

const encoder = new TextEncoder();
let lastId = 0;

/** One request or alarm, and the goroutine that serves it. Go names bytes by their handles here. */
export class Task {
  readonly id = ++lastId;
  resumedAt = Date.now();
  readonly blobs = new Blobs();
  readonly #program = Program.current();
  readonly #epoch = usage.epoch;
  readonly #reply = new Reply();
  readonly #jobs = new Jobs();
  readonly #opened = new Map<string, ReadableStream>();
  readonly #work = new Share();
  #requestBody?: Bytes;
  #destination?: DurableObjectStub;
  #repeatMs = 0;
  #lastError = "";
  #lastStatus = 0;
  #end!: (failed: boolean) => void;
  #fail!: (error: Error) => void;

  constructor(
    private readonly request: Request,
    private readonly env: Env,
    private readonly place: Place,
  ) {}

  async answer(): Promise<Response> {
    const ended = new Promise<boolean>((resolve) => {
      this.#end = resolve;
    });
    // The goroutine must run to its end even if the client leaves, or it would hold its memory for good.
    this.place.waitUntil(ended.then((failed) => this.#cleanUp(failed)));
    const head = await new Promise<Response>((resolve, reject) => {
      this.#fail = reject;
      this.#program.serve(this, this.request, this.env).then(resolve, (error) => this.crash(error));
    });
    if (this.#destination) {
      const body = this.#requestBody?.body() ?? this.request.body;
      return this.#destination.fetch(new Request(this.request, { body, redirect: "manual" }));
    }
    return this.#reply.toResponse(head.status, this.#isCurrent() ? answerKey(this.request) : undefined, this.#repeatMs);
  }

  crash(error = new Error("the Go program ended")): void {
    this.#fail(error);
    this.#end(true);
  }

  /** Go calls one of these two as its handler returns. */
  finish(): void {
    this.#end(false);
  }

  breakOff(): void {
    this.#end(true);
  }

  async #cleanUp(failed: boolean): Promise<void> {
    this.#program.forget(this);
    heavyWork.release(this.#work);
    this.#jobs.close();
    for (const unread of this.#opened.values()) void unread.cancel();
    this.blobs.releaseAll();
    await this.#reply.end(failed);
  }

  #isCurrent(): boolean {
    return this.#epoch === usage.epoch;
  }

  /** Calls a method for Go. If that is asynchronous, the goroutine waits, and is resumed with the result. */
  invoke(method: string, parameters: (string | number)[]): number {
    try {
      const result: unknown = Reflect.apply(Reflect.get(this, method) as () => unknown, this, parameters);
      if (!(result instanceof Promise)) return this.#asNumber(result);
      result.then(
        (value) => this.#program.resume(this, this.#asNumber(value)),
        (error) => this.#program.resume(this, this.#thrown(error)),
      );
      return 0;
    } catch (error) {
      return this.#thrown(error);
    }
  }

  /** Go takes only numbers. Bytes reach it as a handle, and so do a string and, as JSON, any other object. */
  #asNumber(result: unknown): number {
    if (result === null || result instanceof Bytes) return this.blobs.hold(result);
    if (typeof result === "object") return this.#asNumber(JSON.stringify(result));
    if (typeof result === "string") return this.blobs.hold(new Bytes([encoder.encode(result)]));
    return Number(result ?? 0);
  }

  #thrown(error: unknown): number {
    this.#lastError = messageOf(error);
    return Number.NaN;
  }

  lastError(): string {
    return this.#lastError;
  }

  placeName(): string {
    return this.place.name;
  }

  objectNumber(): number {
    return this.place.objectNumber ?? 0;
  }

  // The request and its answer

  requestHeaders(): string {
    return linesOf(this.request.headers);
  }

  async readRequest(limit: number): Promise<Bytes | null> {
    const declared = Number(this.request.headers.get("content-length") ?? limit);
    if (this.place.name === "WORKSHOPS" && declared > LIGHT_FILE_BYTES && declared <= limit) {
      await heavyWork.take(this.#work, 1);
    }
    const share = new Share();
    try {
      this.#requestBody ??= await readBody(this.request, limit, (bytes) => uploads.take(share, bytes));
      return this.#requestBody ?? null;
    } finally {
      uploads.release(share);
    }
  }

  write(): void {
    this.#reply.add(this.blobs.takeGathered());
  }

  setHeaders(lines: string): void {
    this.#reply.headers = headersOf(lines);
  }

  startStream(length: number): void {
    this.#reply.startStream(length);
  }

  async flush(): Promise<void> {
    await this.#reply.flush();
  }

  repeatFor(milliseconds: number): void {
    this.#repeatMs = milliseconds;
  }

  forward(namespace: Namespace, name: string): void {
    this.#destination = this.env[namespace].getByName(name);
  }

  async allow(limiter: Limiter, key: string): Promise<boolean> {
    return (await this.env[limiter]?.limit({ key }))?.success ?? true;
  }

  // KV, and the memory in front of it

  load(key: string, keepMs: number): Promise<Bytes | null> {
    if (keepMs <= 0) return this.#load(key, 0);
    // A page's files tend to share a pack, and are asked for together.
    return loading.take(key, async () => values.get(key) ?? this.#load(key, keepMs));
  }

  async #load(key: string, keepMs: number): Promise<Bytes | null> {
    const share = new Share();
    try {
      await loads.take(share, USUAL_VALUE_BYTES);
      const bytes = await this.#get(key);
      if (bytes && keepMs > 0 && this.#isCurrent()) values.set(key, bytes, bytes.length, keepMs);
      return bytes ?? null;
    } finally {
      loads.release(share);
    }
  }

  /** Says whether the value is there, and keeps its stream for `pipe`. */
  async open(key: string): Promise<boolean> {
    if (this.#opened.has(key)) return true;
    const stream = await this.env.SNAPSHOTS.get(key, "stream");
    if (stream) this.#opened.set(key, stream);
    return stream !== null;
  }

  async pipe(key: string, offset: number, length: number): Promise<void> {
    const stream = this.#opened.get(key) ?? (await this.env.SNAPSHOTS.get(key, "stream"));
    this.#opened.delete(key);
    if (!stream) throw new Error("the value has gone");
    await this.#reply.pipe(stream, offset, length);
  }

  async #get(key: string): Promise<Bytes | undefined> {
    const buffer = await this.env.SNAPSHOTS.get(key, "arrayBuffer");
    return buffer ? new Bytes([new Uint8Array(buffer)]) : undefined;
  }

  recall(key: string): Bytes | null {
    return values.get(key) ?? null;
  }

  remember(key: string, keepMs: number): Bytes {
    const bytes = new Bytes([this.blobs.takeGathered().joined()]);
    if (this.#isCurrent()) values.set(key, bytes, bytes.length, keepMs);
    return bytes;
  }

  forget(key: string): void {
    usage.epoch++;
    values.delete(key);
    answers.clear();
  }

  memory(): object {
    return { wasmBytes: usage.wasmBytes, bufferedBytes: bufferedBytes(), peakBytes: usage.peakBytes };
  }

  // Jobs

  startDownload(id: number, url: string, headerLines: string, limit: number, timeoutMs: number): void {
    this.#jobs.enqueue(id, (job) => download(url, headersOf(headerLines), limit, timeoutMs, job));
  }

  startGet(id: number, key: string): void {
    this.#jobs.start(id, async () => ({ body: await this.#get(key) }));
  }

  startPut(id: number, key: string): void {
    const value = this.blobs.takeGathered().body();
    this.#jobs.start(id, () => this.env.SNAPSHOTS.put(key, value).then(() => ({})));
  }

  startDelete(id: number, key: string): void {
    this.#jobs.start(id, () => this.env.SNAPSHOTS.delete(key).then(() => ({})));
  }

  /** Describes a job that has ended: a digest, a line of fields, and headers. */
  endedJob(): Bytes | null {
    const ended = this.#jobs.ended.shift();
    if (!ended) return null;
    const [id, { status = 0, headers = "", body, sha256 = new Uint8Array(32), share, failure = "" }] = ended;
    const fields = [id, status, this.blobs.hold(body, share), failure.replaceAll("\n", " ")];
    return new Bytes([sha256, encoder.encode(`${fields.join(" ")}\n${headers}`)]);
  }

  // Other objects, and mail

  async callObject(namespace: Namespace, name: string, path: string): Promise<Bytes> {
    const init = { method: "POST", body: this.blobs.takeGathered().body() };
    const response = await this.env[namespace].getByName(name).fetch(`https://object${path}`, init);
    this.#lastStatus = response.status;
    return new Bytes([new Uint8Array(await response.arrayBuffer())]);
  }

  lastStatus(): number {
    return this.#lastStatus;
  }

  async sendMail(from: string, to: string): Promise<void> {
    const message = new TextDecoder().decode(this.blobs.takeGathered().joined());
    if (!this.env.MAIL) throw new Error("wrangler.toml has no send_email binding named MAIL");
    await this.env.MAIL.send(new EmailMessage(from, to, message));
  }

  // The object's own storage, alarm and waiters

  get #storage(): DurableObjectStorage {
    if (!this.place.storage) throw new Error("the front worker has no storage");
    return this.place.storage;
  }

  getRow(key: string): Bytes | null {
    const value = this.#storage.kv.get<Uint8Array>(key);
    return value ? new Bytes([value]) : null;
  }

  putRow(key: string): void {
    this.#storage.kv.put(key, this.blobs.takeGathered().joined());
  }

  deleteRow(key: string): void {
    this.#storage.kv.delete(key);
  }

  rowKeys(prefix: string): string[] {
    return Array.from(this.#storage.kv.list({ prefix }), ([key]) => key);
  }

  async wipe(): Promise<void> {
    await this.#storage.deleteAll();
  }

  setAlarm(time: number): void {
    // A failed write resets the object, so there is nothing to wait for.
    void this.#storage.setAlarm(time);
  }

  /** Ends with a job, a notification, or the time unless that is negative. */
  wait(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.place.waiters?.delete(wake);
        resolve();
      };
      const timer = milliseconds < 0 ? null : setTimeout(wake, milliseconds);
      this.#jobs.onEnd = wake;
      this.place.waiters?.add(wake);
    });
  }

  notify(): void {
    for (const wake of this.place.waiters ?? []) wake();
  }
}
