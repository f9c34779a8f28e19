// Inputs that multiply, sent to every route that takes a body or reads a stored channel. Local workerd does not
// enforce the isolate's 128 MB, so the worker's own count of its peak is checked. All of them take minutes, so
// only the heaviest of each kind run unless BOUNDS_SEED is set.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { type TestContext, test } from "node:test";
import { type Input, listedUnder, multiplying } from "./support/multiplying.ts";
import { startOrigin } from "./support/origin.ts";
import { chosenHost, expectJson, type Init, type Status, startWorker, until, type Worker } from "./support/worker.ts";

const MiB = 1 << 20;
const seed = Number(process.env.BOUNDS_SEED ?? 1);
const heaviest = /a long section|a BASE of \d{4} |cdf: bad bytes$|long posts|45,000|page: a long base/;
const formats = ["atom", "opml", "cdf", "netcaster", "netcaster-page"];

/** workerd's own CPU time where the system tells it, so that a busy machine does not count. */
function seconds(worker: Worker): number {
  const stat = `/proc/${worker.process?.pid}/stat`;
  if (!existsSync(stat)) return performance.now() / 1000;
  const [user, system] = readFileSync(stat, "utf8").split(") ")[1]?.split(" ").slice(11, 13) ?? [];
  return (Number(user) + Number(system)) / 100;
}

/** Sends requests as the owner, who may send the most, and gathers every bound that is passed. */
class Probe {
  readonly faults: string[] = [];
  #peak = 0;
  #slowest = 0;

  constructor(readonly worker: Worker) {}

  /** workerd may close a connection that has been idle during a long request just as it is used again. */
  async ask(path: string, init: Init = {}, tries = 4): Promise<Response> {
    const again = (error: unknown) => (tries > 1 ? this.ask(path, init, tries - 1) : Promise.reject(error));
    return this.worker.owner(path, init).catch(again);
  }

  async send(path: string, init: Init = {}): Promise<Response> {
    const start = seconds(this.worker);
    const response = await this.ask(path, init);
    let size = 0;
    if (response.ok) for await (const piece of response.body ?? []) size += piece.length;
    else assert.match((await expectJson<{ detail: string }>(response, response.status)).detail, /^\S.{10,2000}$/s);
    const took = seconds(this.worker) - start;
    this.#slowest = Math.max(this.#slowest, took);
    if (took > 5) this.faults.push(`${path} took ${took.toFixed(1)} s`);
    if (response.status >= 500 && response.status !== 502) this.faults.push(`${path} answered ${response.status}`);
    if (size > 128 * MiB) this.faults.push(`${path} answered ${Math.round(size / MiB)} MiB`);
    await this.weigh(path);
    return response;
  }

  /** The peak never falls, so the worker starts again after one that is too high. */
  async weigh(what: string): Promise<void> {
    const { peakBytes } = await expectJson<{ peakBytes: number }>(await this.ask("/api/memory"));
    this.#peak = Math.max(this.#peak, peakBytes);
    if (peakBytes < 96 * MiB) return;
    this.faults.push(`${what} peaked at ${Math.round(peakBytes / MiB)} MiB`);
    await this.worker.stop();
    await this.worker.start();
  }

  conclude(t: TestContext): void {
    t.diagnostic(`peak ${Math.round(this.#peak / MiB)} MiB; slowest ${this.#slowest.toFixed(1)} s`);
    assert.deepEqual([...this.faults, ...this.worker.log], []);
  }
}

async function post(probe: Probe, { kind, body }: Input, url: string): Promise<void> {
  const paths = ["/api/check?profile=ie4&profile=xml&", "/api/import?"];
  if (kind === "cdf") paths.push(...formats.map((format) => `/api/export?to=${format}&`));
  for (const path of paths) await probe.send(`${path}url=${url}`, { method: "POST", body: new Uint8Array(body) });
  await probe.send("/api/preview", { json: { url } });
}

async function store(probe: Probe, { body }: Input, url: string): Promise<void> {
  const { id } = (await (await probe.ask("/api/channels", { json: { url, public: true } })).json()) as Status;
  const channel = `/api/channels/${id}`;
  const status = async () => expectJson<Status>(await probe.ask(channel));
  const updated = async (what: string): Promise<void> => {
    await until(what, async () => (await status()).state !== "crawling");
    await probe.weigh(what);
  };
  await updated("the first update");
  if ((await status()).snapshot) {
    const reads = ["manifest", "channel", "snapshots", ...[...formats, "warc"].map((format) => `export/${format}`)];
    for (const read of reads) await probe.send(`${channel}/${read}`);
    for (const path of [`/copy/${id}/`, "/api/digest", "/api/digest?format=csv&limit=10000", "/api/search?q=tide"]) {
      await probe.send(path);
    }
    await probe.ask(`${channel}/refresh`, { method: "POST" });
    await updated("the second update");
  }
  for (const path of ["/api/channels", "/api/channels.opml"]) await probe.send(path);
  for (const path of [`/log/${id}`, `${channel}/bundle`, "/api/channels", "/api/transfer"]) {
    // These take small bodies, and break off the upload of a larger one.
    await probe.send(path, { method: "POST", body: new Uint8Array(body.subarray(0, 60_000)) });
  }
}

const origin = await startOrigin({
  "/robots.txt": `User-agent: *\nDisallow: ${listedUnder}\n`,
  "/page.html": "<title>Tides</title><p>The tide is highest on Thursday.",
});
test.after(() => origin.close());

for (const input of multiplying(seed, origin.url)) {
  if (chosenHost !== "workerd" || !(process.env.BOUNDS_SEED || heaviest.test(input.name))) continue;
  test(input.name, async (t) => {
    const worker = await startWorker({ host: "workerd", settings: { PLAN: "paid" } });
    t.after(() => worker.close());
    const path = input.kind === "page" ? "/source.html" : "/source";
    // With a validator the file is kept for the next update, and with a new one each time it is read again too.
    origin.files[path] = (_, response) => response.setHeader("ETag", `"${randomUUID()}"`).end(input.body);
    const probe = new Probe(worker);
    await post(probe, input, origin.url + path);
    await store(probe, input, origin.url + path);
    probe.conclude(t);
  });
}
