// The reader's main paths, in Chromium, Firefox and WebKit.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, type TestContext, test } from "node:test";
import { type Engine, inEachEngine, Tab } from "./support/engines.ts";
import { htmlPage, Publisher, picture, subscribePage } from "./support/publisher.ts";
import { keepOfflineIn, searchIn, updateIn } from "./support/reader-tab.ts";
import { startWorker } from "./support/worker.ts";

const worker = await startWorker({ settings: { PUBLIC_HOSTS: "127.0.0.1" } });
after(() => worker.close());

const filler = "<p>The channel is dredged to four metres, and marked by buoys on both sides.</p>".repeat(80);
const item = (name: string) => `<ITEM HREF="${name.toLowerCase()}.html"><TITLE>${name}</TITLE></ITEM>`;
const tides = (words: string) =>
  htmlPage(
    "Tides",
    `<link rel="stylesheet" href="site.css"><nav><a href="lights.html">Menu</a></nav><main><img src="chart.svg" alt="Chart">
    <script>document.title = "ran"</script>${filler}<h2 id="springs">Springs</h2><p>${words}</p>${filler}</main>`,
  );

async function open(t: TestContext, engine: Engine) {
  const publisher = await new Publisher({
    "/c.cdf": `<CHANNEL HREF="cover.html"><TITLE>Harbour</TITLE>${["Tides", "Lights", "Frames"].map(item).join("")}</CHANNEL>`,
    "/cover.html": htmlPage("Cover", '<a href="lights.html">On to the lights</a>'),
    "/tides.html": tides("Crème brûlée is served at the east pontoon."),
    "/site.css": `h1 { color: rgb(0, 0, 128) } /* ${"large enough to be compressed ".repeat(200)} */`,
    "/chart.svg": picture("navy", 300, 100),
    "/lights.html": htmlPage("Lights", "<p>The north buoy is dark.</p>"),
    "/frames.html": '<frameset cols="30%,*"><frame src="menu.html"><frame name="main" src="cover.html"></frameset>',
    "/menu.html": htmlPage(
      "Menu",
      '<a href="lights.html" target="main">Lights</a> <a href="cover.html" target="_top">Home</a>',
    ),
  }).start();
  t.after(() => publisher.stop());
  const tab = await Tab.open(engine);
  t.after(() => tab.close());
  const channel = `${publisher.url}/c.cdf`;
  return { tab, publisher, channel, id: (await worker.subscribe(channel, { public: true })).id };
}

async function seesTidesWhole(tab: Tab): Promise<void> {
  await tab.click("[role=treeitem]", "Tides");
  await tab.until(`document.querySelector("img").naturalWidth === 300`, [0]);
  await tab.until(`getComputedStyle(document.querySelector("h1")).color === "rgb(0, 0, 128)"`, [0]);
  assert.equal(await tab.evaluate("document.title", [0]), "Tides");
}

async function withWorkerStopped(work: () => Promise<void>): Promise<void> {
  await worker.stop();
  await work().finally(() => worker.start());
}

inEachEngine("The reader", (engine) => {
  test("a copy is read, searched and shown as an article with every server off, and then gleams", async (t) => {
    const { tab, publisher, channel, id } = await open(t, engine);
    await keepOfflineIn(tab, subscribePage(worker.url, channel));
    await publisher.stop();
    await withWorkerStopped(async () => {
      await tab.reload();
      await tab.click("a", "On to the lights", [0]);
      await tab.sees("[aria-selected]", "Lights");
      await seesTidesWhole(tab);

      await tab.click("[role=treeitem]", "Frames");
      await tab.click("a", "Lights", [0, 0]);
      await tab.sees("h1", "Lights", [0, 1]);
      await tab.click("a", "Home", [0, 0]);
      await tab.sees("[aria-selected]", "Harbour");

      await searchIn(tab, "creme brulee");
      await tab.sees(".results mark", "Crème");
      await tab.click(".results a", "Tides");
      await tab.until(`document.querySelector(":target")?.id === "springs" && scrollY > 0`, [0]);

      await tab.click(".article-button");
      await tab.until(`!document.querySelector("nav") && document.querySelector("img").naturalWidth === 300`, [0]);
      await tab.until(`getComputedStyle(document.body).maxWidth !== "none"`, [0]);
      await tab.click(".article-button");
      await tab.sees("nav", "Menu", [0]);
    });
    await publisher.start();

    publisher.files["/lights.html"] = htmlPage("Lights", "<p>The north buoy is lit again.</p>");
    await worker.refresh(id);
    await updateIn(tab);
    await tab.click("[role=treeitem]:has(.bar-icon .bar-gleam)", "Lights");
    await tab.sees("p", "lit again", [0]);
    await tab.until(`!document.querySelector(".bar-gleam")`);
  });

  test("what the released reader stored opens with no instance, and is rewritten with one", async (t) => {
    const { tab, channel, id } = await open(t, engine);
    let text = await readFile(new URL("testdata/reader-device-v1.json", import.meta.url), "utf8");
    const made = JSON.parse(text);
    text = text.replaceAll(made.instance, new URL(worker.url).host).replaceAll(made.site, new URL(channel).host);
    await tab.goto(`${worker.url}/reader.html`);
    await tab.sees("h1", "empty");
    await tab.evaluate(`(async ({ records, answers }) => {
      await installReader();
      await fetch("reader-text.wasm").then((answer) => answer.blob());
      const cache = await caches.open("channelbar-copy ${id}");
      for (const [key, { body, headers }] of Object.entries(answers)) await cache.put(key, new Response(body, { headers }));
      await new Promise((done) => {
        indexedDB.open("channelbar-reader ${worker.url}/").onsuccess = ({ target }) => {
          const transaction = target.result.transaction("records", "readwrite");
          for (const [key, value] of Object.entries(records)) transaction.objectStore("records").put(new TextEncoder().encode(value), key);
          transaction.oncomplete = () => done();
        };
      });
    })(${text.replaceAll(made.id, id)})`);
    const policy = `fetch("/copy/${id}/http/${new URL(channel).host}/tides.html").then(({ headers }) => headers.get("Content-Security-Policy"))`;

    await withWorkerStopped(async () => {
      await tab.reload();
      await tab.sees(".headlines li:has(.badge)", "Lights");
      await searchIn(tab, "pontoon");
      await tab.sees(".results a", "Tides");
      await tab.click("[role=treeitem]", "Harbour");
      await seesTidesWhole(tab);
      assert.match(await tab.evaluate(policy), /^sandbox /);
    });
    await updateIn(tab);
    await tab.until(`${policy}.then((text) => !text.includes("sandbox"))`);
    await seesTidesWhole(tab);
    const stored = await tab.evaluate<{ keys: string[]; compressed: number }>(`(async () => {
      const cache = await caches.open("channelbar-copy ${id}");
      const answers = await cache.matchAll();
      const compressed = answers.filter(({ headers }) => headers.has("Channelbar-Encoding")).length;
      return { keys: (await cache.keys()).map(({ url }) => new URL(url).pathname), compressed };
    })()`);
    assert.deepEqual(
      stored.keys.filter((key) => key in made.answers),
      ["/device/index"],
    );
    assert.equal(stored.compressed, 2);
  });
});
