// `channelbar crawl` on sites that other people's programs made, beside wget.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtemp, readdir, readFile, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { builtSite, crawlInto, dokuwiki, lacks, pythonManual, startDokuwiki } from "./sites/index.ts";
import { startSite } from "./support/site.ts";

const skip = lacks("/usr/bin/wget", "wget");
const withoutIndex = (url: string) => decodeURIComponent(url).replace(/\/(index\.html)?$/, "");

async function folder(t: TestContext): Promise<string> {
  const dir = await mkdtemp(join(tmpdir(), "channelbar-"));
  t.after(() => rm(dir, { recursive: true }));
  return dir;
}

async function serve(t: TestContext, dir: string) {
  const site = await startSite({ dir });
  t.after(() => site.close());
  return site;
}

/** The URLs of the pages that wget saves. */
async function wgetPages(url: string, dir: string): Promise<string[]> {
  const log = await new Promise<string>((resolve) => {
    const flags = ["--no-config", "--no-proxy", "-mEp", "-np", "-nv", "-P", dir, url];
    execFile("wget", flags, { maxBuffer: 1 << 26 }, (_status, _out, printed) => resolve(printed));
  });
  return [...log.matchAll(/URL: ?(\S+) .*-> ".*\.html"/g)].map(([, page = ""]) => withoutIndex(page));
}

/** Crawls with no option, and checks that it has wget's pages, no others outside the folder, and no dead link. */
async function assertWhole(t: TestContext, url: string, atLeast: number, isContent = (_page: string) => true) {
  const dir = await folder(t);
  const { manifest, printed } = await crawlInto(dir, url);
  const pages = manifest.entries.filter(({ role, type }) => role === "page" && type === "text/html");
  const stored = new Set(manifest.entries.map((entry) => withoutIndex(entry.url)));
  const expected = (await wgetPages(url, await folder(t))).filter(isContent);
  t.diagnostic(`${pages.length} pages; wget has ${new Set(expected).size}\n${printed}`);
  assert.ok(expected.length >= atLeast, `wget found ${expected.length} pages`);
  assert.deepEqual(
    expected.filter((page) => !stored.has(page)),
    [],
  );
  assert.deepEqual(
    pages.filter((page) => !page.url.startsWith(new URL(".", url).href)),
    [],
  );
  assert.equal(manifest.complete, true, printed);

  for (const { copy } of [...pages, { copy: "index.html" }]) {
    const base = pathToFileURL(join(dir, copy));
    const refs = [...(await readFile(base, "utf8")).matchAll(/<\w+ [^<>]*?\b(?:href|src)="([^"]+)"/g)];
    for (const ref of new Set(refs.map((found) => found[1]?.replace(/^(?!.*not-stored)([^#]*)#.*/, "$1") ?? ""))) {
      const target = new URL(ref.replaceAll("&amp;", "&"), base);
      if (target.protocol !== "file:") continue;
      const missed = target.pathname.endsWith("/not-stored.html") && stored.has(withoutIndex(target.hash.slice(1)));
      assert.ok(existsSync(fileURLToPath(target)) && !missed, `${copy} has a dead link to ${ref}`);
    }
  }
  return { dir, manifest };
}

async function sizeOf(dir: string): Promise<number> {
  const files = await Promise.all((await readdir(dir, { recursive: true })).map((name) => stat(join(dir, name))));
  return files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
}

test("Python's manual", { skip: skip || lacks(pythonManual, "python3.11-doc") }, async (t) => {
  const { origin } = await serve(t, pythonManual);
  await assertWhole(t, `${origin}/tutorial/`, 17);
  const { dir, manifest } = await assertWhole(t, `${origin}/`, 500);
  const files = manifest.entries.reduce((sum, { size }) => sum + size, 0);
  const ratio = (await sizeOf(dir)) / files;
  t.diagnostic(`The folder is ${ratio.toFixed(2)} times its files.`);
  assert.ok(ratio <= 1.3);
});

test("a Hexo blog, and one of its posts", { skip }, async (t) => {
  const { origin } = await serve(t, await builtSite("hexo"));
  await assertWhole(t, `${origin}/`, 60);
  await assertWhole(t, `${origin}/2025/01/01/tides/`, 1);
});

test("a VitePress site", { skip }, async (t) => {
  await assertWhole(t, `${(await serve(t, await builtSite("vitepress"))).origin}/`, 7);
});

test("DokuWiki, whose updates are quiet", { skip: skip || lacks(dokuwiki, "dokuwiki") }, async (t) => {
  const wiki = await startDokuwiki();
  t.after(() => wiki.close());
  const url = `${wiki.origin}/doku.php`;
  const dir = await folder(t);
  await crawlInto(dir, url);
  // Its counting pixel has the time in seconds.
  await new Promise((resolve) => setTimeout(resolve, 1100));
  assert.match((await crawlInto(dir, url)).printed, /\(\d+ unchanged\)/);

  // wget comes last, since it opens the edit screens and so locks the pages.
  const { manifest } = await assertWhole(t, url, 4, (page) => /doku.php(\?id=\w+)?$/.test(page));
  assert.deepEqual(
    manifest.entries.filter((entry) => /do=(edit|admin|login)/.test(entry.url)),
    [],
  );
});
