import assert from "node:assert/strict";
import { after, test } from "node:test";
import { channelOf, startOrigin } from "./support/origin.ts";
import { expectJson, startWorker } from "./support/worker.ts";

interface Kept {
  snapshot: string;
  changed: number;
  copy: string;
}

// Long enough to be stored compressed.
const tides = (hour: string) =>
  `<h1>Tides</h1><p>High water at ${hour}.</p><img src="chart.gif">${"<p>Mind the mud.</p>".repeat(200)}`;

const origin = await startOrigin({
  "/news.cdf": channelOf(["tides.html", "fog.html", "ferries.html"]),
  "/tides.html": tides("six"),
  "/chart.gif": "GIF89a first",
  "/fog.html": "<p>Fog until noon.</p>",
  "/ferries.html": "<p>The ferry leaves hourly.</p>",
});
const worker = await startWorker();
const first = await worker.subscribe(`${origin.url}/news.cdf`, { public: true });
const path = `/api/channels/${first.id}`;
const earlier = `/copy/${first.id}@${first.snapshot}/${origin.url.replace("://", "/")}`;

after(() => Promise.all([worker.close(), origin.close()]));

const snapshots = async (id: string, query = "") =>
  (await expectJson<{ snapshots: Kept[] }>(await worker.owner(`/api/channels/${id}/snapshots${query}`))).snapshots;

test("an earlier copy keeps its own pages and pictures, also after a restart", async () => {
  Object.assign(origin.files, { "/tides.html": tides("seven"), "/chart.gif": "GIF89a second" });
  await worker.refresh(first.id);
  await worker.stop();
  await worker.start();

  assert.deepEqual(
    (await snapshots(first.id)).map((kept) => kept.changed),
    [2, 0],
  );
  const versions = await snapshots(first.id, `?url=${origin.url}/tides.html`);
  const page = await (await worker.owner(versions[1]?.copy ?? "")).text();
  assert.match(page, /High water at six/);
  assert.equal(await (await worker.owner(/<img src="([^"]+)"/.exec(page)?.[1] ?? "")).text(), "GIF89a first");
  assert.match(
    await (await worker.owner(`${path}/diff?url=${origin.url}/tides.html`)).text(),
    /"six","change":"removed"\},\{"text":"seven","change":"added"/,
  );
});

test("visitors read history only while it is open, and never what the site has taken down", async () => {
  const fog = async () => (await worker.visitor(`${earlier}/fog.html`)).status;
  const open = async (value: boolean) =>
    expectJson(await worker.owner(`${path}/history`, { method: "PATCH", json: { open: value } }));
  assert.equal(await fog(), 404);
  await open(true);
  assert.equal(await fog(), 200);
  await open(false);
  assert.equal(await fog(), 404);

  await open(true);
  delete origin.files["/fog.html"];
  await worker.refresh(first.id);
  assert.equal(await fog(), 404);
  assert.match(await (await worker.owner(`${earlier}/fog.html`)).text(), /Fog until noon/);
});

test("an erased page and a deleted snapshot are gone at once", async () => {
  const current = `/copy/${first.id}/${origin.url.replace("://", "/")}`;
  const statuses = (...paths: string[]) => Promise.all(paths.map(async (each) => (await worker.owner(each)).status));
  const pages = [`${current}/ferries.html`, `${earlier}/ferries.html`, `${earlier}/tides.html`];
  assert.deepEqual(await statuses(...pages), [200, 200, 200]);
  assert.equal(
    (await worker.owner(`${path}/history?url=${origin.url}/ferries.html`, { method: "DELETE" })).status,
    204,
  );
  assert.deepEqual(await statuses(...pages), [404, 404, 200]);
  assert.equal((await worker.owner(`${path}/snapshots/${first.snapshot}`, { method: "DELETE" })).status, 204);
  assert.deepEqual(await statuses(...pages), [404, 404, 404]);
});
