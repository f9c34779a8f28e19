// History, search, exports and publishing, on the command line and over HTTP, at one size and at ten times it.
import assert from "node:assert/strict";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { channelOf, startOrigin } from "../e2e/support/origin.ts";
import { channelbar } from "../e2e/support/readers.ts";
import { startWorker } from "../e2e/support/worker.ts";
import { duration, paired, printTable, timed, times } from "./support/measure.ts";
import { indexed } from "./worker/contestants.ts";

const sizes = [300, 3000];
const updates = 4;
const folder = await mkdtemp(join(tmpdir(), "channelbar-bench-"));
const worker = await startWorker({ settings: { PLAN: "paid" } });
const origin = await startOrigin({});

const page = (i: number, edition: number, paragraphs: number) =>
  `<title>Page ${i}</title>${Array.from({ length: paragraphs }, (_, p) => `<p>Notice ${p} of page ${i} stands as of day ${p % 10 ? 0 : edition}.`).join("")}`;

/** Copies a site whose first hundredth changes at each update. Its first page is as long as the site is large. */
async function copied(pages: number) {
  const paths = Array.from({ length: pages }, (_, i) => `/${pages}/${i}.html`);
  const write = (count: number, edition: number) => {
    for (const [i, path] of paths.slice(0, count).entries()) origin.files[path] = page(i, edition, i ? 60 : pages);
  };
  const [url, dir] = [`${origin.url}/${pages}.cdf`, join(folder, String(pages))];
  origin.files[`/${pages}.cdf`] = channelOf(paths);
  write(pages, 0);
  const { id, snapshot } = await worker.subscribe(url);
  await channelbar("crawl", url, "--out", dir);
  for (let edition = 1; edition <= updates; edition++) {
    write(pages / 100, edition);
    await Promise.all([worker.refresh(id), channelbar("update", dir)]);
  }
  const oldest = JSON.parse(String(await channelbar("history", dir, "--json"))).at(-1).snapshot;
  const longPage = origin.url + paths[0];
  const get = async (path: string) => (await worker.owner(path)).text();
  const api = `/api/channels/${id}`;
  await indexed(worker);
  const built = `${dir}-site`;
  await mkdir(built);
  for (const [i] of paths.entries()) await writeFile(join(built, `${i}.html`), page(i, 0, 60));
  const search = () => channelbar("search", dir, "notice 7", "--json");
  const exported = (to: string) => channelbar("export", dir, "--to", to);
  let count = 0;
  // Each job comes with a mark, and how many times its answer must hold it.
  const jobs: Record<string, [string, number, () => Promise<string | Buffer>]> = {
    "`history`": ["\n", updates + 1, () => channelbar("history", dir)],
    "`history URL`": ["changed", updates, () => channelbar("history", dir, longPage)],
    "`diff`": ["changed", pages / 100, () => channelbar("diff", dir, "--since", oldest)],
    "`diff URL`": ["{+", pages / 10, () => channelbar("diff", dir, longPage)],
    "`restore`": ["Restored", 1, () => channelbar("restore", dir, oldest, "--out", `${dir}-${count++}`)],
    "`search`, which indexes": [
      '"url"',
      10,
      () => rm(join(dir, ".channelbar/cache"), { recursive: true, force: true }).then(search),
    ],
    "`search`": ['"url"', 10, search],
    "`export --to epub`": ["application/epub+zip", 1, () => exported("epub")],
    "`export --to zim`": ["ZIM\x04", 1, () => exported("zim")],
    "`export --to warc`": ["WARC-Type: response", pages, () => exported("warc")],
    "`publish`": ["<link", 1, () => channelbar("publish", built, "--url", `${origin.url}/site/`)],
    "`GET search`": ['"url"', 10, () => get(`/api/search?q=notice+7&channel=${id}`)],
    "`GET export/epub`": ["application/epub+zip", 1, () => get(`${api}/export/epub`)],
    "`GET export/zim`": ["ZIM\x04", 1, () => get(`${api}/export/zim`)],
    "`GET snapshots?url=`": ['"snapshot"', updates + 1, () => get(`${api}/snapshots?url=${longPage}`)],
    "`GET diff`": ['"changed"', pages / 100, () => get(`${api}/diff?from=${snapshot}`)],
    "`GET diff?url=`": ['"added"', pages / 10, () => get(`${api}/diff?url=${longPage}`)],
    "`GET` an earlier page": [
      "<title>",
      1,
      () => get(`/copy/${id}@${snapshot}/${origin.url.replace("://", "/")}${paths[++count]}`),
    ],
  };
  return jobs;
}

const [small, large] = [await copied(sizes[0] ?? 0), await copied(sizes[1] ?? 0)];
const rows: string[][] = [];
for (const name of Object.keys(small)) {
  const measure = (jobs: typeof small) => async () => {
    const [mark, want, work] = jobs[name] ?? assert.fail(name);
    let answer = "";
    const ms = await timed(async () => {
      answer = String(await work());
    });
    assert.equal(answer.split(mark).length - 1, want, `${name}: ${answer.slice(0, 300)}`);
    return ms;
  };
  const results = await paired({ small: measure(small), large: measure(large) }, { rounds: 3 });
  rows.push([
    name,
    duration(results.median("small")),
    duration(results.median("large")),
    times(results.ratio("large", "small")),
  ]);
}
printTable(
  `A copy with ${updates + 1} snapshots; GET is on workerd`,
  ["Work", ...sizes.map((n) => `${n} pages`), "Growth"],
  rows,
);

await Promise.all([worker.close(), origin.close()]);
await rm(folder, { recursive: true });
