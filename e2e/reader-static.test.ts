// The subscribe page and the reader from a plain file server, under a sub-path, with no worker.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, type TestContext, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { assertAccessible, launchBrowser, newVisit, serveFiles } from "./support/browser.ts";
import {
  choose,
  gleaming,
  htmlPage,
  Publisher,
  picture,
  read,
  row,
  settled,
  subscribePage,
  update,
} from "./support/publisher.ts";

const browser = await launchBrowser();
const site = await serveFiles(undefined, "/bar/");
after(() => Promise.all([browser.close(), site.close()]));

const harbour = (tidesDate = "2024-01-01", extra = "") => `<CHANNEL HREF="index.html">
  <TITLE>Harbour &lt;b&gt;</TITLE><ABSTRACT>For small boats.</ABSTRACT><LOGO HREF="logo.svg" STYLE="IMAGE"/>
  <SCHEDULE><INTERVALTIME HOUR="12"/></SCHEDULE>${extra}
  <ITEM HREF="tides.html" LASTMOD="${tidesDate}T06:00"><TITLE>Tides</TITLE><LOG VALUE="document:view"/></ITEM>
  <ITEM HREF="lights.html" LASTMOD="2024-02-01T06:00"><TITLE>Lights</TITLE><ABSTRACT>The north buoy is dark.</ABSTRACT></ITEM>
</CHANNEL>`;

async function open(t: TestContext, files: Publisher["files"] = {}, path = "/c.cdf") {
  const pages = {
    "/index.html": htmlPage("Cover"),
    "/tides.html": htmlPage("Tides"),
    "/lights.html": htmlPage("Lights"),
  };
  const publisher = await new Publisher({
    "/c.cdf": harbour(),
    "/logo.svg": picture("teal"),
    ...pages,
    ...files,
  }).start();
  publisher.headers["Access-Control-Allow-Origin"] = "*";
  const visit = await newVisit(browser);
  t.after(() => Promise.all([visit.context.close(), publisher.stop()]));
  await visit.page.goto(subscribePage(site.url, publisher.url + path));
  return { ...visit, publisher };
}

test("subscribing and the gleam need no worker", async (t) => {
  const { page, context, publisher, errors } = await open(t);
  await page.getByRole("heading", { name: "Harbour <b>" }).waitFor();
  await page.locator(".channel-logo img").waitFor();
  assert.match(await page.locator(".summary").innerText(), /For small boats\..*Twice a day.*3 pages/s);
  assert.ok(await page.getByRole("radio", { name: "Keep it offline" }).isEnabled());
  assert.equal(
    await page.getByRole("link", { name: "the channel file itself" }).getAttribute("href"),
    `${publisher.url}/c.cdf`,
  );
  assert.equal(site.requests.filter((path) => path.endsWith(".wasm")).length, 1);
  await assertAccessible(page);
  await choose(page, "Tell me when it changes");
  await read(page, "Lights");
  await settled(page);
  assert.deepEqual(await gleaming(page), []);

  publisher.files["/c.cdf"] = harbour("2024-03-01");
  await page.reload();
  await page.locator(".bar-row .bar-gleam").waitFor();
  assert.deepEqual(await gleaming(page), ["Harbour <b>", "Tides"]);
  assert.equal(await page.title(), "(1) Reader – Channelbar");

  const other = await context.newPage();
  await other.goto(`${site.url}reader.html`);
  await other.locator(".headlines li", { hasText: "New" }).getByRole("link", { name: "Tides" }).waitFor();
  await assertAccessible(other);
  await read(page, "Tides");
  for (const tab of [page, other]) await tab.waitForFunction(() => document.title === "Reader – Channelbar");
  assert.deepEqual(await gleaming(page), []);

  await other.getByRole("searchbox").fill("BUOY north");
  await other.getByText("1 headline found").waitFor();
  await other.getByRole("link", { name: "Lights" }).click();
  await other.frameLocator("iframe").getByRole("heading", { name: "Lights" }).waitFor();
  assert.deepEqual(errors, []);
});

test("choosing a page that cannot be framed clears its gleam", async (t) => {
  const { page, publisher } = await open(t);
  await choose(page, "Tell me when it changes");
  await settled(page);
  publisher.files["/c.cdf"] = harbour(undefined, '<ITEM HREF="ftp://quay.test/"><TITLE>Charts</TITLE></ITEM>');
  await update(page);
  assert.deepEqual(await gleaming(page), ["Harbour <b>", "Charts"]);
  await row(page, "Charts").click();
  await page.waitForFunction(() => document.title === "Reader – Channelbar");
});

test("an open reader checks again after the subscriber's own interval", async (t) => {
  const { page, publisher } = await open(t);
  await page.getByLabel("Check for changes").selectOption("Every hour");
  await page.clock.install();
  await choose(page, "Tell me when it changes");
  await update(page);
  publisher.files["/c.cdf"] = harbour("2024-03-01");
  await page.clock.fastForward("01:01:00");
  await page.locator(".bar-row .bar-gleam").waitFor();
});

test("a channel that is just listed is not checked, and an unreadable one can still be listed", async (t) => {
  const { page, publisher } = await open(t);
  await choose(page, "Just list it");
  await read(page, "Tides");
  await page.reload();
  await read(page, "Lights");
  assert.equal(publisher.received.filter(({ path }) => path === "/c.cdf").length, 1);

  publisher.headers = {};
  await page.goto(subscribePage(site.url, `${publisher.url}/closed.cdf`));
  await page.getByText(/could not be read.*CORS/).waitFor();
  assert.ok(await page.getByRole("radio", { name: "Tell me when it changes" }).isDisabled());
  await choose(page, "Just list it");
  await row(page, `${publisher.url}/closed.cdf`).waitFor();

  await page.goto(subscribePage(site.url, "javascript://%0Aalert(1)"));
  await page.getByText("starts with http:// or https://").waitFor();
  assert.equal(await page.locator('a[href^="javascript"]').count(), 0);
});

test("a page's feed is found and followed, and subscriptions move by OPML", async (t) => {
  const post = (name: string) => `<item><title>${name}</title><link>/${name.toLowerCase()}.html</link></item>`;
  const feed = (posts: string) =>
    `<rss version="2.0"><channel><title>Blog</title><link>/index.html</link>${posts}</channel></rss>`;
  const blog = '<link rel="alternate" type="application/rss+xml" href="feed.xml">';
  const { page, publisher } = await open(t, { "/blog.html": blog, "/feed.xml": feed(post("Tides")) }, "/blog.html");
  await page.getByLabel("Check for changes").selectOption("Every 6 hours");
  await choose(page, "Tell me when it changes");
  await settled(page);
  publisher.files["/feed.xml"] = feed(post("Lights") + post("Tides"));
  await update(page);
  assert.deepEqual(await gleaming(page), ["Blog", "Lights"]);

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Export OPML" }).click(),
  ]);
  const buffer = await readFile(await download.path());
  assert.ok(buffer.includes(`${publisher.url}/feed.xml`));

  const elsewhere = await newVisit(browser);
  t.after(() => elsewhere.context.close());
  await elsewhere.page.goto(`${site.url}reader.html`);
  await elsewhere.page.getByText("Your channel bar is empty").waitFor();
  await assertAccessible(elsewhere.page);
  const upload = (bytes: Buffer) =>
    elsewhere.page.setInputFiles("#opml", { name: "a.opml", mimeType: "text/xml", buffer: bytes });
  await upload(Buffer.from(htmlPage("Oops")));
  await elsewhere.page.getByRole("alert").getByText(/OPML/).waitFor();
  await upload(buffer);
  await elsewhere.page.getByText("Added 1 channel.").waitFor();
  await elsewhere.page.getByRole("link", { name: "Blog" }).click();
  await elsewhere.page.getByText("Every 6 hours").waitFor();
  await assertAccessible(elsewhere.page);
  elsewhere.page.once("dialog", (dialog) => dialog.accept());
  await elsewhere.page.getByRole("button", { name: "Unsubscribe" }).click();
  await elsewhere.page.getByText("Your channel bar is empty").waitFor();
});

test("views go to another site's LOGTARGET once, and only with consent", async (t) => {
  let status = 503;
  const target = await new Publisher({
    "/hits": (response, { method }) => response.writeHead(method === "OPTIONS" ? 204 : status).end(),
  }).start();
  target.headers = { "Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "*" };
  t.after(() => target.stop());
  const posts = () => target.received.filter(({ method }) => method === "POST").map(({ body }) => body);
  const logTarget = `<LOGTARGET HREF="${target.url}/hits" METHOD="POST"><HTTP-EQUIV NAME="encoding-type" VALUE="gzip"/></LOGTARGET>`;
  const { page, publisher } = await open(t, { "/c.cdf": harbour(undefined, logTarget) });
  await choose(page, "Tell me when it changes");
  await read(page, "Tides");
  await update(page);
  assert.deepEqual(target.received, []);

  await page.goto(subscribePage(site.url, `${publisher.url}/c.cdf`));
  await choose(page, "Tell me when it changes", { log: true });
  await settled(page);
  await read(page, "Tides");
  await read(page, "Lights");
  await update(page);
  await page.getByText("status 503").waitFor();
  status = 200;
  await update(page);
  await update(page);
  assert.deepEqual(posts(), [posts()[0], posts()[0]]);
  assert.match(
    String(gunzipSync(posts()[0])),
    /s-URI\r\nhttp:\S+tides\.html\r\n#Fields:.*\r\nN 0 [-\d]+ [:\d]+ [:\d]+\r\n$/,
  );

  // Without CORS, the log is sent as a form would be. Another path keeps the browser from remembering its preflight.
  target.headers = {};
  publisher.files["/c.cdf"] = harbour(undefined, logTarget.replace("/hits", "/plain"));
  await read(page, "Tides");
  await update(page);
  await update(page);
  assert.equal(posts().length, 3);
  assert.match(String(posts()[2]), /tides\.html/);
});

test("desktop items are tiles, screen savers take turns, and a new version gleams", async (t) => {
  const saver = (name: string) => `<ITEM HREF="${name}.html"><USAGE VALUE="ScreenSaver"/></ITEM>`;
  const software = (
    version: string,
  ) => `<CHANNEL><TITLE>Logbook</TITLE><USAGE VALUE="SoftwareUpdate"/>${saver("lights")}
    <SOFTPKG NAME="log" VERSION="${version}" AUTOINSTALL="Yes"><IMPLEMENTATION><CODEBASE HREF="setup.cab"/></IMPLEMENTATION></SOFTPKG></CHANNEL>`;
  const desktop = `<CHANNEL><TITLE>Clock</TITLE>${saver("tides")}<ITEM HREF="index.html"><USAGE VALUE="DesktopComponent">
    <WIDTH VALUE="180"/><HEIGHT VALUE="120"/><CANRESIZEY VALUE="No"/></USAGE></ITEM></CHANNEL>`;
  const { page, publisher } = await open(t, { "/c.cdf": desktop, "/software.cdf": software("1,9,0,0") });
  await page.clock.install();
  await choose(page, "Tell me when it changes");
  await page.frameLocator(".tile iframe").getByRole("heading", { name: "Cover" }).waitFor();
  const box = await page.locator(".tile iframe").boundingBox();
  assert.deepEqual([box?.width, box?.height], [180, 120]);
  assert.equal(await page.locator(".tile").evaluate((tile) => getComputedStyle(tile).resize), "horizontal");
  await assertAccessible(page);

  await page.goto(subscribePage(site.url, `${publisher.url}/software.cdf`));
  await choose(page, "Tell me when it changes");
  await page.getByText("Version 1.9.0.0").waitFor();
  await settled(page);
  publisher.files["/software.cdf"] = software("1,10,0,0");
  await update(page);
  await page.getByText("Version 1.10.0.0").waitFor();
  assert.deepEqual(await gleaming(page), ["Logbook"]);
  await row(page, "Logbook").click();
  await page.locator(".bar-gleam").waitFor({ state: "detached" });
  assert.ok(!publisher.received.some(({ path }) => path === "/setup.cab"));

  await page.getByRole("button", { name: "Screen saver" }).click();
  await page.frameLocator(".saver iframe").getByText("Lights").waitFor();
  await page.waitForFunction(() => document.fullscreenElement !== null);
  // These pages set no colours, so their text is black and their canvas transparent.
  const ground = await page.locator(".saver iframe").evaluate((frame) => getComputedStyle(frame).backgroundColor);
  assert.equal(ground, "rgb(255, 255, 255)");
  await page.clock.fastForward("00:31");
  await page.frameLocator(".saver iframe").getByText("Tides").waitFor();
  await page.keyboard.press("x");
  await page.locator(".saver").waitFor({ state: "detached" });
});

test("subscriptions saved by a newer version are refused, not overwritten", async (t) => {
  const { page } = await open(t);
  await choose(page, "Just list it");
  await page.evaluate(`new Promise((done) => {
    indexedDB.open("channelbar-reader ${site.url}").onsuccess = ({ target }) => {
      const transaction = target.result.transaction("records", "readwrite");
      transaction.objectStore("records").put(new TextEncoder().encode('{"version":2,"value":[]}'), "subscription x");
      transaction.oncomplete = () => done();
    };
  })`);
  await page.reload();
  await page.getByText("saved by a newer Channelbar").waitFor();
});
