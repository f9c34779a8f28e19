/** Python's manual: indexing and searching beside Pagefind, and a ZIM beside zimwriterfs. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { launchBrowser } from "../e2e/support/browser.ts";
import { startSite } from "../e2e/support/site.ts";
import { expectJson, type Host, startWorker, until } from "../e2e/support/worker.ts";
import { duration, median, megabytes, paired, printTable, timed, times } from "./support/measure.ts";

const root = resolve(import.meta.dirname, "..");
const program = join(root, "dist/channelbar");
const scratch = mkdtempSync(join(tmpdir(), "channelbar-bench-"));
const [manual, copy, peerIndex] = ["manual", "copy", "manual/pagefind"].map((name) => join(scratch, name));
const index = join(copy, ".channelbar/cache/search");
const run = (command: string, ...args: string[]) =>
  execFileSync(command, args, { encoding: "utf8", stdio: ["ignore", "pipe", "pipe"], maxBuffer: 1 << 28 });
const remove = (path: string) => rmSync(path, { recursive: true, force: true });
const sizeOf = (folder: string, suffix = "") =>
  (readdirSync(folder, { recursive: true }) as string[])
    .map((name) => (name.endsWith(suffix) ? statSync(join(folder, name)) : undefined))
    .reduce((sum, file) => sum + (file?.isFile() ? file.size : 0), 0);

const queries = readFileSync(join(root, "cdfcore/search/testdata/python-queries.txt"), "utf8")
  .split("\n")
  .filter((line) => line.includes("\t"))
  .map((line) => line.split("\t"))
  .map(([query = "", pages = ""]) => ({ query, pages: pages.split(" ") }));

async function rightAnswers(search: (query: string) => string[] | Promise<string[]>): Promise<string> {
  let right = 0;
  for (const { query, pages } of queries) {
    const first = (await search(query)).slice(0, 3).map((url) => url.replace(/\/$/, "/index.html"));
    if (first.some((url) => pages.some((page) => url.endsWith(`/${page}`)))) right++;
  }
  return `${right} of ${queries.length}`;
}

// Every link is followed, and one of Debian's leads to a file that may not be installed.
run("sh", "-c", 'cp -rL /usr/share/doc/python3.11/html "$0" || test -d "$0"', manual);
const site = await startSite({ dir: manual });
const searchFolder = (query: string) => run(program, "search", copy, query, "--json");

async function indexing(): Promise<void> {
  const results = await paired({
    pagefind() {
      remove(peerIndex);
      const folder = join(root, "node_modules/@pagefind", `${process.platform}-${process.arch}`, "bin");
      const binary = join(folder, readdirSync(folder).find((name) => !name.includes(".")) ?? "");
      return timed(() => run(binary, "--site", manual, "--root-selector", "[role=main]", "--force-language", "en"));
    },
    whole() {
      remove(index);
      return timed(() => searchFolder("json"));
    },
    async onePage() {
      await site.change(1);
      assert.match(run("sh", "-c", '"$0" update "$1" --force 2>&1', program, copy), /\b[12] (changed|minor)/);
      return (await timed(() => searchFolder("json"))) - (await timed(() => searchFolder("json")));
    },
  });
  remove(index);
  const ours = await rightAnswers((query) => JSON.parse(searchFolder(query)).map(({ url }: { url: string }) => url));
  const browser = await launchBrowser();
  const page = await browser.newPage();
  const served = await startSite({ dir: manual });
  await page.goto(`${served.origin}/license.html`);
  const theirs = await rightAnswers((query) =>
    page.evaluate(`import("/pagefind/pagefind.js").then(async (pagefind) => {
      const { results } = await pagefind.search(${JSON.stringify(query)});
      return Promise.all(results.slice(0, 3).map(async (result) => (await result.data()).url));
    })`),
  );
  await browser.close();
  await served.close();
  const pages = sizeOf(manual, ".html");
  const size = (folder: string) => `${megabytes(sizeOf(folder))}, ${((100 * sizeOf(folder)) / pages).toFixed(1)}%`;
  printTable(
    `Indexing Python's manual, ${megabytes(pages)} of pages`,
    ["", "Time", "Index", "Right page in the first three"],
    [
      ["Pagefind", duration(results.median("pagefind")), size(peerIndex), theirs],
      [
        "Channelbar",
        `${duration(results.median("whole"))}, ${times(results.ratio("pagefind", "whole"))}`,
        size(index),
        ours,
      ],
      [
        "After one page has changed",
        `${duration(results.median("onePage"))}, ${(100 * results.ratio("onePage", "whole")).toFixed(1)}%`,
        "",
        "",
      ],
    ],
  );
  remove(peerIndex);
}

async function timesOf(search: (query: string) => unknown): Promise<string[]> {
  const taken: number[] = [];
  for (const { query } of queries) taken.push(await timed(() => search(query)));
  return [duration(median(taken)), duration(Math.max(...taken))];
}

async function onInstance(host: Host): Promise<string[]> {
  const worker = await startWorker({ host, program, settings: host === "workerd" ? { PLAN: "paid" } : {} });
  try {
    const { id } = await worker.subscribe(`${site.origin}/`, { as: "site" });
    const search = async (q: string) =>
      expectJson<{ indexing?: string[] }>(await worker.owner(`/api/search?${new URLSearchParams({ q, channel: id })}`));
    // workerd may close a kept connection during a long slice.
    const indexed = await timed(() =>
      until("the index", async () => !(await search("json").catch(() => ({ indexing: [id] }))).indexing),
    );
    const row = [host, ...(await timesOf(search)), duration(indexed)];
    for (const format of ["epub", "zim"]) {
      const download = async () => {
        const answer = await worker.owner(`/api/channels/${id}/export/${format}`);
        assert.equal(answer.status, 200);
        await answer.arrayBuffer();
      };
      row.push(duration(await timed(download)));
    }
    return [...row, megabytes((await expectJson<{ peakBytes: number }>(await worker.owner("/api/memory"))).peakBytes)];
  } finally {
    await worker.close();
  }
}

async function archives(): Promise<void> {
  const [ours, theirs, reached] = ["ours.zim", "theirs.zim", "reached"].map((name) => join(scratch, name));
  // The peer gets the files that the crawl reached, and no others.
  for (const { url, redirect } of JSON.parse(readFileSync(join(copy, "manifest.json"), "utf8")).entries) {
    const path = new URL(url).pathname.replace(/\/$/, "/index.html");
    if (!redirect) cpSync(join(manual, path), join(reached, path));
  }
  cpSync(join(root, "cdfcore/export/zim/icon.png"), join(reached, "icon.png"));
  const about = [
    "-w",
    "index.html",
    "-I",
    "icon.png",
    "-l",
    "eng",
    "-t",
    "t",
    "-d",
    "d",
    "-c",
    "c",
    "-p",
    "p",
    "-n",
    "n",
  ];
  const results = await paired(
    {
      zimwriterfs() {
        remove(theirs);
        return timed(() => run("zimwriterfs", ...about, "--withoutFTIndex", reached, theirs));
      },
      zim: () => timed(() => run(program, "export", copy, "--to", "zim", "--out", ours)),
      epub: () => timed(() => run(program, "export", copy, "--to", "epub", "--out", join(scratch, "ours.epub"))),
    },
    { rounds: 3, warmUps: 0 },
  );
  run("zimcheck", "--all", ours);
  const [size, peerSize, bookSize] = [ours, theirs, join(scratch, "ours.epub")].map((path) => statSync(path).size);
  printTable(
    "Exporting it",
    ["", "Time", "Size"],
    [
      ["zimwriterfs, without its index", duration(results.median("zimwriterfs")), megabytes(peerSize)],
      [
        "ZIM",
        `${duration(results.median("zim"))}, ${times(results.ratio("zimwriterfs", "zim"))}`,
        `${megabytes(size)}, ${times(size / peerSize)}`,
      ],
      ["EPUB", duration(results.median("epub")), megabytes(bookSize)],
    ],
  );
}

try {
  run(program, "crawl", `${site.origin}/`, "--out", copy);
  await indexing();
  await archives();
  printTable(
    "The 30 queries, and the same exports, through each interface",
    ["", "Median query", "Slowest", "Searchable after the crawl", "EPUB", "ZIM", "Peak memory"],
    [
      ["A command, with its start", ...(await timesOf(searchFolder)), "", "", "", ""],
      await onInstance("serve"),
      await onInstance("workerd"),
    ],
  );
} finally {
  await site.close();
  remove(scratch);
}
