// Import, each export and the digest, on the command line, over HTTP and in the browser, at two sizes.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { launchBrowser, newVisit, serveFiles } from "../e2e/support/browser.ts";
import { channelbar, lacksFeedparser, python } from "../e2e/support/readers.ts";
import { startSite } from "../e2e/support/site.ts";
import { expectJson, startWorker } from "../e2e/support/worker.ts";
import { channelFile } from "./support/channels.ts";
import { postBody, sources } from "./support/feeds.ts";
import { duration, megabytes, paired, printTable, timed, times } from "./support/measure.ts";

const run = promisify(execFile);
const address = "https://quay.test/source";
/** The small input of each pair comes first, and warms the code up. */
const roundsFor = (large: boolean) => ({ rounds: 3, warmUps: large ? 0 : 1 });
const folder = await mkdtemp(join(tmpdir(), "channelbar-bench-"));
const readfeed = join(folder, "readfeed");
await run("go", ["build", "-o", readfeed, "./readfeed"], { cwd: new URL(".", import.meta.url) });

const [worker, browser, files] = await Promise.all([startWorker(), launchBrowser(), serveFiles()]);
const { page } = await newVisit(browser);
await page.goto(`${files.url}wasm_exec.js`);
await page.addScriptTag({ url: "wasm_exec.js" });
const moduleStart = await timed(() =>
  page.evaluate(`(async () => {
    const go = new Go(), bytes = await (await fetch("convert.wasm")).arrayBuffer();
    go.env = { GODEBUG: "gcstoptheworld=2" };
    go.run((await WebAssembly.instantiate(bytes, go.importObject)).instance);
  })()`),
);

/** Times the work, and then checks that its result has the mark so many times. */
async function counted(mark: string, want: number, work: () => Promise<Buffer>): Promise<number> {
  let result: Buffer = Buffer.alloc(0);
  const ms = await timed(async () => {
    result = await work();
  });
  let found = 0;
  for (let at = result.indexOf(mark); at >= 0; at = result.indexOf(mark, at + 1)) found++;
  assert.equal(found, want, `${mark} in ${result.toString("utf8", 0, 300)}`);
  return ms;
}

async function overHttp(path: string, body?: string): Promise<Buffer> {
  return Buffer.from(await (await worker.owner(path, body ? { method: "POST", body } : {})).arrayBuffer());
}

/** Times one call of convert.wasm inside the page, so that sending it the input does not count. */
async function inBrowser(mark: string, want: number, request: object, bodies: string[]): Promise<number> {
  const [ms, found] = await page.evaluate(
    ([message, texts, wanted]) => {
      const convert = Reflect.get(globalThis, "channelbarConvert");
      const inputs = texts.map((text) => new TextEncoder().encode(text));
      const start = performance.now();
      const reply = JSON.parse(convert(message, ...inputs));
      return [performance.now() - start, (reply.imported?.cdf ?? reply.downloads.at(-1).text).split(wanted).length - 1];
    },
    [JSON.stringify(request), bodies, mark] as const,
  );
  assert.equal(found, want);
  return ms ?? Number.NaN;
}

async function saved(name: string, text: string): Promise<string> {
  await writeFile(join(folder, name), text);
  return join(folder, name);
}

/** The time of a whole process that prints a count of posts. */
async function peer(want: number, program: string, ...args: string[]): Promise<number> {
  const start = performance.now();
  assert.equal(Number((await run(program, args)).stdout), want);
  return performance.now() - start;
}

async function imports(): Promise<void> {
  const rows: string[][] = [];
  const sizes = { RSS: 200, Atom: 200, "JSON Feed": 200, Sitemap: 5000, Page: 500 };
  const countPosts = "import feedparser, sys; print(len(feedparser.parse(sys.argv[1]).entries))";
  for (const kind of Object.keys(sources) as (keyof typeof sources)[]) {
    for (const count of [sizes[kind], sizes[kind] * 10]) {
      const text = sources[kind](count);
      const file = await saved("source", text);
      const isFeed = kind !== "Sitemap" && kind !== "Page";
      const forPython = isFeed && kind !== "JSON Feed" && count === sizes[kind] && !lacksFeedparser;
      const results = await paired(
        {
          cli: () => counted("<ITEM ", count, () => channelbar("import", file, "--url", address)),
          http: () => counted("<ITEM ", count, () => overHttp(`/api/import?url=${address}`, text)),
          browser: () => inBrowser("<ITEM ", count, { operation: "import", files: [{ url: address }] }, [text]),
          gofeed: () => (isFeed ? peer(count, readfeed, file) : 0),
          feedparser: () => (forPython ? peer(count, python, "-c", countPosts, file) : 0),
        },
        roundsFor(count > sizes[kind]),
      );
      rows.push([
        `${kind}, ${count} items, ${megabytes(Buffer.byteLength(text))}`,
        ...(["cli", "http", "browser"] as const).map((name) => duration(results.median(name))),
        isFeed ? times(results.ratio("gofeed", "cli")) : "",
        forPython ? times(results.ratio("feedparser", "cli")) : "",
      ]);
    }
  }
  for (const count of [100, 1000]) {
    const pages = Array.from({ length: count }, (_, i) => `<title>Notice ${i}</title>${postBody(i).repeat(4)}`);
    const site = join(folder, `site-${count}`);
    await mkdir(site);
    for (const [i, text] of pages.entries()) await writeFile(join(site, `p${i}.html`), text);
    const request = { operation: "importFolder", files: pages.map((_, i) => ({ url: `p${i}.html` })) };
    const results = await paired(
      {
        cli: () => counted("<ITEM ", count, () => channelbar("import", site)),
        browser: () => inBrowser("<ITEM ", count, request, pages),
      },
      roundsFor(count > 100),
    );
    rows.push([
      `Folder, ${count} pages`,
      duration(results.median("cli")),
      "",
      duration(results.median("browser")),
      "",
      "",
    ]);
  }
  const peers = ["Faster than gofeed reading it", "Faster than feedparser reading it"];
  printTable("Import", ["Input", "Command line", "HTTP", "Browser", ...peers], rows);
}

const marks = { atom: "<entry>", opml: " created=", cdf: "<ITEM ", netcaster: "<ITEM " };

async function exportsOfAFile(): Promise<void> {
  const rows: string[][] = [];
  for (const [format, mark] of Object.entries(marks)) {
    for (const count of [2000, 20_000]) {
      const text = channelFile(count);
      const file = await saved("channel.cdf", text);
      const results = await paired(
        {
          cli: () => counted(mark, count, () => channelbar("export", file, "--to", format)),
          http: () => counted(mark, count, () => overHttp(`/api/export?to=${format}`, text)),
          browser: () => inBrowser(mark, count, { operation: "export", format, files: [{}] }, [text]),
        },
        roundsFor(count > 2000),
      );
      rows.push([
        `${format}, ${count} items`,
        ...(["cli", "http", "browser"] as const).map((n) => duration(results.median(n))),
      ]);
    }
  }
  printTable("Export of a channel file", ["Format", "Command line", "HTTP", "Browser"], rows);
}

async function exportsOfACopy(): Promise<void> {
  const rows: string[][] = [];
  for (const urls of [300, 3000]) {
    const site = await startSite({ urls });
    const copy = join(folder, `copy-${urls}`);
    const [{ id, totals }] = await Promise.all([
      worker.subscribe(site.channel),
      channelbar("crawl", site.channel, "--out", copy),
    ]);
    const items = (await channelbar("export", site.channel, "--to", "atom")).toString().split("<entry>").length - 1;
    const works = [
      ["atom", "<entry>", items],
      ["cdf", "<ITEM ", items],
      ["warc", "WARC-Payload-Digest", totals.entries],
      ["digest", "channelTitle", items],
    ] as const;
    for (const [name, mark, want] of works) {
      const command = name === "digest" ? ["digest", copy, "--format", "json"] : ["export", copy, "--to", name];
      const path = name === "digest" ? `/api/digest?channel=${id}` : `/api/channels/${id}/export/${name}`;
      const http = () => counted(mark, want, () => overHttp(path));
      const first = await http();
      const cli = () => counted(mark, want, () => channelbar(...command));
      const results = await paired({ cli, http }, roundsFor(urls > 300));
      const size = `${items} items, ${totals.entries} files, ${megabytes(totals.bytes)}`;
      rows.push([`${name}; ${size}`, ...[results.median("cli"), first, results.median("http")].map(duration)]);
    }
    await site.close();
  }
  printTable("Export and digest of a stored copy", ["Work", "Command line", "HTTP, first", "HTTP, again"], rows);
}

try {
  await imports();
  await exportsOfAFile();
  await exportsOfACopy();
  const { peakBytes } = await expectJson<{ peakBytes: number }>(await worker.owner("/api/memory"));
  printTable(
    "Costs of converting",
    ["Fetching and starting convert.wasm", "The worker's peak memory after all of the above"],
    [[duration(moduleStart), megabytes(peakBytes)]],
  );
} finally {
  await Promise.all([worker.close(), browser.close(), files.close(), rm(folder, { recursive: true })]);
}
