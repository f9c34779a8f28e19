// The worker's main job on real workerd: subscribe, crawl in slices, update, and unsubscribe.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { root } from "../worker/scripts/local.ts";
import { channelOf, startOrigin } from "./support/origin.ts";
import { type Site, startSite } from "./support/site.ts";
import { expectJson, type Manifest, type Status, startWorker, until, type Worker } from "./support/worker.ts";

let worker: Worker;
let site: Site;
let first: Manifest;

before(async () => {
  [worker, site] = await Promise.all([startWorker({ settings: { KEEP_SUPERSEDED_MINUTES: "0" } }), startSite()]);
  first = await worker.subscribe(site.channel);
});
after(() => Promise.all([worker.close(), site.close()]));

async function writesToday(): Promise<number> {
  const { usage } = await expectJson<{ usage: { writesToday: number } }>(await worker.owner("/api/channels"));
  return usage.writesToday;
}

test("a site of 1,600 URLs is crawled whole, each URL once, with few KV writes", async () => {
  const stats = await site.reset();
  assert.equal(stats.distinct, site.urls);
  assert.equal(stats.bodies, site.urls);
  assert.ok(stats.maxInFlight <= 6, `${stats.maxInFlight} requests were in flight`);
  assert.equal(first.complete, true);
  assert.equal(first.entries.length, site.urls - 1);
  assert.equal(first.totals.storeWrites, (await worker.keys(first.id)).length);
  assert.ok(first.totals.storeWrites <= site.urls / 20, `${first.totals.storeWrites} writes`);
  assert.deepEqual(await expectJson(await worker.owner(`/api/manifest?url=${site.channel}`)), first);

  for (const entry of first.entries.filter(({ type }, at) => type.startsWith("image/") && at % 20 === 0)) {
    const body = Buffer.from(await (await worker.owner(entry.copy)).arrayBuffer());
    assert.equal(createHash("sha256").update(body).digest("hex"), entry.sha256, entry.url);
  }
});

test("the command line gives the same entries", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "channelbar-"));
  t.after(() => rm(folder, { recursive: true }));
  await promisify(execFile)(join(root, "dist/channelbar"), ["crawl", site.channel, "--out", folder]);
  const native: Manifest = JSON.parse(await readFile(join(folder, "manifest.json"), "utf8"));
  const essence = ({ entries }: Manifest) => entries.map(({ copy: _, changedAt: __, ...rest }) => rest);
  assert.deepEqual(essence(native), essence(first));
  assert.deepEqual(native.skipped, first.skipped);
});

test("an update of an unchanged site downloads no body and writes nothing", async () => {
  await site.reset();
  const [keys, writes] = [await worker.keys(), await writesToday()];
  const manifest = await worker.refresh(first.id);
  const stats = await site.stats();
  assert.deepEqual([stats.bodies, stats.notModified], [0, site.urls]);
  assert.deepEqual(new Set(manifest.entries.map(({ state }) => state)), new Set(["unchanged"]));
  assert.deepEqual([manifest.snapshot, await worker.keys(), await writesToday()], [first.snapshot, keys, writes]);
});

test("a change is served at once, and what it supersedes is cleaned up", async () => {
  const path = `/api/channels/${first.id}/manifest`;
  await expectJson(await worker.owner(path));
  const changed = await site.change(3);
  const manifest = await worker.refresh(first.id);
  const urls = manifest.entries.filter(({ state }) => state === "changed").map(({ url }) => url);
  assert.deepEqual(urls.sort(), changed.map((page) => site.origin + page).sort());
  assert.equal((await expectJson<Manifest>(await worker.owner(path))).snapshot, manifest.snapshot);

  await site.change(400);
  const { totals } = await worker.refresh(first.id);
  await until("clean-up", async () => (await worker.status(first.id)).storageBytes < 1.5 * totals.bytes);
});

test("unsubscribing frees the storage and stops the serving", async () => {
  const copy = first.entries[0]?.copy ?? "";
  assert.equal((await worker.owner(copy)).status, 200);
  assert.equal((await worker.owner(`/api/channels/${first.id}`, { method: "DELETE" })).status, 204);
  assert.equal((await worker.owner(copy)).status, 404);
  await until("KV to be empty", async () => (await worker.keys()).length === 0);
});

test("unsubscribing in mid-crawl frees the storage, also while a fetch hangs", async (t) => {
  const paths = ["/1.gif", "/2.gif", "/3.gif"];
  const origin = await startOrigin({
    "/big.cdf": channelOf([...paths, "/hangs.html"]),
    "/hangs.html": () => {},
    ...Object.fromEntries(paths.map((path) => [path, Buffer.alloc(1_500_000, path)])),
  });
  t.after(() => origin.close());
  const subscribing = await worker.owner("/api/channels", { json: { url: `${origin.url}/big.cdf` } });
  const { id } = await expectJson<Status>(subscribing, 201);
  await until("bodies to be stored", async () => (await worker.keys(id)).length === paths.length);
  assert.equal((await worker.status(id)).state, "crawling");
  assert.equal((await worker.owner(`/api/channels/${id}`, { method: "DELETE" })).status, 204);
  assert.deepEqual(await worker.keys(id), []);
  assert.equal((await worker.owner(`/api/channels/${id}`)).status, 404);
});

test("a request that waits for a connection is not sent after a 429, and carries a cookie set meanwhile", async (t) => {
  const paths = Array.from({ length: 30 }, (_, at) => `/${at}.html`);
  const origin = await startOrigin({ "/news.cdf": channelOf(paths) });
  t.after(() => origin.close());
  let withoutCookie = 0;
  for (const path of paths) {
    origin.files[path] = (request, response) => {
      if (!request.headers.cookie) withoutCookie++;
      response.setHeader("Set-Cookie", "visit=1").end(path);
    };
  }
  const { id, totals } = await worker.subscribe(`${origin.url}/news.cdf`);
  assert.ok(withoutCookie <= 6, `${withoutCookie} requests had no cookie`);
  assert.deepEqual([totals.entries, totals.requests], [paths.length, origin.requests.length]);

  for (const path of paths)
    origin.files[path] = (_, response) => response.writeHead(429, { "Retry-After": 7200 }).end();
  origin.requests.length = 0;
  await worker.owner(`/api/channels/${id}/refresh?wait=60`, { method: "POST" });
  const asked = origin.requests.filter((path) => paths.includes(path));
  assert.ok(asked.length > 0 && asked.length <= 6, asked.join());
});

test("an origin that is gone is named", async () => {
  const origin = await startOrigin({});
  await origin.close();
  const answer = await worker.owner("/api/channels?wait=60", { json: { url: `${origin.url}/news.cdf` } });
  assert.match((await expectJson<{ detail: string }>(answer, 502)).detail, /could not be reached/);
});

test("the worker has logged no fault", () => assert.deepEqual(worker.log, []));
