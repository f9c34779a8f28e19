// A channel's own page in the guide: its copy, history, page views and settings.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { launchBrowser, newVisit } from "./support/browser.ts";
import { answerNext, asOwner, carried, look, openTab } from "./support/guide.ts";
import { htmlPage, Publisher } from "./support/publisher.ts";
import { expectJson, startWorker } from "./support/worker.ts";

const publisher = await new Publisher({}).start();
const browser = await launchBrowser();
const worker = await startWorker({ settings: { MAIL_FROM: "bar@example.org", MAIL_TO: "owner@example.org" } });
after(() => Promise.all([browser.close(), worker.close(), publisher.stop()]));

const topics = ["tides", "ferries", "moorings", "weather"];

/** Publishes a channel of four pages in a folder of its own, and gives its address. */
function publish(name: string, extra = ""): string {
  const items = topics.map(
    (topic) => `<ITEM HREF="${topic}.html"><TITLE>${topic}</TITLE><LOG VALUE="document:view"/></ITEM>`,
  );
  publisher.files[`/${name}/news.cdf`] =
    `<CHANNEL><TITLE>${name}</TITLE><LOGTARGET HREF="log" METHOD="POST"/>${items.join("")}${extra}</CHANNEL>`;
  for (const topic of topics) {
    publisher.files[`/${name}/${topic}.html`] = htmlPage(topic, `<p>The report on ${topic} comes at six this evening.`);
  }
  return `${publisher.url}/${name}/news.cdf`;
}

const mailMode = async (id: string) =>
  (await expectJson<{ mode: string }>(await worker.owner(`/api/channels/${id}/mail`))).mode;

async function save(page: Page): Promise<void> {
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByText("Saved.", { exact: true }).waitFor();
}

test("the page leads into the copy, and says what is left out", async (t) => {
  const { id } = await worker.subscribe(publish("Harbour", '<ITEM HREF="gone.html"/>'));
  const page = await asOwner(t, browser, worker);
  await page.getByRole("link", { name: "Harbour" }).click();
  await page.getByText("The site says that it does not exist.").click();
  await page.getByRole("link", { name: "gone.html" }).waitFor();
  await look(page, "copy");
  await openTab(page, id, "Page views");
  await page.getByText("A private channel takes no logs").waitFor();
  assert.doesNotMatch(await page.locator("main").innerText(), /LOGTARGET/);
  await page.getByRole("link", { name: "Open the copy" }).click();
  await page.getByRole("link", { name: "ferries" }).click();
  await page.getByText("The report on ferries").waitFor();
});

test("settings lose nothing that was typed or stored", async (t) => {
  const { id } = await worker.subscribe(publish("Club"), { username: "me", password: "old" });
  const page = await asOwner(t, browser, worker);
  await openTab(page, id, "Settings");
  await page.getByLabel("Minutes between updates").fill("90");
  await page.getByLabel("Link depth").fill("0");
  await page.getByLabel("Largest size").fill("2.5");
  await page.getByLabel("Leave out").fill("*.pdf\n*.zip");
  await page.getByLabel("Also store the sound").check();
  await page.getByLabel("Then one a month").fill("6");
  await page.getByLabel("Password").fill("new");
  await page.getByLabel("After an update").selectOption("changes");
  await page.getByLabel("Time zone").fill("Mars/Olympus");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("alert").getByText("not a time zone").waitFor();
  assert.equal(await mailMode(id), "off");
  await look(page, "settings");

  await worker.owner(`/api/channels/${id}`, { method: "PATCH", json: { intervalMinutes: 30 } });
  await page.getByRole("button", { name: "Refresh" }).click();
  await page.getByText("Every 30 minutes").waitFor();
  await page.getByRole("link", { name: "All channels" }).click();
  await page.goBack();
  await page.getByLabel("Time zone").fill("Europe/Paris");
  await save(page);
  await page.getByText(/^Every (1 hour|90)/).waitFor();
  const overrides = {
    intervalMinutes: 90,
    level: 0,
    maxBytes: 2.5 * 2 ** 20,
    exclude: ["*.pdf", "*.zip"],
    enclosures: true,
  };
  const exported = await worker.owner(`/api/transfer?secrets=true&channel=${id}`);
  const [{ url, ...stored }] = (await expectJson<{ channels: Record<string, unknown>[] }>(exported)).channels;
  assert.deepEqual(stored, {
    ...overrides,
    timeZone: "Europe/Paris",
    username: "me",
    password: "new",
    mail: "changes",
    history: { days: 7, weeks: 13, months: 6, open: false },
  });

  await page.getByLabel("After an update").selectOption("off");
  await page.getByLabel("Link depth").fill("");
  await save(page);
  assert.equal(await mailMode(id), "off");
  assert.ok(!("level" in ((await worker.status(id)).overrides as object)));
});

test("history has a page's versions and its changed words, for visitors once it is opened", async (t) => {
  const { id } = await worker.subscribe(publish("Gazette"), { public: true });
  publisher.files["/Gazette/tides.html"] = htmlPage(
    "tides",
    "<p>The report on tides comes at &lt;b&gt;nine this evening.",
  );
  await worker.refresh(id);
  const page = await asOwner(t, browser, worker);
  await openTab(page, id, "History");
  await page.getByText("1 changed").waitFor();
  await look(page, "history");
  await page.getByRole("link", { name: "What changed" }).click();
  await page.getByRole("link", { name: "tides.html" }).click();
  assert.deepEqual(
    [(await page.locator("del").innerText()).trim(), (await page.locator("ins").innerText()).trim()],
    ["six", "<b>nine"],
  );
  await look(page, "words");
  const words = page.url();
  await page.locator(".versions li").last().getByRole("link").click();
  await page.getByText("comes at six").waitFor();

  const visit = await newVisit(browser);
  t.after(() => visit.context.close());
  await visit.page.goto(words);
  await visit.page.getByText("not open to visitors").waitFor();
  await page.goto(words);
  await openTab(page, id, "Settings");
  await page.getByLabel("Let visitors see the history").check();
  await save(page);
  await visit.page.reload();
  await visit.page.locator("ins").waitFor();
});

test("a held update is explained, accepted, and the copy before it kept until it is deleted", async (t) => {
  const url = `${publisher.url}/Manual/`;
  publish("Manual");
  publisher.files["/Manual/"] = htmlPage(
    "Manual",
    topics.map((topic) => `<a href="${topic}.html">${topic}</a>`).join(" "),
  );
  const { id } = await worker.subscribe(url);
  for (const topic of topics) delete publisher.files[`/Manual/${topic}.html`];
  const page = await asOwner(t, browser, worker);
  await openTab(page, id, "History");
  await page.getByRole("button", { name: "Refresh" }).click();
  await page.getByText("Held", { exact: true }).waitFor();
  await look(page, "held");
  await Promise.all([answerNext(page, true), page.getByRole("button", { name: "Accept the update" }).click()]);
  await page.getByText("Ready", { exact: true }).waitFor();
  const before = page.locator(".versions li").filter({ hasText: "Kept until deleted" });
  await Promise.all([answerNext(page, true), before.getByRole("button", { name: "Delete" }).click()]);
  await before.waitFor({ state: "detached" });
});

test("making a channel public carries its settings over without its login, and offers to remove the old one", async (t) => {
  const url = publish("Diary");
  const { id } = await worker.subscribe(url, { username: "me", password: "sesame", intervalMinutes: 120 });
  await worker.owner(`/api/channels/${id}/mail`, { method: "PUT", json: { mode: "changes" } });
  const page = await asOwner(t, browser, worker);
  await openTab(page, id, "Settings");
  await page.getByRole("button", { name: "Make it public" }).click();
  await page.getByText(`${worker.url}/copy/${id}/`).waitFor();
  await page.getByText("login or unpublished source is not carried over").waitFor();
  await look(page, "publishing");
  await page.getByRole("button", { name: "Add the public channel" }).click();
  await page.getByText("Ready", { exact: true }).waitFor();
  await Promise.all([answerNext(page, true), page.getByRole("button", { name: "Remove the private one" }).click()]);
  await page.getByText("also has a private channel").waitFor({ state: "detached" });
  const [made, ...others] = await carried(worker, url);
  assert.deepEqual(
    [made.public, made.overrides, await mailMode(made.id), others],
    [true, { intervalMinutes: 120 }, "changes", []],
  );
  assert.doesNotMatch(await (await worker.owner(`/api/transfer?secrets=true&channel=${made.id}`)).text(), /sesame/);
});

test("the menu and the chart of page views name the same item in every period", async (t) => {
  const { id } = await worker.subscribe(publish("Quay"), { public: true });
  const views = (topic: string, daysAgo: number, count: number) => {
    const [year, month, day] = new Date(Date.now() - daysAgo * 864e5).toISOString().slice(0, 10).split("-");
    const lines = Array.from({ length: count }, (_, i) => `N 0 ${month}-${day}-${year} 06:41:1${i} 00:01:15`);
    return `#Fields: s-URI\n${publisher.url}/Quay/${topic}.html\n#Fields: c-context c-cache c-date c-time c-duration\n${lines.join("\n")}\n`;
  };
  await expectJson(
    await worker.visitor(`/log/${id}`, { method: "POST", body: views("tides", 20, 5) + views("ferries", 2, 2) }),
  );
  const page = await asOwner(t, browser, worker);
  await openTab(page, id, "Page views");
  const item = page.getByLabel("Item", { exact: true });
  for (const [title, count] of [
    ["ferries", 2],
    ["tides", 0],
  ] as const) {
    await page.getByLabel("Period").selectOption("30");
    await item.selectOption({ label: title });
    await page.getByLabel("Period").selectOption("7");
    await page.getByText(`${count} online views`, { exact: true }).waitFor();
    assert.equal(await item.locator(":checked").innerText(), title);
  }
  await look(page, "views");
});
