/** The crawl in Chromium, beside a bare script that is given the list of files, and fetches and caches each. */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { chromium, type Page } from "playwright-core";
import { confinement, siteDirectory } from "../e2e/support/browser.ts";
import { crawlerPage } from "../e2e/support/crawler.ts";
import { startSite } from "../e2e/support/site.ts";
import type { Manifest } from "../e2e/support/worker.ts";
import { duration, paired, printTable, times } from "./support/measure.ts";

const scratch = await mkdtemp(join(tmpdir(), "channelbar-bench-"));

// A static host with the site and the crawler on one origin, answering from memory.
const files = new Map<string, { type: string; body: Buffer }>();
files.set("/bar/page.html", { type: "text/html", body: Buffer.from(crawlerPage) });
for (const name of ["crawler.js", "wasm_exec.js", "crawler.wasm"]) {
  files.set(`/bar/${name}`, { type: "text/javascript", body: await readFile(join(siteDirectory, name)) });
}
let latencyMs = 0;
const host = createServer(({ url = "" }, response) => {
  const file = files.get(url);
  const answer = () =>
    response.writeHead(file ? 200 : 404, { "Content-Type": file?.type ?? "text/plain" }).end(file?.body);
  if (latencyMs) setTimeout(answer, latencyMs);
  else answer();
});
await new Promise<void>((resolve) => host.listen(0, "127.0.0.1", resolve));
const origin = `http://127.0.0.1:${(host.address() as AddressInfo).port}`;

const site = await startSite();
const paths = await site.paths();
for (const path of paths) {
  const response = await fetch(site.origin + path);
  const text = Buffer.from(await response.arrayBuffer()).toString("latin1");
  const body = Buffer.from(text.replaceAll(site.origin, origin), "latin1");
  files.set(path, { type: response.headers.get("Content-Type") ?? "", body });
}
const channel = site.channel.replace(site.origin, origin);
await site.close();

const listing = ({ entries }: Manifest) => entries.map(({ url, role, sha256 }) => `${url} ${role} ${sha256}`).sort();
await promisify(execFile)("dist/channelbar", ["crawl", channel, "--out", join(scratch, "folder"), "--quiet"]);
const expected = listing(JSON.parse(await readFile(join(scratch, "folder/manifest.json"), "utf8")));

/** Each run has a new profile on disk, since a private one stores in memory. */
async function inBrowser(work: (page: Page) => Promise<number>): Promise<number> {
  const profile = await mkdtemp(join(scratch, "profile-"));
  const context = await chromium.launchPersistentContext(profile, confinement());
  try {
    const page = await context.newPage();
    await page.goto(`${origin}/bar/page.html`);
    await page.evaluate("ask('GET', 'api/channels/none')");
    return await work(page);
  } finally {
    await context.close();
  }
}

let longestBlock = 0;

async function ours(page: Page): Promise<number> {
  const { id, took, blocked } = await page.evaluate<{ id: string; took: number; blocked: number }>(`(async () => {
    let blocked = 0;
    new PerformanceObserver((list) => list.getEntries().forEach((task) => (blocked = Math.max(blocked, task.duration))))
      .observe({ type: "longtask" });
    const start = performance.now();
    const { id } = await ask("POST", "api/channels", { url: "${channel}" });
    while ((await ask("GET", "api/channels/" + id)).state === "crawling") await new Promise((go) => setTimeout(go, 25));
    return { id, took: performance.now() - start, blocked };
  })()`);
  longestBlock = Math.max(longestBlock, blocked);
  assert.deepEqual(listing(await page.evaluate(`ask("GET", "api/channels/${id}/manifest")`)), expected);
  return took;
}

const bare = (page: Page) =>
  page.evaluate<number>(`(async () => {
    const start = performance.now();
    const [cache, paths] = [await caches.open("copy"), ${JSON.stringify(paths)}];
    const lane = async () => { while (paths.length) await cache.add(new Request(paths.pop(), { cache: "no-store" })); };
    await Promise.all(Array.from({ length: 12 }, lane));
    return performance.now() - start;
  })()`);

try {
  const rows = [];
  for (latencyMs of [0, 20]) {
    const results = await paired({ ours: () => inBrowser(ours), bare: () => inBrowser(bare) }, { warmUps: 0 });
    const figures = [
      duration(results.median("ours")),
      duration(results.median("bare")),
      times(results.ratio("bare", "ours")),
    ];
    rows.push([`${latencyMs} ms`, ...figures, longestBlock ? duration(longestBlock) : "none"]);
  }
  printTable(
    `The browser's crawl of ${paths.length.toLocaleString("en")} URLs, with the command line's entries`,
    ["Latency", "Channelbar", "Fetch and cache", "Speed", "Longest task over 50 ms"],
    rows,
  );
} finally {
  host.close().closeAllConnections();
  await rm(scratch, { recursive: true, force: true });
}
