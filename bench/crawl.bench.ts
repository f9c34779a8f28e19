// `channelbar crawl` beside colly and wget2, each saving the same generated site six requests at a time.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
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
  ...(process.env.CHANNELBAR_CORPUS ? [{ shape: "corpus" } as const] : []),
  { shape: "archive" },
  { shape: "mixed", urls: 16_000 },
  { shape: "images", urls: 16_000 },
  { shape: "mixed", latencyMs: 20 },
];

function run(program: string, args: string[], cwd = root): void {
  const { status, stderr } = spawnSync(program, args, { cwd, encoding: "utf8" });
  // wget2 ends with 8 after any 404, such as that of robots.txt.
  assert.ok(status === 0 || (program === "wget2" && status === 8), `${program} ended with ${status}: ${stderr}`);
}

/** Gives the time, and the share of the site's files that the server saw asked for. */
async function crawl(site: Site, work: (out: string) => void): Promise<[ms: number, share: number]> {
  const out = mkdtempSync(join(tmpdir(), "channelbar-bench-"));
  try {
    await site.reset();
    const ms = await timed(() => work(out));
    const { distinct, maxInFlight } = await site.stats();
    assert.ok(maxInFlight <= 6, `${maxInFlight} requests were in flight`);
    // The peers start from a page and never meet the CDF.
    return [ms, Math.min(1, distinct / (site.urls - 1))];
  } finally {
    rmSync(out, { recursive: true });
  }
}

const ours = (site: Site, out: string) => run(channelbar, ["crawl", site.channel, "--out", out]);

async function update(site: Site): Promise<number> {
  const out = mkdtempSync(join(tmpdir(), "channelbar-bench-"));
  try {
    ours(site, out);
    await site.reset();
    const ms = await timed(() => ours(site, out));
    const { bodies, notModified } = await site.stats();
    assert.ok(bodies <= 1 && notModified >= site.urls - 1, `${bodies} bodies, ${notModified} answers of 304`);
    return ms;
  } finally {
    rmSync(out, { recursive: true });
  }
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

run("go", ["build", "-o", colly, "./collycrawl"], join(root, "bench"));
const rows: string[][] = [];
for (const options of cases) rows.push(await measure(options));
printTable(
  "`channelbar crawl` into a folder",
  ["Site", "Size", "Channelbar", "colly", "Ratio", "wget2 -k", "Ratio", "Update, nothing changed"],
  rows,
);
