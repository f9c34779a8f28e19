// The isolate has 128 MB. Local workerd does not enforce that, so the worker's own count of its peak is checked.
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { Agent, get, type ServerResponse } from "node:http";
import { type TestContext, test } from "node:test";
import { gzipSync } from "node:zlib";
import { channelOf, startOrigin } from "./support/origin.ts";
import { startSite } from "./support/site.ts";
import { expectJson, startWorker, type Worker } from "./support/worker.ts";

const MiB = 1 << 20;

async function workerFor(t: TestContext, settings: Record<string, string> = {}): Promise<Worker> {
  const worker = await startWorker({ settings });
  t.after(() => worker.close());
  return worker;
}

async function assertFits(t: TestContext, worker: Worker): Promise<void> {
  const { peakBytes, wasmBytes } = await expectJson<{ peakBytes: number; wasmBytes: number }>(
    await worker.owner("/api/memory"),
  );
  t.diagnostic(`peak ${(peakBytes / MiB).toFixed(1)} MiB; wasm now ${(wasmBytes / MiB).toFixed(1)} MiB`);
  assert.ok(peakBytes < 96 * MiB, `the peak was ${peakBytes / MiB} MiB`);
  assert.deepEqual(worker.log, []);
}

test("a channel of 20,000 URLs, its update, and 50,000 reads of it", async (t) => {
  const [worker, site] = await Promise.all([workerFor(t, { PLAN: "paid" }), startSite({ urls: 19_900 })]);
  t.after(() => site.close());
  const { id, entries, complete } = await worker.subscribe(site.channel, { public: true });
  assert.deepEqual([entries.length, complete], [site.urls - 1, true]);
  await site.change(50);
  await worker.refresh(id);
  await assertFits(t, worker);

  const agent = new Agent({ keepAlive: true });
  t.after(() => agent.destroy());
  const statusOf = (path: string): Promise<number | undefined> =>
    new Promise((resolve, reject) => {
      const request = get(worker.url + path, { agent }, (answer) => {
        answer.resume().on("end", () => resolve(answer.statusCode));
      });
      // On a busy machine workerd may close an idle connection just as it is used again.
      request.on("error", (error) => (request.reusedSocket ? resolve(statusOf(path)) : reject(error)));
    });
  let reads = 0;
  async function reader(): Promise<void> {
    while (reads < 50_000) {
      // Most follow the channel as a sync does, and some leap to a pack that is not in memory.
      const at = ++reads % 200 ? reads : reads * 7919;
      assert.equal(await statusOf(entries[at % entries.length]?.copy ?? ""), 200);
    }
  }
  await Promise.all(Array.from({ length: 50 }, reader));
  await assertFits(t, worker);
});

test("20 channels crawling at once", async (t) => {
  const [worker, site] = await Promise.all([workerFor(t), startSite({ urls: 400, latencyMs: 5 })]);
  t.after(() => site.close());
  const source = await (await fetch(site.channel)).text();
  const copies = Array.from({ length: 20 }, (_, at) => worker.subscribe(`${site.channel}?copy=${at}`, { source }));
  for (const { entries } of await Promise.all(copies)) assert.equal(entries.length, site.urls - 1);
  await assertFits(t, worker);
});

test("many large files at once, crawled and read", async (t) => {
  const film = randomBytes(19 * MiB);
  const paths = ["/1.mpg", "/2.mpg", "/3.mpg"];
  const files = Object.fromEntries(paths.map((path, at) => [path, film.subarray(at)]));
  for (const copy of [0, 1, 2, 3]) Object.assign(files, { [`/${copy}.cdf`]: channelOf(paths) });
  const [worker, origin] = await Promise.all([workerFor(t), startOrigin(files)]);
  t.after(() => origin.close());
  const manifests = await Promise.all([0, 1, 2, 3].map((copy) => worker.subscribe(`${origin.url}/${copy}.cdf`)));
  const entries = manifests.flatMap((manifest) => manifest.entries);
  assert.equal(entries.length, 12);
  await Promise.all(
    entries.map(async ({ copy, sha256 }) => {
      const body = Buffer.from(await (await worker.owner(copy)).arrayBuffer());
      assert.equal(createHash("sha256").update(body).digest("hex"), sha256);
    }),
  );
  await assertFits(t, worker);
});

test("the heaviest files that a visitor may post, all at once", async (t) => {
  const worker = await workerFor(t);
  const within = (part: string, count: number) => `<CHANNEL BASE="http://a.test/">${part.repeat(count)}</CHANNEL>`;
  const described = `<ITEM HREF="a.html" LEVEL="1"><TITLE>A</TITLE><ABSTRACT>${"b".repeat(200)}</ABSTRACT></ITEM>`;
  const files = [
    within(described, 30_000),
    within("<ITEM/>", 83_000),
    within("<Item Href=a\\b Level=9/>", 35_000),
    within(`<TITLE>${"& ".repeat(166_000)}</TITLE>`, 1),
  ];
  const rulesBrokenBy = async (body: string) => {
    const answer = await worker.visitor("/api/check", { method: "POST", body });
    return (await expectJson<{ diagnostics: { rule: string }[] }>(answer)).diagnostics.map(({ rule }) => rule);
  };
  for (const rules of await Promise.all(files.map(rulesBrokenBy))) assert.ok(!rules.includes("too-large"));
  assert.ok((await rulesBrokenBy(within("<ITEM/>", 84_000))).includes("too-large"));
  await assertFits(t, worker);
});

test("the longest sitemap", async (t) => {
  const worker = await workerFor(t);
  const urls = Array.from({ length: 50_000 }, (_, at) => `<url><loc>http://a.test/${at % 97}/${at}.html</loc></url>`);
  const answer = await worker.owner("/api/import", { method: "POST", body: `<urlset>${urls.join("\n")}</urlset>` });
  assert.equal((await answer.text()).split("<ITEM ").length - 1, urls.length);
  await assertFits(t, worker);
});

function pour(response: ServerResponse): void {
  const chunk = Buffer.alloc(64 << 10, "x");
  const write = () => {
    while (!response.destroyed && response.write(chunk));
  };
  response.on("drain", write);
  write();
}

test("endless, huge, compression-bomb and broken answers end in a named skip", async (t) => {
  const bomb = gzipSync(Buffer.alloc(200 * MiB));
  const origin = await startOrigin({
    "/news.cdf": channelOf(["/endless.html", "/huge.gif", "/bomb.html", "/half.html", "/odd.html", "/fine.html"]),
    "/endless.html": (_, response) => pour(response),
    "/huge.gif": (_, response) => pour(response.writeHead(200, { "Content-Length": 5e9 })),
    "/bomb.html": (_, response) => response.writeHead(200, { "Content-Encoding": "gzip" }).end(bomb),
    "/half.html": (_, response) =>
      response.writeHead(200, { "Content-Length": 100 }).write("half", () => response.destroy()),
    "/odd.html": (_, response) =>
      response.writeHead(200, { "Content-Encoding": "x-gzip" }).end(gzipSync("odd").subarray(0, 15)),
    "/fine.html": (_, response) => response.writeHead(200, { "Content-Encoding": "gzip" }).end(gzipSync("fine")),
  });
  t.after(() => origin.close());
  const worker = await workerFor(t);
  const { entries, skipped } = await worker.subscribe(`${origin.url}/news.cdf`);
  assert.deepEqual(Object.fromEntries(skipped.map(({ url, reason }) => [new URL(url).pathname, reason])), {
    "/endless.html": "too-large",
    "/huge.gif": "too-large",
    "/bomb.html": "too-large",
    "/half.html": "network",
    "/odd.html": "network",
  });
  assert.equal(await (await worker.owner(entries[0]?.copy ?? "")).text(), "fine");
  await assertFits(t, worker);
});

test("silent and dripping answers end in a named skip", async (t) => {
  const origin = await startOrigin({
    "/news.cdf": channelOf(["/silent.html", "/drip.html", "/fine.html"]),
    "/silent.html": () => {},
    "/drip.html": (_, response) => {
      const timer = setInterval(() => response.write("."), 50);
      response.on("close", () => clearInterval(timer));
    },
    "/fine.html": "fine",
  });
  t.after(() => origin.close());
  const worker = await workerFor(t, { FETCH_TIMEOUT_SECONDS: "3" });
  const { skipped } = await worker.subscribe(`${origin.url}/news.cdf`);
  assert.deepEqual(
    skipped.map(({ reason }) => reason),
    ["timeout", "timeout"],
  );
});
