// The guide, for a visitor and for the owner, and what the subscribe page says of this instance.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { root } from "../worker/scripts/local.ts";
import { launchBrowser, newVisit, serveFiles } from "./support/browser.ts";
import { answerNext, asOwner, carried, look } from "./support/guide.ts";
import { choose, htmlPage, Publisher, read, storedOnDevice, subscribePage } from "./support/publisher.ts";
import { expectJson, startWorker } from "./support/worker.ts";

const channel = (title: string, head = "") =>
  `<CHANNEL><TITLE>${title}</TITLE><ABSTRACT>All about ${title}.</ABSTRACT>${head}<ITEM HREF="news.html"><TITLE>News</TITLE></ITEM></CHANNEL>`;
const publisher = await new Publisher({
  "/boats.cdf": channel("Boats &lt;i&gt;"),
  "/stars.cdf": channel("Stars"),
  "/diary.cdf": channel("Diary"),
  "/trains.cdf": channel("Trains"),
  "/club.cdf": channel("Club", '<LOGIN METHOD="BASIC" USER="guest" PASS="sesame"/>').replace(
    "news.html",
    "members.html",
  ),
  "/news.html": htmlPage("News"),
  "/members.html": (response, { headers }) =>
    headers.authorization === `Basic ${btoa("guest:sesame")}`
      ? response.writeHead(200, { "Content-Type": "text/html" }).end(htmlPage("Members"))
      : response.writeHead(401, { "WWW-Authenticate": "Basic" }).end(),
}).start();
publisher.headers["Access-Control-Allow-Origin"] = "*";
const browser = await launchBrowser();
const worker = await startWorker({ settings: { MAIL_FROM: "bar@example.org", MAIL_TO: "owner@example.org" } });
after(() => Promise.all([browser.close(), worker.close(), publisher.stop()]));
await worker.subscribe(`${publisher.url}/boats.cdf`, { public: true });
await worker.subscribe(`${publisher.url}/stars.cdf`, { public: true });
await worker.subscribe(`${publisher.url}/diary.cdf`);

test("a visitor searches the public channels and subscribes to one", async () => {
  const { page, errors } = await newVisit(browser);
  await page.goto(`${worker.url}/guide.html`);
  const titles = page.getByRole("heading", { level: 2 });
  await titles.first().waitFor();
  assert.deepEqual(await titles.allInnerTexts(), ["Boats <i>", "Stars"]);
  await look(page, "visitor");
  await page.getByRole("searchbox").fill("about STARS");
  assert.deepEqual(await titles.allInnerTexts(), ["Stars"]);
  await titles.getByRole("link").click();
  await page.getByRole("heading", { name: "Download it" }).waitFor();
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Atom" }).click();
  assert.match((await download).suggestedFilename(), /^stars\./i);
  for (const link of await page.locator(".exports a").all()) {
    const answer = await worker.visitor(`/${await link.getAttribute("href")}`);
    assert.equal(answer.status, 200, await answer.text());
  }
  await page.goBack();
  assert.deepEqual(await titles.allInnerTexts(), ["Stars"]);
  await page.getByRole("link", { name: "Subscribe to Stars" }).click();
  await choose(page, "Keep it offline");
  await storedOnDevice(page);
  assert.deepEqual(errors, []);
});

test("where the instance may not carry a channel, the browser reads it, or the page says why not", async () => {
  const { page } = await newVisit(browser);
  const address = `${publisher.url}/diary.cdf`;
  const { reason } = await expectJson<{ reason: string }>(await worker.visitor(`/instance.json?url=${address}`));
  delete publisher.headers["Access-Control-Allow-Origin"];
  await page.goto(subscribePage(worker.url, address));
  await page.getByText(reason).waitFor();
  assert.ok(await page.getByRole("radio", { name: "Keep it offline" }).isDisabled());
  publisher.headers["Access-Control-Allow-Origin"] = "*";
  await page.reload();
  await page.getByText("This browser copies its pages").waitFor();
  await choose(page, "Tell me when it changes");
  await read(page, "News");
});

test("the owner adds, refreshes and removes a channel, and signs out in every tab", async (t) => {
  const page = await asOwner(t, browser, worker);
  await page.getByRole("listitem").filter({ hasText: "Diary" }).getByText("Private").waitFor();
  const add = async (path: string) => {
    await page.getByLabel("Address of a channel").fill(publisher.url + path);
    await page.getByRole("button", { name: "Add", exact: true }).click();
  };
  await add("/mistyped.cdf");
  await page.getByRole("alert").getByText("404").waitFor();
  await add("/trains.cdf");
  const card = page.getByRole("listitem").filter({ hasText: "Trains" });
  await card.getByText("Ready").waitFor();
  assert.match(await card.innerText(), /Storage\s+[\d.]+ (Ki)?B/);
  const [{ id }] = await carried(worker, `${publisher.url}/trains.cdf`);
  await look(page, "list");

  publisher.files["/trains.cdf"] = (response) => response.writeHead(500).end();
  await card.getByRole("button", { name: "Refresh" }).click();
  await card.getByText("Failed", { exact: true }).waitFor();
  assert.match(await card.getByRole("status").innerText(), /500/);

  await card.getByRole("link", { name: "Settings" }).click();
  await Promise.all([answerNext(page, true), page.getByRole("button", { name: "Remove" }).click()]);
  await page.getByRole("heading", { name: "Channel guide" }).waitFor();
  assert.equal(await card.count(), 0);
  assert.equal((await worker.owner(`/api/channels/${id}`)).status, 404);

  const other = await page.context().newPage();
  await other.goto(page.url());
  await other.getByRole("link", { name: "Diary" }).click();
  await other.getByRole("link", { name: "Open the copy" }).waitFor();
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("heading", { name: "Diary" }).waitFor({ state: "detached" });
  await other.getByRole("heading", { name: "No such channel" }).waitFor();
});

test("an address with a query is published only after a question", async (t) => {
  const [page, url] = [await asOwner(t, browser, worker), `${publisher.url}/post.cdf?key=s3cret`];
  publisher.files["/post.cdf?key=s3cret"] = channel("Post");
  await page.getByLabel("Address of a channel").fill(url);
  await page.getByRole("checkbox", { name: "Public" }).check();
  const add = page.getByRole("button", { name: "Add", exact: true });
  const [question] = await Promise.all([answerNext(page, false), add.click()]);
  assert.match(question, /\?key=s3cret, which may be a private token/);

  await page.goto(subscribePage(worker.url, url));
  await page.getByRole("checkbox", { name: "Make it public" }).check();
  await Promise.all([answerNext(page, false), page.getByRole("button", { name: "Subscribe" }).click()]);
  assert.deepEqual(await carried(worker, url), []);
});

test("Export and Import move the channels to an instance of the other kind", async (t) => {
  const program = join(root, "dist/channelbar");
  const other = await startWorker({ host: worker.host === "serve" ? "workerd" : "serve", program });
  t.after(() => other.close());
  const from = await asOwner(t, browser, worker);
  const [download] = await Promise.all([from.waitForEvent("download"), from.getByText("Export").click()]);
  const to = await asOwner(t, browser, other);
  const [chooser] = await Promise.all([to.waitForEvent("filechooser"), to.getByText("Import").click()]);
  await chooser.setFiles(await download.path());
  await to.getByText(/^Added \d channels/).waitFor();
  await to.getByText("The other instance had MAIL_TO=owner@example.org").waitFor();
  const diary = to.getByRole("listitem").filter({ hasText: "All about Diary" });
  await diary.getByText("Ready").waitFor();
  assert.match(await diary.innerText(), /Private/);
  await look(to, "imported");
});

test("the subscribe page asks what a page's address means, and offers its other feeds", async (t) => {
  const feed = (title: string) =>
    `<rss version="2.0"><channel><title>${title}</title><item><title>News</title><link>${publisher.url}/news.html</link></item></channel></rss>`;
  const link = (title: string, href: string) =>
    `<link rel="alternate" type="application/rss+xml" title="${title}" href="${href}">`;
  Object.assign(publisher.files, {
    "/blog/": htmlPage(
      "Blog",
      `${link("Comments Feed", "comments.xml")}${link("Posts", "feed.xml")}<a href="a.html">A</a>`,
    ),
    "/blog/a.html": htmlPage("A", '<a href="b.html">B</a> <a href="draft.html">Draft</a>'),
    "/blog/b.html": htmlPage("B"),
    "/blog/draft.html": htmlPage("Draft"),
    "/blog/comments.xml": feed("Comments"),
    "/blog/feed.xml": feed("Posts"),
  });
  const [page, url] = [await asOwner(t, browser, worker), `${publisher.url}/blog/`];
  await page.goto(subscribePage(worker.url, url));
  assert.equal(await page.getByLabel("What to copy").inputValue(), "feed");
  assert.match((await page.getByRole("link", { name: "Comments Feed" }).getAttribute("href")) ?? "", /comments\.xml$/);
  await page.getByLabel("What to copy").selectOption("site");
  await page.getByText("every page of the site").waitFor();
  await page.getByText("More about what is copied").click();
  await page.getByLabel("Leave out").fill("*/draft.html");
  await look(page, "subscribe");
  await choose(page, "Tell me when it changes");
  const [{ id, overrides }] = await carried(worker, url);
  assert.deepEqual(overrides, { as: "site", exclude: ["*/draft.html"] });

  await worker.refresh(id);
  await page.goto(subscribePage(worker.url, url));
  await page.getByText("3 pages", { exact: true }).waitFor();
});

test("the owner is asked for a channel's login, filled in from the file", async () => {
  const { page } = await newVisit(browser);
  await page.goto(worker.signInUrl);
  await page.waitForURL(/guide/);
  await page.goto(subscribePage(worker.url, `${publisher.url}/club.cdf`));
  assert.equal(await page.getByLabel("User name").inputValue(), "guest");
  await choose(page, "Keep it offline");
  await storedOnDevice(page);
  await read(page, "News", "Members");
});

test("from a plain file server, the guide says that there is no worker", async (t) => {
  const site = await serveFiles();
  t.after(() => site.close());
  const { page, errors } = await newVisit(browser);
  await page.goto(`${site.url}guide.html`);
  await page.getByText("only static files").waitFor();
  assert.deepEqual(errors, []);
});
