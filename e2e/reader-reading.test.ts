// Reading from day to day: gleams that tell the truth, moving about, sessions and imported lists.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, type TestContext, test } from "node:test";
import type { BrowserContextOptions, Page } from "playwright-core";
import { assertAccessible, launchBrowser, newVisit, serveFiles } from "./support/browser.ts";
import {
  choose,
  gleaming,
  htmlPage,
  Publisher,
  read,
  row,
  settled,
  storedOnDevice,
  subscribePage,
  update,
} from "./support/publisher.ts";
import { startWorker } from "./support/worker.ts";

const browser = await launchBrowser();
const worker = await startWorker({ settings: { PUBLIC_HOSTS: "127.0.0.1" } });
const site = await serveFiles(undefined, "/bar/");
after(() => Promise.all([browser.close(), worker.close(), site.close()]));

const item = (path: string, title: string, attributes = "") =>
  `<ITEM HREF="${path}" ${attributes}><TITLE>${title}</TITLE></ITEM>`;
const harbour = (...items: string[]) => `<CHANNEL HREF="cover.html"><TITLE>Harbour</TITLE>${items.join("")}</CHANNEL>`;
const [tides, lights] = [item("tides.html", "Tides"), item("lights.html", "Lights")];
const long = Array.from({ length: 200 }, (_, i) => `<p>Sounding ${i} of the channel shows four metres.</p>`).join("");

async function open(t: TestContext, files: Publisher["files"], options?: BrowserContextOptions) {
  const publisher = await new Publisher({
    "/cover.html": htmlPage("Cover"),
    "/tides.html": htmlPage("Tides", `${long}<a href="lights.html">On to the lights</a>`),
    "/lights.html": htmlPage("Lights", "<p>The north buoy is dark.</p>"),
    ...files,
  }).start();
  publisher.headers["Access-Control-Allow-Origin"] = "*";
  const visit = await newVisit(browser, options);
  t.after(() => Promise.all([visit.context.close(), publisher.stop()]));
  return { ...visit, publisher, channel: `${publisher.url}/c.cdf` };
}

async function subscribe(page: Page, instance: string, channel: string, mode: string): Promise<void> {
  await page.goto(subscribePage(instance, channel));
  await choose(page, mode);
  if (mode === "Keep it offline") await storedOnDevice(page);
  await settled(page);
}

async function republish(page: Page, channel: string): Promise<void> {
  await worker.refresh((await worker.subscribe(channel, { public: true })).id);
  await update(page);
}

const selected = (page: Page, name: string) => page.getByRole("treeitem", { name, selected: true }).waitFor();
const unreadCount = (page: Page, count: number) =>
  page.waitForFunction((prefix) => document.title === `${prefix}Reader – Channelbar`, count ? `(${count}) ` : "");
const frameOf = (page: Page) => page.frameLocator(".page-frame iframe");

test("a new feed marks nothing, a new post counts once, and the selection stays on its item", async (t) => {
  const post = (name: string, second: number) =>
    `<item><title>${name}</title><link>/${name.toLowerCase()}.html</link><pubDate>Mon, 01 Jan 2024 10:00:${second} GMT</pubDate></item>`;
  const feed = (posts: string) =>
    `<rss version="2.0"><channel><title>Blog</title><link>/cover.html</link>${posts}</channel></rss>`;
  const { page, publisher } = await open(t, { "/feed.xml": feed(post("Tides", 17)) });
  await subscribe(page, worker.url, `${publisher.url}/feed.xml`, "Tell me when it changes");
  await read(page, "Tides");
  await unreadCount(page, 0);
  await update(page);
  await page.getByText("The instance has nothing newer. It last checked the site").waitFor();

  publisher.files["/feed.xml"] = feed(post("Lights", 42) + post("Tides", 17));
  publisher.files["/cover.html"] = htmlPage("Cover", "<p>Our latest post is about the lights.</p>");
  await republish(page, `${publisher.url}/feed.xml`);
  await unreadCount(page, 1);
  await selected(page, "Tides");

  await worker.stop();
  await row(page, "Lights").click();
  await page
    .getByText("it keeps its gleam")
    .waitFor()
    .finally(() => worker.start());
  await unreadCount(page, 1);
  await read(page, "Lights");
  await unreadCount(page, 0);
});

test("a link to one place in a page clears that item's gleam alone", async (t) => {
  const notices = (words: string) => htmlPage("Notices", `<h2 id="a">A</h2>${long}<h2 id="b">B</h2><p>${words}</p>`);
  const { page, publisher, channel } = await open(t, {
    "/c.cdf": harbour(item("notices.html#a", "First"), item("notices.html#b", "Second")),
    "/cover.html": htmlPage("Cover", '<a href="notices.html#b">The second notice</a>'),
    "/notices.html": notices("Calm."),
  });
  await subscribe(page, worker.url, channel, "Keep it offline");
  publisher.files["/notices.html"] = notices("A gale is expected.");
  await republish(page, channel);
  await unreadCount(page, 2);
  await frameOf(page).getByRole("link").click();
  await selected(page, "Second");
  await unreadCount(page, 1);
  assert.deepEqual(await gleaming(page), ["Harbour", "First"]);
});

test("a live page that has changed is not shown from the browser's cache", async (t) => {
  const cached = (heading: string): Publisher["files"][string] => {
    return (response) =>
      response.writeHead(200, { "Content-Type": "text/html", "Cache-Control": "max-age=600" }).end(htmlPage(heading));
  };
  const dated = (month: string) => harbour(item("tides.html", "Tides", `LASTMOD="2024-${month}-01T06:00"`), lights);
  const { page, publisher, channel } = await open(t, { "/c.cdf": dated("01"), "/tides.html": cached("Neap tides") });
  await subscribe(page, site.url, channel, "Tell me when it changes");
  await read(page, "Tides", "Neap tides");
  await read(page, "Lights");
  Object.assign(publisher.files, { "/c.cdf": dated("02"), "/tides.html": cached("Spring tides") });
  await update(page);
  await read(page, "Tides", "Spring tides");
  await unreadCount(page, 0);
  await page.reload();
  await read(page, "Tides", "Spring tides");
});

test("keys step through pages or only the unread, Back keeps its place, and what is not stored is marked", async (t) => {
  const live = item("live.html", "Webcam", 'PRECACHE="NO"');
  const many = Array.from({ length: 60 }, (_, i) => item(`cover.html?n=${i}`, `Notice ${i}`));
  const { page, publisher, channel } = await open(t, { "/c.cdf": harbour(tides, live, ...many) });
  await subscribe(page, worker.url, channel, "Keep it offline");
  assert.deepEqual(await page.locator("[role=treeitem]:has(.bar-not-stored)").allInnerTexts(), ["Webcam"]);

  publisher.files["/c.cdf"] = harbour(tides, live, ...many, lights, item("lights.html?b", "Buoys"));
  await republish(page, channel);
  await page.keyboard.press("j");
  await selected(page, "Tides");
  const link = frameOf(page).getByRole("link");
  await link.scrollIntoViewIfNeeded();
  await page.waitForFunction(() => document.querySelector("iframe")?.contentDocument?.readyState === "complete");
  await link.click();
  await selected(page, "Lights");
  await unreadCount(page, 1);
  await page.goBack();
  await selected(page, "Tides");
  await page.waitForFunction(() => (document.querySelector("iframe")?.contentWindow?.scrollY ?? 0) > 3000);
  await frameOf(page).getByText("Sounding 199").click();
  await page.keyboard.press("k");
  await frameOf(page).getByRole("heading", { name: "Cover" }).waitFor();

  await page.getByRole("button", { name: "Start page" }).click();
  await page.getByRole("button", { name: "Show more" }).click();
  await page.getByRole("link", { name: "Notice 50" }).click();
  await selected(page, "Notice 50");
  await page.goBack();
  await page.waitForFunction(() => (document.querySelector(".sheet")?.scrollTop ?? 0) > 1000);
  await page.getByRole("button", { name: "Show more" }).click();
  await page.locator(".headlines li", { hasText: "Not stored" }).getByRole("link", { name: "Webcam" }).waitFor();

  await page.getByRole("checkbox", { name: "Unread only" }).check();
  await page.getByRole("link", { name: "Notice 1", exact: true }).waitFor({ state: "detached" });
  assert.deepEqual(await page.locator(".headlines a").allInnerTexts(), ["Buoys"]);
  await assertAccessible(page);
  await page.getByRole("heading", { name: "Headlines" }).click();
  await page.keyboard.press("n");
  await selected(page, "Buoys");
  assert.deepEqual(await page.getByRole("treeitem").allInnerTexts(), ["Harbour", "Buoys"]);
  await unreadCount(page, 0);

  publisher.files["/c.cdf"] = harbour(tides, item("lights.html?c", "Beacons"), item("lights.html?d", "Marks"));
  await republish(page, channel);
  await unreadCount(page, 2);
  await page.getByRole("button", { name: "Mark everything read" }).click();
  await unreadCount(page, 0);
});

test("on a phone one bar is left, and article view is remembered with its size", async (t) => {
  const phone = { viewport: { width: 390, height: 720 } };
  const { page, context, channel } = await open(t, { "/c.cdf": harbour(tides, lights) }, phone);
  await page.goto(subscribePage(worker.url, channel));
  await page.getByRole("radio", { name: "Keep it offline" }).check();
  await page.getByRole("button", { name: "Subscribe" }).click();
  await storedOnDevice(page);
  await settled(page);
  await context.setOffline(true);
  await page.getByRole("button", { name: "Channels" }).click();
  await read(page, "Tides");
  await page.locator(".toolbar").getByText("Offline").waitFor();
  assert.deepEqual(await page.locator("iframe").boundingBox(), { x: 0, y: 48, width: 390, height: 672 });

  await page.getByRole("button", { name: "Article view" }).click();
  await frameOf(page).locator("main").waitFor();
  await page.getByRole("button", { name: "More" }).click();
  await page.getByRole("button", { name: "Larger" }).click();
  await assertAccessible(page);
  await page.waitForFunction(() => document.querySelector("iframe")?.contentDocument?.documentElement.style.fontSize);
  await page.reload();
  await frameOf(page).locator("main").getByRole("link", { name: "On to the lights" }).click();
  const text = frameOf(page).locator("main").getByText("The north buoy is dark.");
  assert.equal(await text.evaluate((paragraph) => getComputedStyle(paragraph).fontSize), "18.7px");
});

test("an ended session locks private channels, a sign-in brings them back, and a sign-out reaches every tab", async (t) => {
  const { page, context, channel } = await open(t, { "/c.cdf": harbour(tides) });
  await page.goto(worker.signInUrl);
  await page.waitForURL(/guide/);
  await subscribe(page, worker.url, channel, "Keep it offline");
  const copied = (await page.locator("iframe").getAttribute("src")) ?? "";
  const status = () => page.evaluate(async (path) => (await fetch(path)).status, copied);

  await context.clearCookies();
  await update(page);
  await page.getByText("locks 1 private channel").waitFor();
  await page.reload();
  await page.getByRole("heading", { name: "Your channels are locked" }).waitFor();
  assert.equal(await page.getByText("Harbour").count(), 0);
  assert.equal(await status(), 404);
  await assertAccessible(page);

  const other = await context.newPage();
  await other.goto(worker.signInUrl);
  await row(page, "Harbour").waitFor();
  await storedOnDevice(page);
  await worker.stop();
  assert.equal(await status().finally(() => worker.start()), 200);

  await other.goto(`${worker.url}/reader.html`);
  await other.getByRole("button", { name: "Sign out" }).click();
  await page.getByText("Your channel bar is empty").waitFor();
  await page.getByRole("button", { name: "Sign out" }).waitFor({ state: "detached" });
});

test("an imported list keeps its folders and names, says what was read, and is exported offline", async (t) => {
  const { page, context, publisher } = await open(t, {
    "/c.cdf": harbour(tides),
    "/d.cdf": harbour(lights),
    "/hangs.cdf": () => {},
  });
  const outline = (name: string, path: string) => `<outline text="${name}" xmlUrl="${publisher.url}${path}"/>`;
  const list = `${outline("Slow", "/hangs.cdf")}<outline text="Sea">${outline("My harbour", "/c.cdf")}
    <outline text="Far">${outline("Harbour", "/d.cdf")}${outline("Gone", "/gone.cdf")}</outline></outline>`;
  await page.goto(`${site.url}reader.html`);
  await page.getByText("Your channel bar is empty").waitFor();
  await page.setInputFiles("#opml", {
    name: "a.opml",
    mimeType: "text/xml",
    buffer: Buffer.from(`<opml><body>${list}</body></opml>`),
  });
  await page.getByText("Added 2 channels. Still reading 1. 1 could not be read.").waitFor();
  await page.locator(".subscriptions li", { hasText: "Gone" }).getByText("status 404").waitFor();
  const shown = ["Slow", "Sea", "My harbour", "Far", "Harbour", "Gone"];
  assert.deepEqual(await page.getByRole("treeitem").allInnerTexts(), shown);
  await assertAccessible(page);

  await page.evaluate("installReader().then(() => true)");
  await context.setOffline(true);
  await page.reload();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Export OPML" }).click(),
  ]);
  const exported = await readFile(await download.path(), "utf8");
  assert.deepEqual(
    [...exported.matchAll(/^( +)<outline.* text="(.*?)"/gm)].map(([, indent, name]) => `${indent?.length} ${name}`),
    ["4 Slow", "4 Sea", "6 My harbour", "6 Far", "8 Harbour", "8 Gone"],
  );
});

test("a visitor whom the instance refuses is told why", async (t) => {
  const { page, publisher, channel } = await open(t, { "/c.cdf": harbour(tides) });
  publisher.headers = {};
  const refused = channel.replace("127.0.0.1", "localhost");
  const about = await worker.visitor(`/instance.json?${new URLSearchParams({ url: refused })}`);
  const { reason } = (await about.json()) as { reason: string };
  await page.goto(subscribePage(worker.url, refused));
  await page.getByText(`${reason} Nor can this browser read it`).waitFor();
});

test("a gleaming page says what changed where history is open, and a minor change gives no gleam", async (t) => {
  const buoy = (state: string, build: number) =>
    htmlPage("Lights", `<p>The north buoy is ${state}.</p><!-- ${build} -->`);
  const { page, publisher, channel } = await open(t, {
    "/c.cdf": harbour(tides, lights),
    "/lights.html": buoy("dark", 1),
  });
  const { id } = await worker.subscribe(channel, { public: true });
  await worker.owner(`/api/channels/${id}/history`, { method: "PATCH", json: { open: true } });
  await subscribe(page, worker.url, channel, "Keep it offline");
  publisher.files["/lights.html"] = buoy("dark", 2);
  await republish(page, channel);
  assert.deepEqual(await gleaming(page), []);

  // The device misses the real change, and sees only a minor one after it.
  publisher.files["/lights.html"] = buoy("lit", 3);
  await worker.refresh(id);
  publisher.files["/lights.html"] = buoy("lit", 4);
  await republish(page, channel);
  await read(page, "Lights");
  await page.getByRole("button", { name: "What changed" }).click();
  assert.deepEqual(await page.locator(".passage :is(del, ins)").allInnerTexts(), ["dark", "lit"]);
  await assertAccessible(page);
  await page.getByRole("link", { name: "History" }).click();
  await page.locator(".versions del").waitFor();
  await assertAccessible(page);
  await page.getByRole("link", { name: "Open" }).last().click();
  await frameOf(page).getByText("The north buoy is dark.").waitFor();
});

test("pages that are taken down leave a visitor's device and its search, though the update is held", async (t) => {
  const pages = ["a", "b", "c"].map((name) => [`/${name}.html`, htmlPage(name, `<p>Withdrawn notice ${name}</p>`)]);
  const { page, publisher, channel } = await open(t, {
    "/c.cdf": harbour(lights, ...pages.map(([path]) => item(path, `Notice ${path}`))),
    ...Object.fromEntries(pages),
  });
  await subscribe(page, worker.url, channel, "Keep it offline");
  const { id, entries } = await worker.subscribe(channel, { public: true });
  await page.keyboard.press("/");
  await page.getByRole("searchbox").fill("withdrawn");
  await page.locator(".results li").nth(2).waitFor();

  for (const [path] of pages) delete publisher.files[path];
  await worker.owner(`/api/channels/${id}/refresh?wait=60`, { method: "POST" });
  await update(page);
  await page.getByText("An update is held back").waitFor();
  await page.getByText("No stored page has all those words.").waitFor();
  await page.getByText("No headline has all those words.").waitFor();
  await worker.stop();
  const status = (name: string) =>
    page.evaluate(
      async (path) => (await fetch(path).catch(() => undefined))?.status,
      entries.find(({ url }) => url.endsWith(name))?.copy ?? "",
    );
  const statuses = await Promise.all([status("/a.html"), status("/lights.html")]).finally(() => worker.start());
  assert.deepEqual(statuses, [undefined, 200]);
});
