// The guide, for a visitor and for the owner, and what the subscribe page says of this instance.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertAccessible, launchBrowser, newVisit, serveFiles } from "./support/browser.ts";
import { choose, htmlPage, Publisher, read, storedOnDevice, subscribePage } from "./support/publisher.ts";
import { expectJson, type Status, startWorker, until } from "./support/worker.ts";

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
  await assertAccessible(page);
  await page.getByRole("searchbox").fill("about STARS");
  assert.deepEqual(await titles.allInnerTexts(), ["Stars"]);
  for (const link of await page.locator(".exports a").all()) {
    const answer = await worker.visitor(`/${await link.getAttribute("href")}`);
    assert.equal(answer.status, 200, await answer.text());
  }
  await page.getByRole("link", { name: "Subscribe to Stars" }).click();
  await choose(page, "Keep it offline");
  await storedOnDevice(page);
  assert.deepEqual(errors, []);
});

test("where the instance may not carry a channel, the page says why and offers the rest", async () => {
  const { page } = await newVisit(browser);
  const address = `${publisher.url}/diary.cdf`;
  const { reason } = await expectJson<{ reason: string }>(await worker.visitor(`/instance.json?url=${address}`));
  await page.goto(subscribePage(worker.url, address));
  assert.ok(await page.getByRole("radio", { name: reason }).isDisabled());
  await choose(page, "Tell me when it changes");
  await read(page, "News");
});

test("the owner adds, adjusts, refreshes and removes a channel", async () => {
  const { page } = await newVisit(browser);
  await page.goto(worker.signInUrl);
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
  assert.match(await card.innerText(), /Storage\s+[\d.]+ k?B/);
  const listed = await expectJson<{ channels: Status[] }>(
    await worker.owner(`/api/channels?url=${publisher.url}/trains.cdf`),
  );
  const { id } = listed.channels[0];

  await card.getByRole("button", { name: "Settings" }).click();
  await card.getByLabel("Minutes between updates").fill("90");
  await card.getByLabel("Link depth").fill("0");
  await card.getByLabel("Largest size").fill("2.5");
  await card.getByLabel("After an update").selectOption("changes");
  await assertAccessible(page);
  await card.getByRole("button", { name: "Save" }).click();
  await card.locator(".panel").waitFor({ state: "detached" });
  assert.deepEqual((await worker.status(id)).overrides, { intervalMinutes: 90, level: 0, maxBytes: 2_500_000 });
  assert.equal((await expectJson<{ mode: string }>(await worker.owner(`/api/channels/${id}/mail`))).mode, "changes");

  await until("the channel to rest", async () => (await worker.status(id)).state === "ready");
  publisher.files["/trains.cdf"] = (response) => response.writeHead(500).end();
  await card.getByRole("button", { name: "Refresh" }).click();
  await card.getByText("Failed", { exact: true }).waitFor();
  assert.match(await card.getByRole("status").innerText(), /500/);

  page.once("dialog", (dialog) => dialog.accept());
  await card.getByRole("button", { name: "Remove" }).click();
  await card.waitFor({ state: "detached" });
  assert.equal((await worker.owner(`/api/channels/${id}`)).status, 404);

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("heading", { name: "Diary" }).waitFor({ state: "detached" });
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
