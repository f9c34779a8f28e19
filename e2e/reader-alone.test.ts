// Keeping a channel offline with nothing but a plain file server: the browser makes the copy itself.

import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { type TestContext, test } from "node:test";
import { siteDirectory } from "./support/browser.ts";
import { type Engine, inEachEngine, Tab } from "./support/engines.ts";
import { htmlPage, Publisher, picture, subscribePage } from "./support/publisher.ts";
import { keepOfflineIn, searchIn, updateIn } from "./support/reader-tab.ts";

const types: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/** The built site, as files under /bar/. */
const reader: Publisher["files"] = {};
for (const name of await readdir(siteDirectory, { recursive: true })) {
  if (!extname(name)) continue;
  const type = types[extname(name)] ?? (name.endsWith(".svg") ? "image/svg+xml" : "application/octet-stream");
  reader[`/bar/${name}`] = async (response) =>
    response.writeHead(200, { "Content-Type": type }).end(await readFile(join(siteDirectory, name)));
}

const item = (name: string) => `<ITEM HREF="${name.toLowerCase()}.html"><TITLE>${name}</TITLE></ITEM>`;
const harbour = (tides = ""): Publisher["files"] => ({
  "/c.cdf": `<CHANNEL HREF="cover.html"><TITLE>Harbour</TITLE>${["Tides", "Lights", "Moorings"].map(item).join("")}</CHANNEL>`,
  "/cover.html": htmlPage("Cover", "<p>News for small boats.</p>"),
  "/tides.html": htmlPage(
    "Tides",
    `<link rel="stylesheet" href="site.css"><img src="chart.svg" alt="Chart"><script>document.title = "ran"</script>
    <p>High water is at the east pontoon.</p>${tides}`,
  ),
  "/site.css": "h1 { color: rgb(0, 0, 128) }",
  "/chart.svg": picture("navy", 300, 100),
  "/lights.html": htmlPage("Lights", "<p>The north buoy is dark.</p>"),
  "/moorings.html": htmlPage("Moorings", "<p>Visitors tie up by the steps.</p>"),
});

async function open(t: TestContext, engine: Engine, ...sites: Publisher["files"][]) {
  const servers = await Promise.all(sites.map((files) => new Publisher(files).start()));
  t.after(() => Promise.all(servers.map((server) => server.stop())));
  const tab = await Tab.open(engine);
  t.after(() => tab.close());
  return { tab, servers };
}

async function readsAndSearches(tab: Tab): Promise<void> {
  await tab.reload();
  await tab.click("[role=treeitem]", "Tides");
  await tab.until(`document.querySelector("img").naturalWidth === 300`, [0]);
  await tab.until(`getComputedStyle(document.querySelector("h1")).color === "rgb(0, 0, 128)"`, [0]);
  assert.equal(await tab.evaluate("document.title", [0]), "Tides");
  await searchIn(tab, "steps");
  await tab.click(".results a", "Moorings");
  await tab.sees("p", "Visitors tie up", [0]);
}

inEachEngine("With no instance", (engine) => {
  test("a site's own reader copies it, and a changed page gleams and is the only body downloaded", async (t) => {
    const { tab, servers } = await open(t, engine, { ...reader, ...harbour() });
    const [site] = servers;
    await keepOfflineIn(tab, subscribePage(`${site.url}/bar/`, `${site.url}/c.cdf`));
    await site.stop();
    await readsAndSearches(tab);

    await site.start();
    site.files["/lights.html"] = htmlPage("Lights", "<p>The north buoy is lit.</p>");
    site.sent.length = 0;
    await updateIn(tab);
    await tab.click("[role=treeitem]:has(.bar-icon .bar-gleam)", "Lights");
    await tab.sees("p", "is lit", [0]);
    assert.deepEqual(site.sent, ["/lights.html"]);
    await tab.click("button", "What changed");
    await tab.sees("del", "dark");
    await tab.click("a", "History");
    await tab.click(".versions li:last-child a", "Open");
    await tab.sees("p", "is dark", [0]);
  });

  test("a channel on another origin is copied if that allows it, and unsubscribing leaves nothing", async (t) => {
    const { tab, servers } = await open(t, engine, reader, {}, { "/map.svg": picture("red") });
    const [host, site, closed] = servers;
    Object.assign(site.files, harbour(`<img src="${closed.url}/map.svg" alt="Map">`));
    await tab.goto(subscribePage(`${host.url}/bar/`, `${site.url}/c.cdf`));
    await tab.sees(".notice", "Its publisher can allow that with the header Access-Control-Allow-Origin");

    site.headers["Access-Control-Allow-Origin"] = "*";
    await keepOfflineIn(tab, subscribePage(`${host.url}/bar/`, `${site.url}/c.cdf`));
    await tab.sees(".message", "lacks 1 file");
    await tab.click("button", "Dismiss");
    await tab.until(`!document.querySelector(".message")`);
    await Promise.all(servers.map((server) => server.stop()));
    await readsAndSearches(tab);
    assert.equal(await tab.evaluate(`document.body.innerText.includes("lacks 1 file")`), false);

    await tab.click("a", "Details");
    await tab.evaluate("void (window.confirm = () => true)");
    await tab.click("button", "Unsubscribe");
    await tab.sees("h1", "Your channel bar is empty");
    await tab.until(`caches.keys().then((names) => !names.some((name) => name.startsWith("channelbar-copy")))`);
  });
});

test("the browser's copy stops at a size that can be raised, and holds back an update that would empty it", async (t) => {
  const large = picture("grey") + " ".repeat(6 << 20);
  const pictures = { "/a.svg": large, "/b.svg": `${large} ` };
  const { tab, servers } = await open(t, "Chromium", {
    ...reader,
    ...harbour('<img src="a.svg" alt=""><img src="b.svg" alt="">'),
  });
  const [site] = servers;
  await keepOfflineIn(tab, subscribePage(`${site.url}/bar/`, `${site.url}/c.cdf`));
  await tab.click("a", "Details");
  const limitTo = async (bytes: number) => {
    await tab.sees("select");
    await tab.evaluate(`void Object.assign(document.querySelector("select"), { value: ${bytes} })
      .dispatchEvent(new Event("input", { bubbles: true }))`);
  };
  Object.assign(site.files, pictures);
  await limitTo(10 << 20);
  await tab.sees(".notice", "stopped at its size limit");
  await limitTo(50 << 20);
  await tab.sees("p", "On this device · 12 MiB");

  for (const name of ["cover", "tides", "lights", "moorings"]) site.files[`/${name}.html`] = htmlPage("Back soon");
  await updateIn(tab);
  await tab.sees(".notice", "An update is held back");
  await tab.click("[role=treeitem]", "Lights");
  await tab.sees("p", "is dark", [0]);
  await tab.click("a", "Details");
  await tab.click("button", "Accept the held update");
  await tab.click("[role=treeitem]:has(.bar-icon .bar-gleam)", "Lights");
  await tab.sees("h1", "Back soon", [0]);
});
