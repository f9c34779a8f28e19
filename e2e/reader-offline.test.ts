// From a button on another site to a copy that is read with no network, on real workerd.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { after, type TestContext, test } from "node:test";
import type { FrameLocator, Page } from "playwright-core";
import { assertAccessible, launchBrowser, newVisit } from "./support/browser.ts";
import { asOwner, openTab } from "./support/guide.ts";
import {
  choose,
  gleaming,
  htmlPage,
  Publisher,
  picture,
  read,
  settled,
  storedOnDevice,
  subscribePage,
  update,
} from "./support/publisher.ts";
import { expectJson, type Status, startWorker } from "./support/worker.ts";

const browser = await launchBrowser();
const worker = await startWorker({ settings: { PUBLIC_HOSTS: "127.0.0.1" } });
after(() => Promise.all([browser.close(), worker.close()]));

const item = (path: string, title: string) =>
  `<ITEM HREF="${path}"><TITLE>${title}</TITLE><LOG VALUE="document:view"/></ITEM>`;
const harbour = (
  head = "",
) => `<CHANNEL HREF="cover.html"><TITLE>Harbour</TITLE><LOGO HREF="logo.svg" STYLE="IMAGE"/>${head}
  ${item("tides.html", "Tides")}${item("lights.html", "Lights")}${item("d", "Moorings")}</CHANNEL>`;

async function open(t: TestContext) {
  const publisher = await new Publisher({
    "/c.cdf": harbour(),
    "/logo.svg": picture("teal"),
    "/cover.html": htmlPage("Cover", '<a href="lights.html">On to the lights</a> <a href="d">Moorings</a>'),
    "/tides.html": htmlPage("Tides", '<img src="chart.svg" alt="Chart"><script>document.title = "ran"</script>'),
    "/chart.svg": picture("navy", 300, 100),
    "/lights.html": htmlPage("Lights", '<img src="large.svg" alt="Large">'),
    // Too large for a bundle, in which the rest arrive.
    "/large.svg": picture("grey", 40, 40) + " ".repeat(300_000),
    "/d": (response) => response.writeHead(301, { Location: "/d/" }).end(),
    "/d/": htmlPage("Moorings", '<img src="plan|é^1.svg" alt="Plan"><p>Tie up at the east pontoon.</p>'),
    "/d/plan|é^1.svg": picture("olive", 200, 50),
  }).start();
  const visit = await newVisit(browser);
  t.after(() => Promise.all([visit.context.close(), publisher.stop()]));
  return { ...visit, publisher, channel: `${publisher.url}/c.cdf` };
}

async function keepOffline(page: Page, channel: string): Promise<void> {
  await page.goto(subscribePage(worker.url, channel));
  await choose(page, "Keep it offline");
  await storedOnDevice(page);
  await settled(page);
}

async function statusOf(channel: string): Promise<Status> {
  const list = await expectJson<{ channels: Status[] }>(
    await worker.owner(`/api/channels?url=${encodeURIComponent(channel)}`),
  );
  return list.channels[0] ?? assert.fail(`${channel} is not on the instance`);
}

function imageWidth(frame: FrameLocator, name: string): Promise<number> {
  return frame.getByAltText(name).evaluate(async (image: HTMLImageElement) => {
    await image.decode();
    return image.naturalWidth;
  });
}

async function withWorkerStopped(work: () => Promise<void>): Promise<void> {
  await worker.stop();
  await work().finally(() => worker.start());
}

test("a button leads to a copy that is read offline, gleams, and reports its views", async (t) => {
  const { page, publisher, channel } = await open(t);
  // The LOGTARGET names the channel's id, which the instance tells once it has seen the address.
  const { id } = await worker.subscribe(channel, { public: true });
  publisher.files["/c.cdf"] = harbour(`<LOGTARGET HREF="${worker.url}/log/${id}" METHOD="POST"/>`);
  await worker.refresh(id);
  publisher.files["/"] = htmlPage("Home", `<a href="c.cdf">Harbour</a><script src="${worker.url}/button.js"></script>`);

  await page.goto(publisher.url);
  await page.getByRole("img", { name: "Subscribe: Harbour" }).click();
  await page.getByText(/ K?i?B in \d+ files/).waitFor();
  await assertAccessible(page);
  await choose(page, "Keep it offline", { log: true });
  await storedOnDevice(page);
  await settled(page);
  await assertAccessible(page);

  await publisher.stop();
  await withWorkerStopped(async () => {
    await page.reload();
    await page.getByText("You are offline").waitFor();
    await page.locator(".bar-banner .bar-logo").waitFor();
    const tides = await read(page, "Tides");
    assert.equal(await imageWidth(tides, "Chart"), 300);
    await read(page, "Harbour", "Cover");
    await tides.getByRole("link", { name: "On to the lights" }).click();
    await page.getByRole("treeitem", { name: "Lights", selected: true }).waitFor();
    await read(page, "Tides");
    // These words are only in the stored page, so they have come through the instance's digest.
    await page.getByRole("button", { name: "Start page" }).click();
    await page.getByRole("searchbox").fill("pontoon");
    assert.deepEqual(await page.locator(".headlines a").allInnerTexts(), ["Moorings"]);
    await read(page, "Harbour", "Cover");
  });
  await publisher.start();

  publisher.files["/lights.html"] = htmlPage("Lights out");
  await worker.refresh(id);
  const fetched: string[] = [];
  page.on("request", (request) => {
    if (request.resourceType() === "fetch" && request.url().includes("/copy/"))
      fetched.push(request.url().replace(/.*\//, ""));
  });
  await update(page);
  assert.deepEqual(await gleaming(page), ["Harbour", "Lights"]);
  assert.deepEqual(fetched, ["lights.html"]);
  await update(page);

  const owner = await asOwner(t, browser, worker);
  await openTab(owner, id, "Page views");
  await owner.getByRole("img", { name: /: 0 online, 3 offline$/ }).waitFor();
  const rows = await owner.getByRole("table", { name: "Views by item" }).locator("tbody tr").allInnerTexts();
  assert.deepEqual(rows, ["Tides\t0\t2", "Lights\t0\t1"]);
  await assertAccessible(owner);

  await read(page, "Lights", "Lights out");
  await page.locator(".bar-gleam").first().waitFor({ state: "detached" });
});

test("offline, a redirect opens with the right base, and a stored page runs no script", async (t) => {
  const { page, context, channel } = await open(t);
  await keepOffline(page, channel);
  const copy = `${worker.url}/copy/${(await statusOf(channel)).id}/http/${new URL(channel).host}`;
  await withWorkerStopped(async () => {
    assert.equal(await imageWidth(await read(page, "Moorings"), "Plan"), 200);
    assert.equal(await imageWidth(await read(page, "Lights"), "Large"), 40);
    const tab = await context.newPage();
    await tab.goto(`${copy}/d`);
    assert.equal(tab.url(), `${copy}/d/`);
    assert.equal(await tab.getByAltText("Plan").evaluate((image: HTMLImageElement) => image.naturalWidth), 200);
    await tab.goto(`${copy}/tides.html`);
    assert.equal(await tab.title(), "Tides");
    await tab.goto(`${copy}/absent.html`);
    await tab.getByRole("heading", { name: "Not on this device" }).waitFor();

    const part = await page.evaluate(async (url) => {
      const response = await fetch(url, { headers: { Range: "bytes=1-3" } });
      return [response.status, await response.text()];
    }, `${copy}/chart.svg`);
    assert.deepEqual(part, [206, "svg"]);
    const devtools = await context.newCDPSession(page);
    assert.deepEqual((await devtools.send("Page.getAppManifest")).errors, []);
  });
});

test("a full disk keeps the old copy, and the next sync brings the new one", async (t) => {
  const { page, context, publisher, channel } = await open(t);
  const devtools = await context.newCDPSession(page);
  const limit = (quotaSize?: number) =>
    devtools.send("Storage.overrideQuotaForOrigin", { origin: worker.url, quotaSize });
  await keepOffline(page, channel);
  const { usage } = await devtools.send("Storage.getUsageAndQuota", { origin: worker.url });
  await limit(usage + 500_000);

  publisher.files["/lights.html"] = htmlPage("Lights out");
  publisher.files["/tides.html"] = htmlPage("Spring tides", `<!--${randomBytes(1_500_000).toString("base64")}-->`);
  await worker.refresh((await statusOf(channel)).id);
  await update(page);
  await page.getByText("no room for the new copy").waitFor();
  assert.deepEqual(await gleaming(page), []);
  await read(page, "Lights");
  await read(page, "Tides");

  await limit();
  await update(page);
  await read(page, "Lights", "Lights out");
  await read(page, "Tides", "Spring tides");
});

test("a sync waits for an instance that says to come back later", async (t) => {
  const { page, channel } = await open(t);
  await page.addInitScript(`{
    const send = fetch;
    globalThis.bundles = 0;
    globalThis.fetch = async (url, options) =>
      String(url).endsWith("/bundle") && bundles++ === 0
        ? new Response("", { status: 429, headers: { "Retry-After": "1" } })
        : send(url, options);
  }`);
  await keepOffline(page, channel);
  assert.equal(await page.evaluate("bundles"), 2);
});

test("signing out removes private copies from the device, and leaves public ones", async (t) => {
  const { page, publisher, channel } = await open(t);
  publisher.files["/secret.cdf"] = harbour().replace("Harbour", "Secret");
  await keepOffline(page, channel);
  await page.goto(worker.signInUrl);
  await page.getByText("signed in as the owner").waitFor();
  await keepOffline(page, `${publisher.url}/secret.cdf`);
  const copies = async () =>
    (await page.evaluate(() => caches.keys())).filter((name) => name.startsWith("channelbar-copy"));
  assert.equal((await copies()).length, 2);
  // The owner's button also has the instance look at the site.
  publisher.files["/lights.html"] = htmlPage("Lights out");
  await update(page);
  assert.deepEqual(await gleaming(page), ["Secret", "Lights"]);

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByText("You are signed out").waitFor();
  assert.deepEqual(await copies(), [`channelbar-copy ${(await statusOf(channel)).id}`]);
  assert.deepEqual(await page.getByRole("treeitem").allInnerTexts(), ["Harbour"]);
  const secret = await statusOf(`${publisher.url}/secret.cdf`);
  const answer = await page.goto(`${worker.url}/copy/${secret.id}/http/${new URL(channel).host}/tides.html`);
  assert.equal(answer?.status(), 404);
});

test("a feed's posts are kept with their images, and a new one gleams", async (t) => {
  const { page, publisher } = await open(t);
  const post = (name: string) =>
    `<item><title>${name}</title><link>${publisher.url}/${name.toLowerCase()}.html</link></item>`;
  const feed = (posts: string) => `<rss version="2.0"><channel><title>Blog</title>${posts}</channel></rss>`;
  publisher.files["/feed.xml"] = feed(post("Tides"));
  publisher.files["/"] = '<link rel="alternate" type="application/rss+xml" href="feed.xml">';
  await keepOffline(page, publisher.url);
  publisher.files["/feed.xml"] = feed(post("Lights") + post("Tides"));
  await worker.refresh((await statusOf(`${publisher.url}/feed.xml`)).id);
  await update(page);
  assert.deepEqual(await gleaming(page), ["Blog", "Lights"]);
  await withWorkerStopped(async () => assert.equal(await imageWidth(await read(page, "Tides"), "Chart"), 300));
});
