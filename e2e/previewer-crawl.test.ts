import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertAccessible } from "./support/browser.ts";
import { startOrigin } from "./support/origin.ts";
import { usePreviewer } from "./support/previewer.ts";
import { startWorker, type Worker } from "./support/worker.ts";

const { blank } = usePreviewer();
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
  await p.press("Open…");
  await p.page.getByLabel("Address to open").fill(`${origin.url}/news.cdf`);
  await p.press("Open address");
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
  await p.press("Delete the copy");
  await p.page.getByRole("heading", { name: "Manifest" }).waitFor({ state: "detached" });
  assert.equal((await worker.owner(copy ?? "")).status, 404);
});

test("a visitor crawls the published file, and is told what is missing", async (t) => {
  const p = await blank(t);
  await p.goto(worker.url);
  await p.tab("Crawl");
  await p.sees("#view-crawl", "sign in as this instance's owner");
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
