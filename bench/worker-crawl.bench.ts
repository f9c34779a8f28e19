// Crawls and updates on workerd, beside a plain JavaScript worker. Arguments choose the rows, by part of their name.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { excluded, pythonManual, rustDocs } from "../e2e/sites/index.ts";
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
  ...(existsSync(pythonManual) ? { "Python's manual": { dir: pythonManual } } : {}),
  ...(existsSync(rustDocs) ? { "Rust by Example (held out)": { dir: join(rustDocs, "rust-by-example") } } : {}),
};
const chosen = (name: string) => process.argv.length < 3 || process.argv.slice(2).includes(name);

const [paid, free, plain] = await Promise.all([startOurs("paid"), startOurs("free"), startPlain()]);

/** The contestants for one site. Ours unsubscribes before each first crawl, and updates what the last one left. */
function contestantsFor(site: Site, worker: typeof paid, real = false) {
  let manifest: Manifest | undefined;
  const writes = { ours: 0, plain: 0 };
  const clear = async () => manifest && worker.owner(`/api/channels/${manifest.id}`, { method: "DELETE" });
  const askPlain = async (action: "crawl" | "update") =>
    expectJson<{ writes: number }>(await plain.visitor(plainPath(action, site.start)));

  /** Checks that the work downloaded, or else revalidated, the site. Of a real one, the peer reaches a few other files. */
  async function time(count: "distinct" | "notModified", files: number, work: () => Promise<unknown>): Promise<number> {
    await site.reset();
    const ms = await timed(work);
    const stats = await site.stats();
    if (real) assert.ok(stats[count] >= 0.95 * (manifest?.entries.length ?? Number.NaN), JSON.stringify(stats));
    else assert.equal(stats[count], files);
    if (count === "notModified") assert.equal(stats.bodies, 0);
    return ms;
  }
  return {
    writes,
    clear,
    async first() {
      await clear();
      const ms = await time("distinct", site.urls, async () => {
        manifest = await (real
          ? worker.subscribe(site.start, { as: "site", exclude: excluded })
          : worker.subscribe(site.channel));
        writes.ours = manifest.totals.storeWrites;
      });
      await indexed(worker);
      return ms;
    },
    update: () => time("notModified", site.urls, () => worker.refresh(manifest?.id ?? "")),
    plainUpdate: () => time("notModified", site.urls - 1, () => askPlain("update")),
    plain: () =>
      time("distinct", site.urls - 1, async () => {
        writes.plain = (await askPlain("crawl")).writes;
      }),
  };
}

const rows = [];
for (const [name, options] of Object.entries(sites).filter(([name]) => chosen(name))) {
  const site = await startSite(options);
  const { writes, clear, first, update, plain, plainUpdate } = contestantsFor(site, paid, !!options.dir);
  // Once, so that V8 has optimised the wasm before anything is timed.
  if (rows.length === 0) await first();
  const results = await paired({ first, update, plain, plainUpdate }, { rounds: 3, warmUps: 0 });
  rows.push([
    options.dir ? name : `${name}: ${site.urls} URLs, ${Math.round(site.bytes / 1e6)} MB`,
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
