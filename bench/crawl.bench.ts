// `channelbar crawl` beside wget2 and colly, on real and generated sites, and alone at its largest.
// Arguments choose the parts: real, large, generated.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { guard, pythonManual, rustDocs } from "../e2e/sites/index.ts";
import { type Site, type SiteOptions, startSite } from "../e2e/support/site.ts";
import { duration, megabytes, paired, printTable, timed, times } from "./support/measure.ts";

const root = resolve(import.meta.dirname, "..");
const channelbar = join(root, "dist/channelbar");
const colly = join(root, "dist/tools/collycrawl");
const hasWget = spawnSync("wget2", ["--version"]).status === 0;

const cases: SiteOptions[] = [
  { shape: "mixed" },
  { shape: "images" },
  { shape: "links" },
  { shape: "archive" },
  { shape: "mixed", urls: 16_000 },
];

function run(program: string, args: string[], cwd = root): void {
  const { status, stderr } = spawnSync(program, args, { cwd, encoding: "utf8" });
  // wget2 ends with 8 after any 404, such as that of robots.txt.
  assert.ok(status === 0 || (program === "wget2" && status === 8), `${program} ended with ${status}: ${stderr}`);
}

/** Gives the time, and the share of the site's files that the server saw asked for. */
async function crawl(site: Site, work: (out: string) => void): Promise<[ms: number, share: number]> {
  return inFolder(async (out) => {
    await site.reset();
    const ms = await timed(() => work(out));
    const { distinct, maxInFlight } = await site.stats();
    assert.ok(maxInFlight <= 6, `${maxInFlight} requests were in flight`);
    // The peers start from a page and never meet the CDF.
    return [ms, Math.min(1, distinct / (site.urls - 1))];
  });
}

const ours = (site: Site, out: string) => run(channelbar, ["crawl", site.channel, "--out", out]);

async function update(site: Site): Promise<number> {
  return inFolder(async (out) => {
    ours(site, out);
    await site.reset();
    const ms = await timed(() => ours(site, out));
    const { bodies, notModified } = await site.stats();
    assert.ok(bodies <= 1 && notModified >= site.urls - 1, `${bodies} bodies, ${notModified} answers of 304`);
    return ms;
  });
}

async function measure(options: SiteOptions): Promise<string[]> {
  const site = await startSite(options);
  const shortfalls = new Map<string, number>();
  const contestant = (name: string, work: (out: string) => void) => async () => {
    const [ms, share] = await crawl(site, work);
    // A peer that overlooks a few URLs is still timed, and the table says so.
    assert.ok(share >= (name === "channelbar" ? 1 : 0.9), `${name} fetched only ${share} of the site`);
    if (share < 1) shortfalls.set(name, share);
    return ms;
  };
  const wgetFlags = ["--no-config", "--no-proxy", "-q", "-r", "-l", "0", "-p", "--convert-links", "--max-threads=6"];
  try {
    const slow = options.urls || options.latencyMs;
    const results = await paired(
      {
        channelbar: contestant("channelbar", (out) => ours(site, out)),
        colly: contestant("colly", (out) => run(colly, [site.start, out])),
        wget2: hasWget ? contestant("wget2", (out) => run("wget2", [...wgetFlags, site.start], out)) : () => Number.NaN,
        update: () => update(site),
      },
      { rounds: slow ? 3 : 7, warmUps: 0 },
    );
    const peer = (name: "colly" | "wget2") => {
      const share = shortfalls.get(name);
      const note = share ? `, fetching ${Math.floor(share * 100)}%` : "";
      return [duration(results.median(name)) + note, times(results.ratio(name, "channelbar"))];
    };
    return [
      `${options.shape}${options.shape === "archive" ? " (held out)" : ""}${options.latencyMs ? ", 20 ms" : ""}`,
      `${site.urls.toLocaleString("en")} URLs, ${megabytes(site.bytes)}`,
      duration(results.median("channelbar")),
      ...peer("colly"),
      ...(hasWget ? peer("wget2") : ["not installed", ""]),
      duration(results.median("update")),
    ];
  } finally {
    await site.close();
  }
}

async function inFolder<T>(work: (out: string) => Promise<T>): Promise<T> {
  const out = mkdtempSync(join(tmpdir(), "channelbar-bench-"));
  return work(out).finally(() => rmSync(out, { recursive: true }));
}

/** A first copy or an unchanged update of a real site, which both start from its first page. */
async function measureReal(title: string, options: SiteOptions, again = false): Promise<string[]> {
  const site = await startSite(options);
  // -K keeps the files as they came, without which -k makes every later -N download them again.
  const mirror = ["--no-config", "--no-proxy", "-q", "-mkEp", "--max-threads=6", ...(again ? ["-K"] : []), site.start];
  const requests = { channelbar: 0, wget2: 0 };
  const kept = mkdtempSync(join(tmpdir(), "channelbar-bench-"));
  const contestant = (name: keyof typeof requests, work: (out: string) => void) => {
    const time = async (out: string) => {
      await site.reset();
      const ms = await timed(() => work(out));
      requests[name] = (await site.stats()).requests;
      return ms;
    };
    if (!again) return () => inFolder(time);
    const out = mkdtempSync(join(kept, name));
    work(out);
    return () => time(out);
  };
  try {
    const results = await paired(
      {
        channelbar: contestant("channelbar", (out) => run(channelbar, ["crawl", site.start, "--out", out, ...guard])),
        wget2: contestant("wget2", (out) => run("wget2", mirror, out)),
      },
      { rounds: options.latencyMs ? 3 : 9, warmUps: options.latencyMs ? 0 : 1 },
    );
    const cell = (name: keyof typeof requests) => `${duration(results.median(name))}, ${requests[name]} requests`;
    return [title, cell("channelbar"), cell("wget2"), times(results.ratio("wget2", "channelbar"))];
  } finally {
    rmSync(kept, { recursive: true });
    await site.close();
  }
}

/** Time and peak memory, as GNU time gives them, for a first copy and an update in which 1% has changed. */
async function measureLarge(urls: number): Promise<string[]> {
  const site = await startSite({ shape: "small", urls });
  return inFolder(async (out) => {
    const cells = [site.urls.toLocaleString("en")];
    for (const changes of [0, urls / 100]) {
      if (changes) await site.change(changes);
      const args = ["-f", "%M", "-o", join(out, "peak"), channelbar, "crawl", site.start, "--as", "site", "--out", out];
      await site.reset();
      cells.push(duration(await timed(() => run("/usr/bin/time", args))));
      cells.push(megabytes(Number(readFileSync(join(out, "peak"), "utf8")) * 1024));
      const { bodies } = await site.stats();
      assert.ok(changes ? bodies <= changes + 1 : bodies >= site.urls - 1, `${bodies} files were downloaded`);
    }
    return cells;
  }).finally(() => site.close());
}

const chosen = (part: string) => process.argv.length < 3 || process.argv.includes(part);

if (chosen("real") && hasWget && existsSync(pythonManual) && existsSync(rustDocs)) {
  const line = { dir: pythonManual, megabits: 20, latencyMs: 50, compress: true };
  printTable(
    "`channelbar crawl` of real sites",
    ["Work", "Channelbar", "wget2 -mkEp", "Ratio"],
    [
      await measureReal("Python's manual", { dir: pythonManual }),
      await measureReal("Rust by Example (held out)", { dir: join(rustDocs, "rust-by-example") }),
      await measureReal("Python's manual over 20 Mbit/s and 50 ms, compressed", line),
      await measureReal(
        "Its unchanged update, with a dated sitemap and far-future assets",
        { ...line, dated: true },
        true,
      ),
    ],
  );
} else if (chosen("real")) {
  console.log("The real sites need Debian's wget2, python3.11-doc and rust-doc.");
}

if (chosen("large") && existsSync("/usr/bin/time")) {
  const sizes = (process.env.BENCH_URLS ?? "20000 200000").split(" ").map(Number);
  const large: string[][] = [];
  for (const urls of sizes) large.push(await measureLarge(urls));
  printTable("Large sites of small files", ["URLs", "First copy", "Peak memory", "Update", "Peak memory"], large);
} else if (chosen("large")) {
  console.log("The large sites need Debian's time.");
}

if (chosen("generated")) {
  run("go", ["build", "-o", colly, "./collycrawl"], join(root, "bench"));
  const rows: string[][] = [];
  for (const options of cases) rows.push(await measure(options));
  printTable(
    "Generated sites, six requests at a time",
    ["Site", "Size", "Channelbar", "colly", "Ratio", "wget2 -k", "Ratio", "Update, nothing changed"],
    rows,
  );
}
