/** The reader in Chromium: how long it takes to open, to sync a copy beside a bare script that stores the same files, to search, and to show an article. */
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { launchBrowser, newVisit } from "../e2e/support/browser.ts";
import { choose, htmlPage, Publisher, read, settled, storedOnDevice, subscribePage } from "../e2e/support/publisher.ts";
import { startSite } from "../e2e/support/site.ts";
import { type Manifest, startWorker } from "../e2e/support/worker.ts";
import { duration, median, megabytes, paired, printTable, timed, times } from "./support/measure.ts";

const browser = await launchBrowser();
const worker = await startWorker({ settings: { PLAN: "paid" } });
const readerUrl = `${worker.url}/reader.html`;

async function inNewProfile<Result>(work: (page: Page) => Promise<Result>, installed = true): Promise<Result> {
  const { page, context } = await newVisit(browser);
  context.setDefaultTimeout(600_000);
  await page.goto(installed ? readerUrl : `${worker.url}/signin.html`);
  if (installed) await page.evaluate("installReader()");
  return work(page).finally(() => context.close());
}

/** Looks at every frame, where a locator would back off to half a second. */
const idle = (page: Page) => page.waitForFunction(() => !document.querySelector(".button.busy"));

/** The page's own measure of the time from navigation until the element is there. */
async function opening(page: Page, selector: string): Promise<number> {
  await page.goto("about:blank");
  await page.goto(readerUrl, { waitUntil: "commit" });
  const moment = await page.waitForFunction((wanted) => document.querySelector(wanted) && performance.now(), selector);
  return (await moment.jsonValue()) as number;
}

async function measureOpening(channels: number, items: number): Promise<(string | number)[]> {
  const item = (i: number) =>
    `<ITEM HREF="p${i}.html" LASTMOD="2024-01-01T06:00"><TITLE>Notice ${i}</TITLE><ABSTRACT>What notice ${i} is about, in a line.</ABSTRACT></ITEM>`;
  const cdf = `<CHANNEL><TITLE>Notices</TITLE>${Array.from({ length: items }, (_, i) => item(i)).join("\n")}</CHANNEL>`;
  const paths = Array.from({ length: channels }, (_, i) => `/c${i}.cdf`);
  const publisher = await new Publisher(Object.fromEntries(paths.map((path) => [path, cdf]))).start();
  publisher.headers["Access-Control-Allow-Origin"] = "*";
  const results = await inNewProfile((empty) =>
    inNewProfile(async (page) => {
      const outlines = paths.map((path) => `<outline text="Notices" xmlUrl="${publisher.url}${path}"/>`).join("");
      const buffer = Buffer.from(`<opml version="2.0"><body>${outlines}</body></opml>`);
      await page.setInputFiles("#opml", { name: "all.opml", mimeType: "text/xml", buffer });
      await page.getByText(`Added ${channels} channel`).waitFor();
      await settled(page);
      return paired({
        empty: () => opening(empty, ".welcome"),
        async full() {
          const time = await opening(page, ".headlines li");
          assert.equal(await page.getByRole("treeitem").count(), channels);
          await settled(page);
          return time;
        },
      });
    }),
  );
  await publisher.stop();
  return [channels, items, duration(results.median("full")), duration(results.median("empty"))];
}

/** The least that a page could do: fetch each file into a cache, six at a time, with no service worker, index or checks. */
const bareSync = (id: string) => `(async () => {
  const { entries } = await (await fetch("api/channels/${id}/manifest")).json();
  const cache = await caches.open("channelbar-copy ${id}");
  await Promise.all(Array.from({ length: 6 }, async () => {
    for (let entry; (entry = entries.pop()); ) await cache.put(entry.copy, await fetch(entry.copy, { cache: "no-store" }));
  }));
})()`;

async function assertStored(page: Page, { id, entries }: Manifest): Promise<void> {
  const stored = await page.evaluate(
    `caches.open("channelbar-copy ${id}").then((cache) => cache.keys()).then((keys) => keys.length)`,
  );
  assert.ok((stored as number) >= entries.length, `${stored} of ${entries.length} files were stored`);
}

async function measureSync(urls: number, rounds: number): Promise<(string | number)[]> {
  const site = await startSite({ urls });
  let manifest = await worker.subscribe(site.channel, { public: true });
  const update = { changed: 0, unchanged: 0 };
  const pressUpdate = (page: Page) =>
    timed(async () => {
      await page.getByRole("button", { name: "Update" }).dispatchEvent("click");
      await idle(page);
    });
  const results = await paired(
    {
      bare: () =>
        inNewProfile(async (page) => {
          const time = await timed(() => page.evaluate(bareSync(manifest.id)));
          await assertStored(page, manifest);
          return time;
        }, false),
      reader: () =>
        inNewProfile(async (page) => {
          await page.goto(subscribePage(worker.url, site.channel));
          await choose(page, "Keep it offline");
          await idle(page);
          const time = await page.evaluate(() => performance.now());
          await storedOnDevice(page);
          await assertStored(page, manifest);
          update.unchanged = await pressUpdate(page);
          await site.change(10);
          manifest = await worker.refresh(manifest.id);
          update.changed = await pressUpdate(page);
          const label = await page.evaluate<string>(
            `caches.match("/device/index").then(({ headers }) => headers.get("Channelbar-Snapshot"))`,
          );
          assert.equal(label.split(" ")[0], manifest.snapshot);
          return time;
        }),
    },
    { rounds, warmUps: 0 },
  );
  await site.close();
  const first = [
    duration(results.median("reader")),
    duration(results.median("bare")),
    times(results.ratio("bare", "reader")),
  ];
  return [
    manifest.totals.entries,
    megabytes(manifest.totals.bytes),
    ...first,
    duration(update.changed),
    duration(update.unchanged),
  ];
}

/** The page's own measure of the time from typing until other results are drawn. */
const typing = (query: string) => `new Promise((done) => {
  const shown = () => document.querySelector(".results")?.textContent;
  const box = Object.assign(document.querySelector("#search"), { value: ${JSON.stringify(query)} });
  const [before, start] = [shown(), performance.now()];
  new MutationObserver(() => shown() && shown() !== before && done(performance.now() - start))
    .observe(document.body, { subtree: true, childList: true, characterData: true });
  box.dispatchEvent(new Event("input", { bubbles: true }));
})`;

async function measureSearch(pages: number): Promise<(string | number)[]> {
  // Words come with about the frequencies of a real language: the n-th a 1/n as often as the first.
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const word = (rank: number) => `w${rank.toString(36)}x`;
  const text = (length: number) => Array.from({ length }, () => word(Math.floor(50_000 ** random()))).join(" ");
  const files = Array.from({ length: pages }, (_, i) => [`/p${i}.html`, htmlPage(text(4), `<p>${text(500)}</p>`)]);
  const cdf = `<CHANNEL><TITLE>Words</TITLE>${files.map(([path]) => `<ITEM HREF="${path}"/>`).join("")}</CHANNEL>`;
  const publisher = await new Publisher({ "/c.cdf": cdf, ...Object.fromEntries(files) }).start();
  await worker.subscribe(`${publisher.url}/c.cdf`, { public: true });
  return inNewProfile(async (page) => {
    await page.goto(subscribePage(worker.url, `${publisher.url}/c.cdf`));
    await choose(page, "Keep it offline");
    await storedOnDevice(page);
    await publisher.stop();
    await page.getByRole("button", { name: "Start page" }).click();
    const indexing = await timed(async () => {
      await page.evaluate(typing(word(7)));
      await page.waitForFunction(() => !document.body.textContent?.includes("Still indexing"));
    });
    const queries = [1, 3, 10, 30, 100, 300, 1000, 3000, 10_000].flatMap((rank) => [
      `${word(rank)} `,
      `${word(rank)} ${word(2)} `,
    ]);
    const taken: number[] = [];
    for (const query of queries) taken.push(await page.evaluate<number>(typing(query)));
    return [pages, duration(indexing), duration(median(taken)), duration(Math.max(...taken))];
  });
}

/** From the tap until the article is laid out, for a page of so many paragraphs. */
async function measureArticle(paragraphs: number): Promise<(string | number)[]> {
  const body = Array.from(
    { length: paragraphs },
    (_, i) => `<p>Notice ${i} says that <b>the tide</b> is high, and that the ferry waits for it.`,
  ).join("");
  const cdf = '<CHANNEL><TITLE>Long</TITLE><ITEM HREF="long.html"><TITLE>Notices</TITLE></ITEM></CHANNEL>';
  const publisher = await new Publisher({ "/c.cdf": cdf, "/long.html": htmlPage("Notices", body) }).start();
  await worker.subscribe(`${publisher.url}/c.cdf`, { public: true });
  return inNewProfile(async (page) => {
    await page.goto(subscribePage(worker.url, `${publisher.url}/c.cdf`));
    await choose(page, "Keep it offline");
    await storedOnDevice(page);
    await read(page, "Notices");
    const toggle = async (articles: number) => {
      await page.getByRole("button", { name: "Article view" }).dispatchEvent("click");
      await page.waitForFunction((wanted) => {
        const shown = document.querySelector("iframe")?.contentDocument;
        return (
          shown?.readyState === "complete" &&
          shown.querySelector("p") &&
          shown.querySelectorAll("main").length === wanted
        );
      }, articles);
    };
    const results = await paired({ article: () => timed(() => toggle(1)).finally(() => toggle(0)) });
    await publisher.stop();
    return [megabytes(body.length), duration(results.median("article"))];
  });
}

try {
  printTable("Article view", ["Page", "Time"], [await measureArticle(500), await measureArticle(5000)]);
  printTable(
    "Opening the installed reader, until the start page is drawn",
    ["Channels", "Items in each", "Time", "With no channels"],
    [await measureOpening(5, 20), await measureOpening(50, 200), await measureOpening(1, 10_000)],
  );
  printTable(
    "Syncing an offline copy from the worker",
    [
      "Files",
      "Size",
      "Opening and first sync",
      "Bare fetch and cache script",
      "Speed against it",
      "10 pages changed",
      "Nothing changed",
    ],
    [await measureSync(160, 5), await measureSync(1600, 3)],
  );
  printTable(
    "Searching a copy on the device, from typing until the results are drawn",
    ["Pages of 500 words", "Indexing", "Median query", "Slowest query"],
    [await measureSearch(10_000)],
  );
} finally {
  await Promise.all([browser.close(), worker.close()]);
}
