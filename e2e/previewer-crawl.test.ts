import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertAccessible } from "./support/browser.ts";
import { startOrigin } from "./support/origin.ts";
import { usePreviewer } from "./support/previewer.ts";
import { startWorker, type Worker } from "./support/worker.ts";

const { blank, open } = usePreviewer();
let worker: Worker;
let origin: Awaited<ReturnType<typeof startOrigin>>;
let releaseSlowPage: () => void;
const slowPageReleased = new Promise<void>((resolve) => {
  releaseSlowPage = resolve;
});

before(async () => {
  origin = await startOrigin({
    "/robots.txt": "User-agent: *\nDisallow: /private.html",
    "/news.cdf": '<CHANNEL HREF="index.html"><TITLE>Published</TITLE></CHANNEL>',
    "/japanese.cdf": Buffer.from("<CHANNEL><TITLE>\x93\xfa\x96\x7b</TITLE></CHANNEL>", "latin1"),
    "/feed.xml": "<rss><channel><title>News</title><item><link>http://quay.test/1</link></item></channel></rss>",
    "/members.html": (request, response) => {
      if (request.headers.authorization === `Basic ${btoa("ann:secret")}`) response.end("<h1>Members</h1>");
      else response.writeHead(401, { "WWW-Authenticate": 'Basic realm="club"' }).end();
    },
    "/index.html": "<h1>Cover page</h1>",
    "/slow.html": async (_, response) => {
      await slowPageReleased;
      response.writeHead(200, { "Content-Type": "text/html" }).end(`<p>${"long ".repeat(1000)}`);
    },
  });
  worker = await startWorker({ settings: { PUBLIC_HOSTS: "127.0.0.1" } });
});
after(() => Promise.all([worker.close(), origin.close()]));

test("the owner crawls the text in the editor, sorts the manifest and opens the copy", async (t) => {
  const subscription = await worker.subscribe(`${origin.url}/news.cdf`);
  const p = await blank(t);
  await p.page.goto(worker.signInUrl);
  await p.page.waitForURL(/guide/);
  await p.goto(worker.url);

  // The origin does not allow CORS, so this goes through the worker.
  await p.openAddress(`${origin.url}/japanese.cdf`);
  await p.sees("#open-status", "choose the encoding");
  await p.page.getByLabel("Encoding").selectOption("shift_jis");
  await p.sees(".bar-channel", "日本");
  await p.openAddress(`${origin.url}/feed.xml`);
  await p.sees("#toast", "made from an RSS feed");
  assert.equal(await p.page.getByLabel("Published at").inputValue(), "");
  await p.openAddress(`${origin.url}/news.cdf`);
  await p.sees(".bar-channel", "Published");

  await p.paste(
    '<CHANNEL HREF="index.html"><TITLE>Unpublished</TITLE><ITEM HREF="slow.html"/><ITEM HREF="private.html"/></CHANNEL>',
  );
  await p.tab("Crawl");
  await p.press("Crawl it");
  await p.page.getByRole("progressbar").waitFor();
  releaseSlowPage();
  await p.sees("#view-crawl tr", /private\.html.*skipped: robots/);
  await assertAccessible(p.page);
  await p.press("Size");
  await p.press("Size");
  await p.sees("#view-crawl tbody tr:first-child", /slow\.html.*4\.9 KiB/);

  const copy = await p.page.getByRole("link", { name: "Open the copy" }).getAttribute("href");
  assert.match(await (await worker.owner(copy ?? "")).text(), /Cover page/);
  assert.equal((await worker.visitor(copy ?? "")).status, 404);
  assert.equal((await worker.status(subscription.id)).title, "Published", "the real subscription is untouched");

  await p.paste('<CHANNEL HREF="index.html"><TITLE>Shorter</TITLE></CHANNEL>');
  await p.press("Crawl it");
  await p.sees("#view-crawl", "0 skipped");
  const { nextUpdate } = await worker.status(copy?.split("/")[2] ?? "");
  assert.ok(Date.parse(nextUpdate ?? "") > Date.now() + 365 * 86_400_000, `a trial is due at ${nextUpdate}`);
  await p.page.reload();
  await p.ready();
  await p.tab("Crawl");
  await p.press("Delete the copy");
  await p.page.getByRole("heading", { name: "Trial copies" }).waitFor({ state: "detached" });
  assert.equal((await worker.owner(copy ?? "")).status, 404);
});

test("a visitor crawls the published file, and is told what is missing", async (t) => {
  const p = await blank(t);
  await p.goto(worker.url);
  await p.tab("Crawl");
  await p.sees("#view-crawl", "a public copy of the published file");
  await p.page.getByLabel("Published at").fill("");
  await p.press("Crawl it");
  await p.sees("#view-crawl .notice", "Fill in “Published at”");
  await p.page.getByLabel("Published at").fill(`${origin.url}/news.cdf`);
  await p.press("Crawl it");
  await p.sees("#view-crawl tr", "index.html");
});

test("the owner is asked for the name and password of a channel with LOGIN", async (t) => {
  const p = await blank(t);
  await p.page.goto(worker.signInUrl);
  await p.page.waitForURL(/guide/);
  await p.goto(worker.url);
  await p.paste(`<CHANNEL HREF="${origin.url}/members.html"><TITLE>Club</TITLE><LOGIN/></CHANNEL>`);
  await p.tab("Crawl");
  await p.press("Crawl it");
  await p.page.getByRole("textbox", { name: "Name" }).fill("ann");
  await p.page.getByLabel("Password").fill("secret");
  await p.press("Crawl it");
  await p.sees("#view-crawl tr", /members\.html.*new/);
});

test("with no instance, a folder that is not published is crawled, shown and zipped", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "channelbar-site-"));
  t.after(() => rm(folder, { recursive: true }));
  for (const [name, text] of Object.entries({
    "site/news/quay.cdf": `<CHANNEL HREF="../"><TITLE>Quay</TITLE><ITEM HREF="/tides" LEVEL="1"><TITLE>Tides</TITLE></ITEM></CHANNEL>`,
    "site/index.html": "<h1>Cover</h1>",
    "site/tides/index.html": `<link rel=stylesheet href="/a b.css"><h1>High water</h1><a href=gone.html>more</a>`,
    "site/a b.css": "h1{color:teal}",
  })) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), text);
  }
  const p = await open(t);
  await p.page.setInputFiles("#pick-folder", join(folder, "site"));
  await p.sees(".bar-channel", "Quay");
  await p.tab("Crawl");
  await p.press("Crawl it");
  await p.sees("#view-crawl .card", /Dead links.*tides\/gone\.html.*does not exist/);
  await p.sees("#view-crawl .facts", /\d+ B in 4 files/);
  await assertAccessible(p.page);
  await writeFile(join(folder, "copy.zip"), (await p.download("Download as a zip")).bytes);

  await p.press("Show it in the bar");
  await p.page.locator(".bar-row", { hasText: "Tides" }).click();
  const heading = p.page.frameLocator(".window-copy").getByText("High water");
  assert.equal(await heading.evaluate((shown) => getComputedStyle(shown).color), "rgb(0, 128, 128)");
  await assertAccessible(p.page);
  assert.deepEqual(p.visit.blocked, []);

  execFileSync("python3", ["-m", "zipfile", "-e", "copy.zip", "copy"], { cwd: folder });
  await p.page.goto(pathToFileURL(join(folder, "copy/index.html")).href);
  await p.page.getByRole("link", { name: "Tides" }).click();
  assert.equal(await p.page.locator("h1").evaluate((shown) => getComputedStyle(shown).color), "rgb(0, 128, 128)");
});
