// The isolate has 128 MB, and a large sitemap's update holds its source, its model and every record at once.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startOrigin } from "./support/origin.ts";
import { expectJson, startWorker } from "./support/worker.ts";

const MiB = 1 << 20;

const skip = process.env.CHANNELBAR_HOST === "serve" && "only the worker has this limit";

test("a sitemap of 45,000 URLs, and its refresh", { skip }, async (t) => {
  const [worker, origin] = await Promise.all([
    startWorker({ host: "workerd", settings: { PLAN: "paid" } }),
    startOrigin({}),
  ]);
  t.after(() => Promise.all([worker.close(), origin.close()]));
  const paths = Array.from({ length: 45_000 }, (_, at) => `/section-${at % 97}/an-article-about-${at}.html`);
  for (const [at, path] of paths.entries()) origin.files[path] = `<title>Article ${at}</title><p>Number ${at}.`;
  const publish = (lastmod: (at: number) => string) => {
    const urls = paths.map((path, at) => `<url><loc>${origin.url}${path}</loc><lastmod>${lastmod(at)}</lastmod></url>`);
    origin.files["/sitemap.xml"] = `<urlset>${urls.join("\n")}</urlset>`;
  };
  publish(() => "2020-01-01");
  const json = { url: `${origin.url}/sitemap.xml` };
  const { id } = await expectJson<{ id: string }>(await worker.owner("/api/channels", { json }), 201);

  // After a long slice, workerd may close an idle connection just as it is used again.
  const poll = () => worker.status(id).catch(() => worker.status(id));

  async function assertFits(): Promise<string> {
    while ((await poll()).state === "crawling") await sleep(500);
    const { state, progress, snapshot } = await poll();
    assert.deepEqual([state, progress.done], ["ready", 20_000]);
    const { peakBytes } = await expectJson<{ peakBytes: number }>(await worker.owner("/api/memory"));
    t.diagnostic(`peak ${(peakBytes / MiB).toFixed(1)} MiB`);
    assert.ok(peakBytes < 96 * MiB, `the peak was ${peakBytes / MiB} MiB`);
    return snapshot;
  }
  const first = await assertFits();
  publish((at) => (at < 50 ? "2021-01-01" : "2020-01-01"));
  for (const path of paths.slice(0, 50)) origin.files[path] += " Revised.";
  await worker.owner(`/api/channels/${id}/refresh`, { method: "POST" });
  assert.notEqual(await assertFits(), first);
});
