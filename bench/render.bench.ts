// `channelbar crawl --render always` of the Rust book, beside a bare script that only loads its pages.
import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crawlInto, rustDocs } from "../e2e/sites/index.ts";
import { launchBrowser } from "../e2e/support/browser.ts";
import { startSite } from "../e2e/support/site.ts";
import { duration, paired, printTable, timed, times } from "./support/measure.ts";

const afterQuiet = `new Promise((resolve) => {
  const done = () => resolve(document.documentElement.outerHTML.length);
  let timer = setTimeout(done, 100);
  new MutationObserver(() => { clearTimeout(timer); timer = setTimeout(done, 100); })
    .observe(document, { childList: true, subtree: true, characterData: true });
})`;

/** Four reused tabs with one cache. It is given the pages' URLs, and saves nothing. */
async function loadBare(urls: string[]): Promise<void> {
  const browser = await launchBrowser();
  const context = await browser.newContext();
  const queue = urls.values();
  const tab = async () => {
    const page = await context.newPage();
    for (const url of queue) {
      await page.goto(url);
      await page.evaluate(afterQuiet);
    }
  };
  await Promise.all([tab(), tab(), tab(), tab()]).finally(() => browser.close());
}

const site = await startSite({ dir: join(rustDocs, "book") });
const dir = await mkdtemp(join(tmpdir(), "channelbar-bench-"));
const crawl = (...flags: string[]) => crawlInto(dir, site.start, ...flags);
try {
  const { manifest } = await crawl("--render", "never");
  const pages = manifest.entries.filter(({ role }) => role === "page").map(({ url }) => url);
  let update = 0;
  const results = await paired(
    {
      bare: () => timed(() => loadBare(pages)),
      async channelbar() {
        await rm(dir, { recursive: true });
        const ms = await timed(async () => assert.ok((await crawl("--render", "always")).manifest.complete));
        // With no browser to start, the update is complete only if it wants none.
        const browser = process.env.CHROMIUM ?? "";
        process.env.CHROMIUM = "none";
        update = await timed(async () => assert.ok((await crawl()).manifest.complete));
        process.env.CHROMIUM = browser;
        return ms;
      },
    },
    { rounds: 3, warmUps: 0 },
  );
  const [ours, bare] = [duration(results.median("channelbar")), duration(results.median("bare"))];
  printTable(
    "Drawing every page of the Rust book",
    ["Pages", "Channelbar", "Bare script", "Times as long", "Unchanged update"],
    [[pages.length, ours, bare, times(results.ratio("channelbar", "bare")), duration(update)]],
  );
} finally {
  await Promise.all([site.close(), rm(dir, { recursive: true, force: true })]);
}
