// Crawls and updates on workerd, beside a plain JavaScript worker. Arguments choose the rows, by part of their name.
import assert from "node:assert/strict";
import { type Site, type SiteOptions, startSite } from "../e2e/support/site.ts";
import { expectJson, type Manifest } from "../e2e/support/worker.ts";
import { duration, paired, printTable, timed, times } from "./support/measure.ts";
import { indexed, plainPath, startOurs, startPlain } from "./worker/contestants.ts";

const IN_FLIGHT = 6;
const LATENCY_MS = 20;

const sites: Record<string, SiteOptions> = {
  mixed: {},
  images: { shape: "images" },
  links: { shape: "links" },
  ...(process.env.CHANNELBAR_CORPUS ? { corpus: { shape: "corpus" } } : {}),
  "archive (held out)": { shape: "archive" },
  "mixed, ten times": { urls: 16_000 },
};
const chosen = (name: string) => process.argv.length < 3 || process.argv.slice(2).includes(name);

const [paid, free, plain] = await Promise.all([startOurs("paid"), startOurs("free"), startPlain()]);

/** Times a crawl, and checks that it fetched every file of the site. */
async function crawlOf(site: Site, files: number, crawl: () => Promise<unknown>): Promise<number> {
  await site.reset();
  const time = await timed(crawl);
  assert.equal((await site.stats()).distinct, files);
  return time;
}

/** Times an update, and checks that it asked about every file and downloaded none. */
async function updateOf(site: Site, files: number, update: () => Promise<unknown>): Promise<number> {
  await site.reset();
  const time = await timed(update);
  const { bodies, notModified } = await site.stats();
  assert.deepEqual([bodies, notModified], [0, files]);
  return time;
}

/** The contestants for one site. Ours unsubscribes before each first crawl, and updates what the last one left. */
function contestantsFor(site: Site, worker: typeof paid) {
  let manifest: Manifest | undefined;
  const writes = { ours: 0, plain: 0 };
  const clear = async () => manifest && worker.owner(`/api/channels/${manifest.id}`, { method: "DELETE" });
  return {
    writes,
    clear,
    async first() {
      await clear();
      const time = await crawlOf(site, site.urls, async () => {
        manifest = await worker.subscribe(site.channel);
        writes.ours = manifest.totals.storeWrites;
      });
      await indexed(worker);
      return time;
    },
    update: () => updateOf(site, site.urls, () => worker.refresh(manifest?.id ?? "")),
    plainUpdate: () =>
      updateOf(site, site.urls - 1, async () => expectJson(await plain.visitor(plainPath("update", site.start)))),
    plain: () =>
      crawlOf(site, site.urls - 1, async () => {
        writes.plain = (
          await expectJson<{ writes: number }>(await plain.visitor(plainPath("crawl", site.start)))
        ).writes;
      }),
  };
}

const rows = [];
for (const [name, options] of Object.entries(sites).filter(([name]) => chosen(name))) {
  const site = await startSite(options);
  const { writes, clear, first, update, plain, plainUpdate } = contestantsFor(site, paid);
  // Once, so that V8 has optimised the wasm before anything is timed.
  if (rows.length === 0) await first();
  const results = await paired({ first, update, plain, plainUpdate }, { rounds: 3, warmUps: 0 });
  rows.push([
    `${name}: ${site.urls} URLs, ${Math.round(site.bytes / 1e6)} MB`,
    duration(results.median("plain")),
    `${duration(results.median("first"))} (${times(results.ratio("plain", "first"))})`,
    duration(results.median("plainUpdate")),
    `${duration(results.median("update"))} (${times(results.ratio("plainUpdate", "update"))})`,
    `${writes.ours} (${times(writes.plain / writes.ours)} fewer)`,
  ]);
  await Promise.all([clear(), site.close()]);
}
const headings = ["Site", "Plain JavaScript", "First crawl", "Its update", "Update, nothing changed", "KV writes"];
printTable("Crawling on workerd, PLAN=paid, no latency", headings, rows);

if (chosen("latency")) {
  const site = await startSite({ latencyMs: LATENCY_MS });
  const [onPaid, onFree] = [contestantsFor(site, paid), contestantsFor(site, free)];
  const floor = () => ((site.urls + 1) * LATENCY_MS) / IN_FLIGHT;
  const results = await paired(
    { floor, plain: onPaid.plain, paid: onPaid.first, free: onFree.first },
    { rounds: 3, warmUps: 0 },
  );
  const labels = { floor: "The floor", plain: "Plain JavaScript", paid: "PLAN=paid", free: "PLAN=free" };
  printTable(
    `First crawl of the mixed site with ${LATENCY_MS} ms of latency`,
    ["Crawler", "Time", "Of the floor (requests x latency / 6)"],
    (["floor", "plain", "paid", "free"] as const).map((name) => [
      labels[name],
      duration(results.median(name)),
      times(results.ratio(name, "floor")),
    ]),
  );
  await site.close();
}
await Promise.all([paid, free, plain].map((worker) => worker.close()));
