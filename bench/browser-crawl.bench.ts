/** The crawl in Chromium, beside a bare script that is given the list of files, and fetches and caches each. */

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { confinement, siteDirectory } from "../e2e/support/browser.ts";
import { crawlerPage } from "../e2e/support/crawler.ts";
import { startSite } from "../e2e/support/site.ts";
import type { Manifest } from "../e2e/support/worker.ts";
import { duration, paired, printTable, times } from "./support/measure.ts";

const scratch = await mkdtemp(join(tmpdir(), "channelbar-bench-"));

// A static host with the site and the crawler on one origin, answering from memory.
const files = new Map<string, { type: string; body: Buffer }>();
const crawlerScript = await readFile(join(siteDirectory, "crawler.js"), "utf8");
for (const name of ["wasm_exec.js", "crawler.wasm"]) {
  files.set(`/bar/${name}`, { type: "text/javascript", body: await readFile(join(siteDirectory, name)) });
}
let latencyMs = 0;
const host = createServer((request, response) => {
  if (request.method === "POST") return void json(request).then((result) => host.emit("result", result));
  const file = files.get(request.url ?? "");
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

/**
 * Gives what a script comes to, in a new profile on disk. No driver is attached, since one that watches the network
 * takes CPU time for every request.
 */
async function inBrowser<Result>(script: string, prelude = ""): Promise<Result> {
  files.set("/bar/crawler.js", { type: "text/javascript", body: Buffer.from(prelude + crawlerScript) });
  const page = `${crawlerPage}<script type="module">
    await ask("GET", "api/channels/none");
    await new Promise((settled) => setTimeout(settled, 2000));
    fetch("result", { method: "POST", body: JSON.stringify(await (async () => { ${script} })()) });
  </script>`;
  files.set("/bar/page.html", { type: "text/html", body: Buffer.from(page) });
  const { executablePath = "chromium", args } = confinement([
    ...[
      "--headless",
      "--disable-gpu",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
    ],
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    `--user-data-dir=${await mkdtemp(join(scratch, "profile-"))}`,
  ]);
  const browser = spawn(executablePath, [...args, `${origin}/bar/page.html`], { stdio: "ignore" });
  try {
    return (await once(host, "result", { signal: AbortSignal.timeout(120_000) }))[0];
  } finally {
    browser.kill();
    await once(browser, "exit");
  }
}

let longestBlock = 0;

/** Stands ahead of the crawler's script. It loads the whole site first, and then answers each fetch from memory. */
const noNetwork = `{
  const [network, held] = [fetch, new Map()];
  const loading = (async () => {
    for (const path of ${JSON.stringify(paths)}) {
      const answer = await network(path);
      held.set(answer.url, [await answer.arrayBuffer(), { headers: [...answer.headers] }]);
    }
  })();
  self.fetch = (url, init) => held.has(url) ? Promise.resolve(new Response(...held.get(url))) : loading.then(() => network(url, init));
}`;

async function ours(prelude = ""): Promise<number> {
  const { manifest, took, blocked } = await inBrowser<{ manifest: Manifest; took: number; blocked: number }>(
    `
    let blocked = 0;
    new PerformanceObserver((list) => list.getEntries().forEach((task) => (blocked = Math.max(blocked, task.duration))))
      .observe({ type: "longtask" });
    const start = performance.now();
    const { id } = await ask("POST", "api/channels", { url: "${channel}" });
    while ((await ask("GET", "api/channels/" + id)).state === "crawling") await new Promise((go) => setTimeout(go, 25));
    return { took: performance.now() - start, blocked, manifest: await ask("GET", "api/channels/" + id + "/manifest") };`,
    prelude,
  );
  longestBlock = Math.max(longestBlock, blocked);
  assert.deepEqual(listing(manifest), expected);
  return took;
}

const bare = () =>
  inBrowser<number>(`
    const start = performance.now();
    const [cache, paths] = [await caches.open("copy"), ${JSON.stringify(paths)}];
    const lane = async () => { while (paths.length) await cache.add(new Request(paths.pop(), { cache: "no-store" })); };
    await Promise.all(Array.from({ length: 12 }, lane));
    return performance.now() - start;`);

/** What any crawl must do before it reads or stores anything. */
const fetchAndHash = () =>
  inBrowser<number>(`
    const work = async ({ data: urls }) => {
      const start = performance.now();
      const lane = async () => {
        while (urls.length) await crypto.subtle.digest("SHA-256", await (await fetch(urls.pop(), { cache: "no-store" })).arrayBuffer());
      };
      await Promise.all(Array.from({ length: 12 }, lane));
      postMessage(performance.now() - start);
    };
    const worker = new Worker(URL.createObjectURL(new Blob(["onmessage = " + work])));
    worker.postMessage(${JSON.stringify(paths.map((path) => origin + path))});
    return new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));`);

try {
  const parts = await paired({ bare, fetchAndHash, work: () => ours(noNetwork) }, { rounds: 3, warmUps: 0 });
  printTable(
    "The two halves of the browser's crawl, as shares of the bare script's time",
    ["Fetching and hashing", "The crawl, with every answer in memory"],
    [[times(parts.ratio("fetchAndHash", "bare")), times(parts.ratio("work", "bare"))]],
  );
  const rows = [];
  for (latencyMs of [0, 20]) {
    const results = await paired({ ours: () => ours(), bare }, { warmUps: 0 });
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
  await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
}
