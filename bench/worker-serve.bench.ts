// Serving copies from workerd: warm, from KV, and from a cold isolate; and the time of each front-worker route.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { startSite } from "../e2e/support/site.ts";
import { expectJson, type Manifest, type Worker } from "../e2e/support/worker.ts";
import { duration, median, paired, printTable, timed, times } from "./support/measure.ts";
import { ask, indexed, plainPath, startOurs, startPlain } from "./worker/contestants.ts";

const CLIENTS = 16;

const [ours, plain] = await Promise.all([startOurs("paid"), startPlain()]);

async function copyOfSite(urls: number, alsoByPlain = false): Promise<Manifest & { page: string }> {
  const site = await startSite({ urls });
  const manifest = await ours.subscribe(site.channel, { public: true });
  if (alsoByPlain) await expectJson(await plain.visitor(plainPath("crawl", site.start)));
  await Promise.all([site.close(), indexed(ours)]);
  return { ...manifest, page: site.page };
}
const usual = await copyOfSite(1600, true);
const pagesOf = ({ entries }: Manifest) => entries.filter(({ role, size }) => role === "page" && size < 60_000);
const page = usual.entries.find(({ url }) => url === usual.page) ?? assert.fail("the page was not stored");

/** Milliseconds for each request, with several clients going round the URLs. */
async function load(urls: string[], requests: number): Promise<number> {
  let sent = 0;
  const client = async () => {
    while (sent < requests) assert.ok((await ask(urls[sent++ % urls.length] ?? "")) > 0);
  };
  return (await timed(() => Promise.all(Array.from({ length: CLIENTS }, client)))) / requests;
}

const html = await (await ours.visitor(page.copy)).text();
const withFiles = [page, ...usual.entries.filter(({ role, copy }) => role === "asset" && html.includes(copy))];
assert.ok(withFiles.length > 1, "the page has no files");
const served = { [`One page with its ${withFiles.length - 1} files`]: withFiles, "Every file in turn": usual.entries };
const warmRows = [];
for (const [name, entries] of Object.entries(served)) {
  const results = await paired({
    ours: () =>
      load(
        entries.map(({ copy }) => ours.url + copy),
        3200,
      ),
    plain: () =>
      load(
        entries.map(({ url }) => plain.url + plainPath("read", url)),
        3200,
      ),
  });
  const rate = (who: "ours" | "plain") => Math.round(1000 / results.median(who));
  warmRows.push([name, rate("plain"), rate("ours"), times(results.ratio("plain", "ours"))]);
}
// With no copy to look in, no KV and next to no body, this is what the way into Go and out again costs.
const floor = await paired({
  plain: () =>
    load(
      usual.entries.map(({ url }) => plain.url + plainPath("read", url)),
      3200,
    ),
  constant: () => load([`${ours.url}/instance.json`], 3200),
  oneFile: () => load([ours.url + withFiles[1]?.copy], 3200),
});
for (const [who, name] of [
  ["constant", "A constant answer"],
  ["oneFile", "One file in memory"],
] as const) {
  const rates = [floor.median("plain"), floor.median(who)].map((ms) => Math.round(1000 / ms));
  warmRows.push([`${name}, against the peer's every file`, ...rates, times(floor.ratio("plain", who))]);
}
printTable("Serving, warm: requests a second", ["Work", "Plain JavaScript", "Channelbar", "Ratio"], warmRows);

const filler = await copyOfSite(6000);
/** Reads more packs and parts of an index than the worker keeps in memory. */
async function pushOutOfMemory(): Promise<void> {
  for (const { copy } of filler.entries.filter((_, at) => at % 150 === 0)) await ask(ours.url + copy);
}
let round = 0;
async function fromKV(manifest: Manifest): Promise<number> {
  await pushOutOfMemory();
  const pages = pagesOf(manifest);
  return timed(() => ask(ours.url + pages[++round % pages.length]?.copy));
}
const [small, large] = [await copyOfSite(200), await copyOfSite(19_900)];
const unloaded = await paired({ small: () => fromKV(small), large: () => fromKV(large) }, { rounds: 25 });
printTable(
  "Serving a page whose head, index and pack are not in memory",
  [`${small.entries.length} URLs`, `${large.entries.length} URLs`, "Ratio"],
  [[duration(unloaded.median("small")), duration(unloaded.median("large")), times(unloaded.ratio("large", "small"))]],
);

const sample = readFileSync("static/samples/harbour/harbour.cdf", "utf8");
const items = (count: number) =>
  `<CHANNEL>${'<ITEM HREF="http://a.test/page.html"><TITLE>A page</TITLE></ITEM>\n'.repeat(count)}</CHANNEL>`;
const pages = pagesOf(large);
const routes: Record<string, (at: number) => Promise<unknown>> = {
  "instance.json": () => ask(`${ours.url}/instance.json`),
  "check, the sample": () => ask(`${ours.url}/api/check`, "POST", sample),
  "check, 240 items (the most that the front worker takes)": () => ask(`${ours.url}/api/check`, "POST", items(240)),
  "status (in an object)": () => ask(`${ours.url}/api/channels/${usual.id}`),
  "list (in an object)": () => ask(`${ours.url}/api/channels`),
  "manifest of 1,600 URLs": () => ask(`${ours.url}/api/channels/${usual.id}/manifest`),
  "a page that has to be rewritten": (at) => ask(ours.url + pages[at]?.copy),
};
const routeRows = [];
for (const [name, request] of Object.entries(routes)) {
  const figures = [];
  for (let at = 0; at < 60; at++) figures.push(await timed(() => request(at)));
  routeRows.push([name, duration(median(figures))]);
}
printTable(
  "One request at a time: wall time, which bounds the front worker's CPU time",
  ["Route", "Median"],
  routeRows,
);

/** Listing keys first wakes the local KV, which on Cloudflare is always awake. */
async function firstRequest(worker: Worker, path: string, method?: string, body?: string): Promise<number> {
  await worker.stop();
  await worker.start();
  await worker.keys("none");
  return timed(() => ask(worker.url + path, method, body));
}
const cold = await paired(
  {
    plain: () => firstRequest(plain, plainPath("read", page.url)),
    page: () => firstRequest(ours, page.copy),
    check: () => firstRequest(ours, "/api/check", "POST", sample),
  },
  { warmUps: 0 },
);
printTable(
  "A cold isolate's first request",
  ["Plain JavaScript, a page", "Channelbar, a page", "Channelbar, a check"],
  [[duration(cold.median("plain")), duration(cold.median("page")), duration(cold.median("check"))]],
);
await Promise.all([ours.close(), plain.close()]);
