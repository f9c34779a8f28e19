import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { assertAccessible, siteDirectory } from "./support/browser.ts";
import { usePreviewer } from "./support/previewer.ts";

const { open, site } = usePreviewer();
const corpus = process.env.CHANNELBAR_CORPUS;

test("a real 1997 channel shows its title, its windows as of 1998 and its own logos", { skip: !corpus }, async (t) => {
  const p = await open(t);
  await p.paste(await readFile(join(corpus ?? "", "ast-channel/channel.cdf"), "utf8"));
  await p.sees(".bar-channel", "AST Channel");
  await p.sees("#schedule", "ran out on 31 December 1999");
  await p.page.getByLabel("From", { exact: true }).fill("1998-06-01");
  await p.sees(".windows", "Mon 1 Jun 1998");
  assert.deepEqual(await p.page.locator(".windows li").allTextContents(), [
    "Mon 1 Jun 1998 02:00-05:00 UTC",
    "Mon 1 Jun 1998 08:00-11:00 UTC",
    "Mon 1 Jun 1998 14:00-17:00 UTC",
    "Mon 1 Jun 1998 20:00-23:00 UTC",
    "Tue 2 Jun 1998 02:00-05:00 UTC",
  ]);
  await p.sees("#logos", "IMAGE could not be loaded");
  await p.page.setInputFiles("#pick-logo-folder", join(corpus ?? "", "ast-channel"));
  await p.sees("#logos", /IMAGE 80×32.*ICON 16×16/);
});

test("the bar has the period's sizes, and it and the source follow each other", async (t) => {
  const p = await open(t);
  const row = (name: string) => p.page.getByRole("treeitem", { name });
  await p.sees("#logos", "IMAGE 80×32IMAGE-WIDE 194×32ICON 16×16");
  const size = async (selector: string) => {
    const box = await p.page.locator(selector).first().boundingBox();
    return `${box?.width}x${box?.height}`;
  };
  const parts = [
    ".bar-button img",
    ".bar-banner .bar-logo",
    ".bar-icon",
    ".bar-button .bar-gleam",
    ".bar-icon .bar-gleam",
  ];
  assert.deepEqual(await Promise.all(parts.map(size)), ["80x32", "194x32", "16x16", "14x14", "7x7"]);
  assert.equal(await row("Tide table").getAttribute("title"), "High and low water for the week.");

  await p.page.getByLabel("Gleam on changes since").fill("2026-11-01");
  await row("new Notices to mariners").click();
  await row("new Dredging in the fairway").waitFor();
  assert.equal(await row("North buoy unlit").locator(".bar-gleam").count(), 0);

  await row("North buoy unlit").click();
  await p.sees(".cm-activeLine", "notices/buoy.html");
  await p.editor.press("Delete");
  await row("North buoy unlit").waitFor({ state: "detached" });
  await p.page.locator(".cm-line", { hasText: "Inshore forecast" }).click();
  await p.sees('.bar-row[aria-selected="true"]', "Inshore forecast");

  await row("Inshore forecast").press("ArrowDown");
  await p.page.keyboard.press("ArrowLeft");
  await row("Dredging").waitFor({ state: "detached" });
  await p.page.keyboard.press("End");
  await p.page.keyboard.press("Enter");
  await p.sees(".window-page h3", "Visitors' moorings");

  // A closed channel shows its title, and its logo only under the pointer.
  await row("Harbour & Tides").press("ArrowLeft");
  await row("Tide table").waitFor({ state: "detached" });
  await p.page.getByLabel("Published at").click();
  const opacity = () => p.page.locator(".bar-banner").evaluate((banner) => getComputedStyle(banner).opacity);
  assert.equal(await opacity(), "0");
  await row("Harbour & Tides").hover();
  assert.equal(await opacity(), "1");
});

test("a dropped logo stands in for one that is not published, and its size is judged", async (t) => {
  const p = await open(t);
  await p.page.getByLabel("Published at").fill("");
  await p.paste('<CHANNEL><TITLE>New</TITLE><LOGO HREF="art/mine.gif" STYLE="IMAGE"/></CHANNEL>');
  await p.sees("#logos", "IMAGE could not be loaded");
  for (const [file, verdict] of [
    ["icon", "is 16×16, should be 80×32"],
    ["bar", "IMAGE 80×32"],
  ] as const) {
    const bytes = [...(await readFile(join(siteDirectory, `samples/harbour/images/${file}.gif`)))];
    const dataTransfer = await p.page.evaluateHandle((bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], "mine.gif"));
      return transfer;
    }, bytes);
    await p.editor.dispatchEvent("drop", { dataTransfer });
    await p.sees("#logos", verdict);
  }
  assert.doesNotMatch(await p.text(), /GIF8/);
});

test("the schedule is drawn in the viewer's zone, a lane for each, and the form edits it", async (t) => {
  const p = await open(t, { timezoneId: "Europe/London" });
  await p.sees(".sentence", "Three times a day: 02:00-06:00, 10:00-14:00 and 18:00-22:00");
  await p.page.getByLabel("Latest, Hours").fill("1");
  await p.sees("#schedule .notice", "This schedule is broken");
  await p.sees(".cm-content", '<LATESTTIME HOUR="1"/>');

  await p.openSample("Several schedules");
  await p.page.getByLabel("From", { exact: true }).fill("2027-03-22");
  await p.press("Week");
  await p.page.locator(".lane-name", { hasText: "Planets this week" }).click();
  await p.sees(".windows", "Fri 26 Mar 2027 09:00-17:00 GMTFri 2 Apr 2027 10:00-18:00 BST");
  const lanes = await p.page.locator(".lane").evaluateAll((lanes) => lanes.map((lane) => lane.childElementCount));
  assert.deepEqual([lanes.length, lanes[0], lanes[2]], [3, 7, 1]);
  await p.page.getByLabel("Time zone").selectOption("Asia/Tokyo");
  await p.sees(".windows", "Fri 26 Mar 2027 18:00 to 27 Mar 02:00 JST");
});

test("each kind of channel shows its own parts", async (t) => {
  const p = await open(t);
  await p.openSample("Desktop item");
  const box = await p.page.locator(".desktop-item img").boundingBox();
  assert.deepEqual([box?.width, box?.height], [160, 120]);
  await p.paste(`<CHANNEL><ITEM HREF="clouds.html"><USAGE VALUE="DesktopComponent">
    <WIDTH VALUE="300"/><HEIGHT VALUE="180"/></USAGE></ITEM></CHANNEL>`);
  assert.equal(
    await p.page.getByLabel("Published at").inputValue(),
    "",
    "pasted text does not keep a sample's address",
  );
  await p.page.getByLabel("Published at").fill(`${site().url}samples/observatory/mine.cdf`);
  await p.press("Show the page");
  assert.equal(await p.page.locator(".desktop-item iframe").getAttribute("sandbox"), "");
  await p.page.frameLocator(".desktop-item iframe").getByText("Thin cloud").waitFor();

  await p.tab("Contents");
  for (const [sample, expected] of [
    ["Harbour", /7 pages and 3 logos, and pages on the same host up to 1 link away/],
    ["Several schedules", /Mail.*letter\.html.*Page-hit logging.*2 items.*3 days/],
    ["Screen saver", /Screen saver.*moon\.html.*Hidden/],
    ["Members only", /Login.*name and password.*Nothing: it opens online/],
    ["Software update", /Star Atlas 2\.1.*2,1,0,0.*Winnt 4,0,0,0 and later/],
    ["March 1997 draft", /The harbour office.*tides, weather, boats.*HI/],
  ] as const) {
    await p.openSample(sample);
    await p.sees("#view-contents", expected);
  }
  await assertAccessible(p.page);
  await p.press("Upgrade");
  await p.sees(".cm-content", "<TITLE>Old Harbour</TITLE>");
});

test("the Publish tab gives a button for the chosen style and instance", async (t) => {
  const p = await open(t, { permissions: ["clipboard-read", "clipboard-write"] });
  await p.tab("Publish");
  await p.sees("#view-publish .notice", "would subscribe to the sample");
  assert.equal(await p.page.locator(".snippet").count(), 0);
  const channel = `${site().url}index.html`;
  await p.page.getByLabel("Published at").fill(channel);
  const sample = p.page.getByRole("link", { name: "Add Active Channel" });
  assert.equal(await sample.getAttribute("href"), `${site().url}subscribe.html?url=${encodeURIComponent(channel)}`);

  await p.press("Badge, 88×31");
  await p.page.getByLabel("instance").fill("https://bar.test/");
  await p.sees(".snippet", "https://bar.test/buttons/badge.svg");
  await p.sees(".snippet", `<link rel="alternate" type="application/x-cdf" href="${channel}"`);
  await p.press("Copy: The button, for your page");
  await p.sees("#toast", "Copied");
  assert.match(
    await p.page.evaluate(() => navigator.clipboard.readText()),
    /^<a href="https:\/\/bar\.test\/subscribe\.html/,
  );

  await p.page.getByLabel("Published at").fill("");
  await p.sees("#view-publish .notice", "Fill in “Published at”");
  assert.deepEqual(p.visit.blocked, []);

  await p.page.getByLabel("instance").fill(site().url);
  await p.page.getByLabel("Published at").fill("https://quay.test/a.cdf");
  await p.sees("#reach", "Visitors could not read this channel");
  await p.page.getByLabel("Published at").fill(`${site().url}absent.cdf`);
  await p.sees("#reach", "status 404");
  assert.match(p.visit.errors.splice(0).join(), /404/);
});

test("retyping a number in the schedule form changes only that number", async (t) => {
  const p = await open(t);
  const text = (hour: string) =>
    `<Channel>\n<Schedule>\n<LatestTime Hour='${hour}' /> <!-- before the boats -->\n<IntervalTime Day="1"/>\n</Schedule>\n</Channel>`;
  await p.paste(text("5"));
  await p.sees(".sentence", "05:00");
  const field = p.page.getByLabel("Latest, Hours");
  for (const key of ["End", "Backspace", "7"]) await field.press(key);
  await p.sees(".sentence", "07:00");
  assert.equal(await p.text(), text("7"));
  for (const key of ["Backspace", "Tab"]) await field.press(key);
  await p.page.locator(".cm-line", { hasText: "LatestTime" }).waitFor({ state: "detached" });
});

test("Fix all moves an element with its comments", async (t) => {
  const p = await open(t);
  const [item, title] = [
    '<!-- news -->\n<ITEM HREF="a.html"/>\n',
    "<!-- short -->\n<TITLE>Quay</TITLE> <!-- ours -->\n",
  ];
  await p.paste(`<CHANNEL HREF="index.html">\n${item}${title}</CHANNEL>`);
  await p.sees("#problems", "Move it above the items");
  await p.press("Fix all");
  await p.page.getByRole("button", { name: "Move it above the items" }).waitFor({ state: "detached" });
  assert.ok((await p.text()).includes(title + item), await p.text());
});
