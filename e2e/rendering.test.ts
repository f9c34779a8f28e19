// Sites that their scripts draw look as they do live: in a folder, under serve and in the offline reader.
import assert from "node:assert/strict";
import { cp, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, type TestContext, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { BrowserContextOptions } from "playwright-core";
import { chapters } from "./sites/content.ts";
import { builtSite, crawlInto, lacks, rustDocs } from "./sites/index.ts";
import { launchBrowser, newVisit } from "./support/browser.ts";
import { choose, read, row, settled, storedOnDevice, subscribePage } from "./support/publisher.ts";
import { commandLine } from "./support/readers.ts";
import { startSite } from "./support/site.ts";
import { type Manifest, startWorker, until } from "./support/worker.ts";

const browser = await launchBrowser();
after(() => browser.close());

const wide: BrowserContextOptions = { viewport: { width: 1280, height: 800 } };
const narrowAndDark: BrowserContextOptions = { viewport: { width: 400, height: 800 }, colorScheme: "dark" };

async function screenshot(url: string, options: BrowserContextOptions): Promise<string> {
  const { context, page } = await newVisit(browser, { ...options, reducedMotion: "reduce" });
  await page.goto(url, { waitUntil: "networkidle" });
  await until(`${url} to be drawn`, () => page.evaluate(`document.querySelector(".hljs, article p") !== null`));
  // Playwright's own screenshot waits on scripts, which a copy may not run.
  const { data } = await (await context.newCDPSession(page)).send("Page.captureScreenshot");
  await context.close();
  return data;
}

/** The share of pixels that differ. SCREENSHOTS names a folder in which to keep the pairs. */
async function difference(name: string, live: string, copy: string, options = wide): Promise<number> {
  const shots = [await screenshot(live, options), await screenshot(copy, options)];
  for (const [n, shot] of process.env.SCREENSHOTS ? shots.entries() : []) {
    await writeFile(`${process.env.SCREENSHOTS}/${name}-${n ? "copy" : "live"}.png`, shot, "base64");
  }
  const page = await browser.newPage();
  const share = await page.evaluate(`Promise.all(${JSON.stringify(shots)}.map(async (shot) => {
    const image = await createImageBitmap(await (await fetch("data:image/png;base64," + shot)).blob());
    const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return new Uint32Array(canvas.getImageData(0, 0, image.width, image.height).data.buffer);
  })).then(([a, b]) => a.filter((pixel, at) => pixel !== b[at]).length / a.length)`);
  await page.close();
  return Number(share);
}

async function assertAlike(t: TestContext, ...pair: Parameters<typeof difference>): Promise<void> {
  const share = await difference(...pair);
  t.diagnostic(`${pair[0]}: ${(share * 100).toFixed(2)}% of the pixels differ`);
  assert.ok(share < 0.002, `${pair[0]}: ${share} of the pixels differ`);
}

async function temporary(t: TestContext): Promise<string> {
  const dir = await mkdtemp(join(tmpdir(), "channelbar-"));
  t.after(() => rm(dir, { recursive: true }));
  return dir;
}

const pagesOf = ({ entries }: Manifest) => entries.filter(({ role }) => role === "page");
const copyOf = ({ entries }: Manifest, ending: string) =>
  entries.find(({ url }) => url.endsWith(ending))?.copy ?? assert.fail(`${ending} is not in the copy`);

for (const { name, pages, path, ending } of [
  { name: "docsify", pages: 12, path: "/#/guide/fog", ending: "/guide/fog" },
  { name: "react", pages: 6, path: "/notices/fog", ending: "/notices/fog" },
] as const) {
  async function serve(t: TestContext): Promise<string> {
    const site = await startSite({ dir: await builtSite(name), fallback: true });
    t.after(() => site.close());
    return site.origin;
  }

  test(`${name} in a folder`, async (t) => {
    const [origin, dir] = [await serve(t), await temporary(t)];
    const { manifest } = await crawlInto(dir, origin);
    assert.deepEqual([pagesOf(manifest).length, manifest.complete], [pages, true]);
    const copy = pathToFileURL(join(dir, copyOf(manifest, ending))).href;
    await assertAlike(t, name, origin + path, copy);
    if (name === "react") await assertAlike(t, "react-narrow", origin + path, copy, narrowAndDark);
  });

  test(`${name} under serve, and offline in the reader`, async (t) => {
    const origin = await serve(t);
    const settings = { CHANNELBAR_NO_SANDBOX: "1", CHROMIUM: process.env.CHROMIUM ?? "", PATH: process.env.PATH ?? "" };
    const instance = await startWorker({ host: "serve", program: commandLine, settings });
    const { context, page } = await newVisit(browser);
    t.after(() => Promise.all([context.close(), instance.close()]));
    const manifest = await instance.subscribe(`${origin}/`, { public: true });
    assert.deepEqual([pagesOf(manifest).length, manifest.complete], [pages, true]);
    await assertAlike(t, `${name}-served`, origin + path, instance.url + copyOf(manifest, ending));

    await page.goto(subscribePage(instance.url, `${origin}/`));
    await choose(page, "Keep it offline");
    await storedOnDevice(page);
    await settled(page);
    await instance.stop();
    await page.reload();
    // The app's pages lie in a folder of the bar.
    if (name === "react") await row(page, "Notices").press("ArrowRight");
    const frame = await read(page, "Fog");
    await frame.getByRole("link", { name: "Knots" }).click();
    await frame.getByText(chapters(5)[4]?.sentence ?? "").waitFor();
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-reader.png` });
  });
}

test("a chapter of the Rust book, with --render always", { skip: lacks(rustDocs, "rust-doc") }, async (t) => {
  const [book, dir] = [await temporary(t), await temporary(t)];
  const chapter = "ch03-01-variables-and-mutability.html";
  for (const name of await readdir(join(rustDocs, "book"))) {
    if (name !== chapter && /\.html$|edition/.test(name)) continue;
    await cp(join(rustDocs, "book", name), join(book, name), { recursive: true, dereference: true }).catch(() => {});
  }
  const site = await startSite({ dir: book });
  t.after(() => site.close());
  const { manifest } = await crawlInto(dir, `${site.origin}/${chapter}`, "--render", "always");
  await assertAlike(t, "rust", `${site.origin}/${chapter}`, pathToFileURL(join(dir, copyOf(manifest, chapter))).href);
});
