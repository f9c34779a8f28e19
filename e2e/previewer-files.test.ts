import assert from "node:assert/strict";
import { copyFile, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { assertAccessible, siteDirectory } from "./support/browser.ts";
import { startOrigin } from "./support/origin.ts";
import { gzippedSize, Previewer, usePreviewer } from "./support/previewer.ts";
import { until } from "./support/worker.ts";

const { blank, open, site } = usePreviewer();

const channel = (title: string, more = "") => `<CHANNEL HREF="index.html"><TITLE>${title}</TITLE>${more}</CHANNEL>`;
const feed = `<rss version="2.0"><channel><title>Quay news</title><link>https://quay.test/</link>
  <item><title>First post</title><link>https://quay.test/1</link></item></channel></rss>`;

async function openFile(p: Previewer, name: string, buffer: Buffer): Promise<void> {
  await p.press("Open…");
  const [chooser] = await Promise.all([p.page.waitForEvent("filechooser"), p.press("Choose a file…")]);
  await chooser.setFiles({ name, buffer, mimeType: "application/octet-stream" });
}

function linkTo(text: string, version = 1): string {
  return `${site().url}#v=${version}&text=${deflateSync(text).toString("base64url")}`;
}

test("the first load is at most 2.0 MB", async (t) => {
  site().requests.length = 0;
  const p = await open(t);
  await p.page.waitForLoadState("networkidle");
  const bytes = await gzippedSize(site().requests.map((path) => path.replace(new URL(site().url).pathname, "/")));
  assert.ok(bytes > 1e6 && bytes <= 2e6, `${bytes} bytes`);
});

test("a file is read as bytes, however it was saved, and downloads whole", async (t) => {
  const p = await open(t);
  const declared = (encoding: string, title: string) =>
    `<?xml version="1.0" encoding="${encoding}"?>\r\n${channel(title)}\r\n`;
  for (const [title, bytes] of [
    ["Café 1", Buffer.from(`\uFEFF${channel("Café 1")}`)],
    ["Café 2", Buffer.from(`\uFEFF${channel("Café 2")}`, "utf16le")],
    ["Café 3", Buffer.from(declared("windows-1252", "Café 3"), "latin1")],
  ] as const) {
    await openFile(p, "old.cdf", bytes);
    await p.sees(".bar-channel", title);
  }
  const { name, bytes } = await p.download("Download");
  assert.deepEqual([name, bytes.toString()], ["old.cdf", declared("UTF-8", "Café 3")]);

  await openFile(p, "undeclared.cdf", Buffer.from(channel("\xcc\xe8\xf0"), "latin1"));
  await p.sees("#open-status", "bytes that are not utf-8");
  await p.page.getByLabel("Encoding").selectOption("windows-1251");
  await p.sees(".bar-channel", "Мир");

  for (const [content, cause] of [
    ["", /empty/],
    ["CDF\x01\0\0\0\0", /netCDF/],
    [channel(" ".repeat(9 << 20)), /8 MiB/],
  ] as const) {
    await openFile(p, "bad.cdf", Buffer.from(content));
    await p.sees("#open-status", cause);
    await p.press("Close");
  }
  await p.sees(".bar-channel", "Мир");
});

test("addresses, feeds and folders open, and a channel exports", async (t) => {
  const p = await open(t);
  await p.openAddress("https://unreachable.test/a.cdf");
  await p.sees("#open-status", "could not be reached");
  await p.openAddress(`${site().url}samples/observatory/members.cdf`);
  await p.sees(".bar-channel", "Night Sky for members");
  assert.equal(await p.page.getByLabel("Published at").inputValue(), `${site().url}samples/observatory/members.cdf`);

  await p.openAddress(`${site().url}samples/harbour/tides.html`);
  await p.sees(".bar-row", "Notices to mariners");

  await p.paste(feed);
  await p.press("Make a channel from it");
  await p.sees(".bar-row", "First post");
  await openFile(p, "feed.xml", Buffer.from(feed.replace("First", "Second")));
  await p.sees(".bar-row", "Second post");
  await p.tab("Publish");
  assert.match((await p.download("Atom feed")).bytes.toString(), /<feed[\s\S]*Second post/);

  await p.tab("Preview");
  await p.page.setInputFiles("#pick-folder", join(siteDirectory, "samples/harbour/notices"));
  await p.sees(".bar-row", "Dredging in the fairway");
  await p.page.setInputFiles("#pick-folder", join(siteDirectory, "samples/observatory"));
  await p.page.locator('.desktop-item img[src^="blob:"]').waitFor();
});

test("a folder opens the same, dragged in or chosen, whatever hidden files it has", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "channelbar-folder-"));
  t.after(() => rm(folder, { recursive: true }));
  await mkdir(join(folder, "art"));
  await copyFile(join(siteDirectory, "samples/harbour/images/bar.gif"), join(folder, "art/logo.gif"));
  await writeFile(join(folder, "quay.cdf"), channel("Quay", '<LOGO HREF="art/logo.gif" STYLE="IMAGE"/>'));
  // macOS leaves one of these beside each file on a memory stick or in a zip.
  await writeFile(join(folder, "._quay.cdf"), "\0\x05\x16\x07");

  const [dragged, chosen] = [await open(t), await open(t)];
  const devtools = await dragged.visit.context.newCDPSession(dragged.page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await devtools.send("Input.dispatchDragEvent", { type, x: 300, y: 400, data });
  await chosen.page.setInputFiles("#pick-folder", folder);
  for (const p of [dragged, chosen]) {
    await p.sees(".bar-channel", "Quay");
    await p.sees("#logos", "IMAGE 80×32");
  }
});

test("a draft survives a reload, a sample, a link and another tab", async (t) => {
  const p = await open(t);
  await p.paste(channel("Mine"));
  await p.page.getByLabel("Published at").fill("https://quay.test/mine.cdf");
  await p.page.reload();
  await p.sees(".bar-channel", "Mine");

  await p.openSample("Starter");
  await p.sees("#toast", "Your draft is kept");
  await p.press("Undo");
  await p.sees(".bar-channel", "Mine");
  assert.match(await p.page.getByLabel("Published at").inputValue(), /mine\.cdf$/);

  await p.page.goto(linkTo(channel("Theirs")));
  await p.sees(".bar-channel", "Theirs");
  await p.paste(channel("Theirs, edited"));
  await p.page.reload();
  await p.sees(".bar-channel", "Theirs, edited");

  const other = new Previewer({ ...p.visit, page: await p.visit.context.newPage() });
  await other.goto(site().url);
  await other.paste(channel("Second tab"));
  await other.page.close({ runBeforeUnload: true });
  await p.page.waitForFunction(() => Object.values(localStorage).join().includes("Second tab"));
  await p.paste(channel("First tab"));
  await p.sees(".bar-channel", "First tab");
  await p.press("Open…");
  await p.sees(".draft", "First tab");
  assert.equal(await p.page.locator(".draft").count(), 4);
  await assertAccessible(p.page);
  await p.press("Open Mine");
  await p.sees(".bar-channel", "Mine");
});

test("a share link holds the text, and makes no request that its reader has not allowed", async (t) => {
  const p = await open(t, { permissions: ["clipboard-read", "clipboard-write"] });
  const text = channel("Shared 語", '<LOGO HREF="logo.gif" STYLE="IMAGE"/>');
  await p.page.getByLabel("Published at").fill("https://me:secret@quay.test/a.cdf");
  await p.paste(text);
  await p.press("Share");
  await p.sees("#toast", "Link copied");
  const link = await p.page.evaluate(() => navigator.clipboard.readText());
  assert.doesNotMatch(link, /secret/);

  const reader = await blank(t);
  await reader.goto(link);
  assert.equal(await reader.text(), text);
  await reader.sees("#logos", "IMAGE not loaded");
  assert.deepEqual(reader.visit.blocked, []);
  await reader.page.getByLabel("Load from the web").check();
  await reader.sees("#logos", "IMAGE could not be loaded");
  assert.deepEqual(reader.visit.blocked, ["https://quay.test/logo.gif"]);

  for (const [bad, cause] of [
    [link.slice(0, -20), "cut short"],
    [linkTo(text, 2), "newer version"],
    [linkTo(" ".repeat(9 << 20)), "8 MiB"],
  ] as const) {
    await reader.page.goto(bad);
    await reader.sees("#toast", cause);
  }
  assert.equal(await reader.text(), text);
});

test("drafts from a newer version are left alone, and full storage is reported", async (t) => {
  const p = await open(t);
  await p.page.evaluate(() => localStorage.setItem("channelbar.draft.next", '{"version": 2}'));
  await p.page.reload();
  await p.sees("#toast", "newer version");
  await p.page.evaluate(() => {
    for (let size = 1 << 23, key = 0; size >= 1; key++) {
      try {
        localStorage.setItem(String(key), "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  await p.paste(channel("Mine"));
  await p.sees("#toast", "Download the file to keep it");
  assert.equal(await p.page.evaluate(() => localStorage.getItem("channelbar.draft.next")), '{"version": 2}');
});

test("pasting, or deleting everything, over a draft begins another", async (t) => {
  const p = await open(t);
  await p.paste(channel("Mine"));
  await p.page.reload();
  await p.sees(".bar-channel", "Mine");
  await p.paste(channel("Other"));
  await p.sees("#toast", "Your draft is kept");
  for (const key of ["ControlOrMeta+a", "Delete"]) await p.editor.press(key);
  await p.pasteAtCursor(feed);
  await p.press("Make a channel from it");
  await p.sees(".bar-row", "First post");
  await p.page.reload();
  await p.press("Open…");
  for (const title of ["Mine", "Other", "Quay news"]) await p.sees(".draft", title);
});

test("closing Open cancels it, and a feed opened by address is a draft with no address", async (t) => {
  let release = () => {};
  const origin = await startOrigin({
    "/slow.cdf": (_, response) => {
      release = () => response.writeHead(200, { "Access-Control-Allow-Origin": "*" }).end(channel("Late"));
    },
    "/feed.xml": (_, response) => response.writeHead(200, { "Access-Control-Allow-Origin": "*" }).end(feed),
  });
  t.after(() => origin.close());
  const p = await open(t);
  await p.openAddress(`${origin.url}/slow.cdf`);
  await until("the request", () => origin.requests.length);
  await p.press("Close");
  await p.paste(channel("Typed"));
  await Promise.all([p.page.waitForEvent("requestfinished"), release()]);
  await p.page.waitForTimeout(500);
  assert.equal(await p.text(), channel("Typed"));

  await p.openAddress(`${origin.url}/feed.xml`);
  await p.sees(".bar-row", "First post");
  await p.page.reload();
  await p.sees(".bar-row", "First post");
  assert.equal(await p.page.getByLabel("Published at").inputValue(), "");
});

test("line ends survive a paste and a share link, and a download is named as it is published", async (t) => {
  const p = await open(t);
  const text = `${channel("Mine", "\r\n")}\r\n`;
  await p.paste(text);
  await p.page.getByLabel("Published at").fill("https://quay.test/tide%20table.cdf?v=2");
  await p.sees("#file-name", "tide table.cdf");
  await p.page.evaluate("Object.defineProperty(navigator, 'clipboard', {})");
  await p.press("Share");
  await p.page.getByRole("heading", { name: "Share this file" }).waitFor();
  await assertAccessible(p.page);
  const reader = await blank(t);
  await reader.goto(await p.page.locator("#share-link").inputValue());
  const { name, bytes } = await reader.download("Download");
  assert.deepEqual([name, bytes.toString()], ["tide table.cdf", text]);
});

test("a draft and a share link of version 1 open whole", async (t) => {
  const stored = JSON.parse(await readFile(new URL("testdata/previewer-1.json", import.meta.url), "utf8"));
  const p = await open(t);
  await p.page.evaluate((drafts) => void Object.assign(localStorage, drafts), stored.localStorage);
  await p.page.reload();
  await p.sees(".bar-channel", "Old 語");
  assert.equal((await p.download("Download")).bytes.toString(), stored.text);
  const reader = await blank(t);
  await reader.goto(site().url + stored.fragment);
  assert.equal(await reader.text(), stored.text.replaceAll("\r", ""));
  assert.equal(await reader.page.getByLabel("Published at").inputValue(), "https://quay.test/old.cdf");
});
