// An instance with its site: the built worker on real workerd or, with CHANNELBAR_HOST=serve, `channelbar serve`.
import assert from "node:assert/strict";
import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Miniflare } from "miniflare";
import { type LocalOptions, root, runLocally, signInLink } from "../../worker/scripts/local.ts";
import { receiveMail, runServe, storedKeys } from "./serve.ts";

export type Host = "workerd" | "serve";

export const chosenHost: Host = process.env.CHANNELBAR_HOST === "serve" ? "serve" : "workerd";

export interface Entry {
  url: string;
  role: string;
  state: string;
  type: string;
  size: number;
  sha256: string;
  changedAt: string;
  via: string;
  copy: string;
  redirect?: string;
}

export interface Manifest {
  id: string;
  url: string;
  title: string;
  snapshot: string;
  complete: boolean;
  totals: { entries: number; bytes: number; requests: number; storeWrites: number };
  entries: Entry[];
  removed: unknown[];
  skipped: { url: string; reason: string; via: string }[];
}

export interface Status {
  id: string;
  url: string;
  title: string;
  state: "crawling" | "ready" | "failed";
  progress: { done: number; total: number; bytes: number };
  lastChecked: string | null;
  nextUpdate: string | null;
  lastError: string;
  snapshot: string;
  storageBytes: number;
  [field: string]: unknown;
}

export interface WorkerOptions extends Pick<LocalOptions, "miniflare" | "wasm"> {
  /** Variables. OWNER_TOKEN, DEV and ALLOW_LOCAL_CHANNELS are set unless given here. */
  settings?: Record<string, string>;
  /** For a test of one host, whatever CHANNELBAR_HOST says. */
  host?: Host;
  /** What serves: unless given, dist/channelbar-race, which ends at the first data race. */
  program?: string;
}

/** `json` is sent as the body, by POST unless another method is named. */
export type Init = RequestInit & { json?: unknown };

export class Worker {
  /** The origin, without a final slash. */
  url = "";
  readonly token: string;
  /** What the worker has logged. */
  readonly log: string[] = [];
  miniflare?: Miniflare;
  /** workerd, or channelbar serve. */
  process?: ChildProcess;
  readonly host: Host;
  readonly #mails: string[] = [];

  constructor(
    readonly state: string,
    /** May be changed before the next `start`. */
    readonly options: WorkerOptions,
  ) {
    this.token = options.settings?.OWNER_TOKEN ?? randomUUID();
    this.host = options.host ?? chosenHost;
  }

  get signInUrl(): string {
    return signInLink(this.url, this.token);
  }

  /** Starts it again, on the same port and with the same data. */
  async start(): Promise<void> {
    const port = this.url ? Number(new URL(this.url).port) : 0;
    const settings = { OWNER_TOKEN: this.token, ...this.options.settings };
    const onLog = (line: string) => {
      // workerd's own remark on an alarm that was moved while the machine was busy.
      if (!line.startsWith("NOSENTRY SQLite alarm")) this.log.push(line);
      if (process.env.WORKER_LOG) console.error(line);
    };
    if (this.host === "serve") {
      const { program = join(root, "dist/channelbar-race") } = this.options;
      const SMTP_URL = await receiveMail((message) => this.#mails.push(message));
      const env = { GORACE: "halt_on_error=1 atexit_sleep_ms=0", ALLOW_LOCAL_CHANNELS: "true", SMTP_URL, ...settings };
      ({ origin: this.url, process: this.process } = await runServe({ program, port, data: this.state, env, onLog }));
    } else {
      mkdirSync(join(root, "dist/site"), { recursive: true });
      const local = await runLocally({ ...this.options, port, state: this.state, settings, onLog });
      ({ origin: this.url, miniflare: this.miniflare, workerd: this.process } = local);
    }
  }

  async stop(): Promise<void> {
    const running = this.process?.exitCode === null && this.process.signalCode === null;
    const closed = running && this.process && once(this.process, this.host === "serve" ? "close" : "exit");
    if (this.host === "serve") this.process?.kill();
    await this.miniflare?.dispose();
    await closed;
    this.miniflare = undefined;
    if (this.host === "serve") assert.ok(!this.process?.exitCode, `serve has failed:\n${this.log.join("\n")}`);
  }

  /** Ends it with SIGKILL, wherever it is in its work. */
  async kill(): Promise<void> {
    assert.ok(this.process?.kill("SIGKILL"), `${this.host} is not running`);
    await this.stop();
  }

  /** Stops it and removes its data. */
  async close(): Promise<void> {
    await this.stop();
    await rm(this.state, { recursive: true, force: true, maxRetries: 3 });
  }

  /** A request with no credentials. Redirects are not followed. */
  visitor(path: string, { json, ...init }: Init = {}): Promise<Response> {
    const sending = json === undefined ? {} : { method: "POST", body: JSON.stringify(json) };
    const send = () => fetch(this.url + path, { redirect: "manual", ...sending, ...init });
    // A busy workerd may close a connection that was idle just as it is used again.
    const wasClosed = ({ cause }: Error) => /^(UND_ERR_SOCKET|ECONNRESET)$/.test((cause as { code: string })?.code);
    return send().catch((error) => (this.host === "workerd" && wasClosed(error) ? send() : Promise.reject(error)));
  }

  owner(path: string, init: Init = {}): Promise<Response> {
    const headers = new Headers(init.headers);
    headers.set("Authorization", `Bearer ${this.token}`);
    return this.visitor(path, { ...init, headers });
  }

  /** Subscribes as the owner, and waits for the manifest. */
  async subscribe(url: string, fields: Record<string, unknown> = {}): Promise<Manifest> {
    return this.#manifestFrom(await this.owner("/api/channels?wait=60", { json: { url, ...fields } }));
  }

  /** Updates now, and waits for the manifest. */
  async refresh(id: string, { force = false } = {}): Promise<Manifest> {
    const path = `/api/channels/${id}/refresh?wait=60&force=${force}`;
    return this.#manifestFrom(await this.owner(path, { method: "POST" }));
  }

  async status(id: string): Promise<Status> {
    return expectJson(await this.owner(`/api/channels/${id}`));
  }

  /** The messages that it has sent. Miniflare saves them below the temporary folder, which is then `outbox`. */
  async mails(outbox: string): Promise<string[]> {
    if (this.host === "serve") return this.#mails;
    const names = (await readdir(outbox, { recursive: true })).filter((name) => name.endsWith(".eml"));
    return Promise.all(names.map((name) => readFile(join(outbox, name), "utf8")));
  }

  /** The keys of the stored values that start with the prefix. */
  async keys(prefix = ""): Promise<string[]> {
    if (this.host === "serve") return (await storedKeys(this.state)).filter((key) => key.startsWith(prefix));
    const namespace = await this.miniflare?.getKVNamespace("SNAPSHOTS", "channelbar");
    const { keys } = (await namespace?.list({ prefix })) ?? assert.fail("workerd is not running");
    return keys.map((key: { name: string }) => key.name);
  }

  async #manifestFrom(response: Response): Promise<Manifest> {
    if (response.status !== 202) return expectJson(response);
    const { id } = (await response.json()) as Status;
    await until("the crawl to end", async () => (await this.status(id)).state !== "crawling", 600_000);
    assert.equal((await this.status(id)).lastError, "");
    return expectJson(await this.owner(`/api/channels/${id}/manifest`));
  }
}

export async function startWorker(options: WorkerOptions = {}): Promise<Worker> {
  const worker = new Worker(await mkdtemp(join(tmpdir(), "channelbar-")), options);
  await worker.start();
  return worker;
}

/** The body of an answer that must have the given status. */
export async function expectJson<Body>(response: Response, status = 200): Promise<Body> {
  const text = await response.text();
  assert.equal(response.status, status, `${response.url} answered ${response.status}: ${text.slice(0, 500)}`);
  return JSON.parse(text);
}

/** Asks until the answer is truthy, and gives that answer. */
export async function until<Value>(
  what: string,
  ask: () => Value | Promise<Value>,
  timeoutMs = 120_000,
): Promise<NonNullable<Value>> {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(50)) {
    const answer = await ask();
    if (answer) return answer;
  }
  assert.fail(`Timed out waiting for ${what}`);
}
