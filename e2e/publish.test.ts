// `channelbar publish`, and then a visitor with nothing but the published files.
import assert from "node:assert/strict";
import { mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type TestContext, test } from "node:test";
import { serveFiles } from "./support/browser.ts";
import { inEachEngine, Tab } from "./support/engines.ts";
import { keepOfflineIn, searchIn, updateIn } from "./support/reader-tab.ts";
import { channelbar } from "./support/readers.ts";

async function site(t: TestContext) {
  const folder = await mkdtemp(join(tmpdir(), "channelbar-"));
  t.after(() => rm(folder, { recursive: true }));
  /** Writes every page anew, as a generator does. */
  const build = async (tides: string, button = "") => {
    const menu = `<nav><a href="/docs/">Home</a> <a href="/docs/tides/">Tides</a> <a href="/docs/lights/">Lights</a></nav>`;
    const pages = {
      "": ["Harbour", "Welcome."],
      tides: ["Tides", tides],
      lights: ["Lights", "The north buoy is dark."],
    };
    for (const [path, [title, words]] of Object.entries(pages)) {
      const name = join(folder, path, "index.html");
      await mkdir(dirname(name), { recursive: true });
      const page = `<!doctype html><title>${title}</title>${menu}<main><h1>${title}</h1><p>${words}</main><footer>${button}</footer>`;
      await writeFile(name, page);
    }
  };
  const server = await serveFiles(folder, "/docs/");
  t.after(() => server.close());
  const publish = async () => String(await channelbar("publish", folder, "--url", server.url));
  return { folder, server, build, publish };
}

test("publish adds only what a subscriber needs, and overwrites nothing of the site's", async (t) => {
  const { folder, server, build, publish } = await site(t);
  await build("High at noon.");
  assert.ok((await publish()).includes(`type="application/x-cdf" href="${server.url}channel.cdf"`));
  const files = await readdir(join(folder, "channelbar"));
  assert.deepEqual(
    files.filter((name) => /\.html$|previewer|analyser|samples/.test(name)),
    ["reader.html", "subscribe.html"],
  );
  const sizes = await Promise.all(files.map(async (name) => (await stat(join(folder, "channelbar", name))).size));
  assert.ok(sizes.reduce((sum, size) => sum + size) < 16e6);
  const channel = join(folder, "channel.cdf");
  const first = await readFile(channel, "utf8");
  await publish();
  assert.equal(await readFile(channel, "utf8"), first);

  const written = '<CHANNEL><TITLE>Mine</TITLE><ITEM HREF="tides/"/></CHANNEL>';
  await writeFile(channel, written);
  assert.match(await publish(), /title="Mine"/);
  assert.equal(await readFile(channel, "utf8"), written);
  await rm(join(folder, "channelbar/instance.json"));
  await assert.rejects(publish(), /the site has files of its own there/);
});

inEachEngine("A published site", (engine) => {
  test("its button leads to a copy that is updated by the page, and read and searched with the server off", async (t) => {
    const { server, build, publish } = await site(t);
    await build("High at noon.");
    const button = (await publish()).match(/^<a .*/m)?.[0];
    await build("High at noon.", button);
    const tab = await Tab.open(engine);
    t.after(() => tab.close());
    await tab.goto(server.url);
    await tab.until("document.querySelector('footer img').naturalWidth === 136");
    await tab.click("footer a");
    await keepOfflineIn(tab);

    await build("Highest on Thursday.", button);
    await publish();
    await updateIn(tab);
    await tab.sees("[role=treeitem]:has(.bar-icon .bar-gleam)", "Tides");

    await server.close();
    await tab.reload();
    await tab.click("[role=treeitem]", "Lights");
    await tab.click("a", "Tides", [0]);
    await tab.sees("p", "Highest on Thursday.", [0]);
    await searchIn(tab, "buoy");
    await tab.sees(".results a", "Lights");
  });
});
