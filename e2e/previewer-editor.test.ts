import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "./support/browser.ts";
import { usePreviewer } from "./support/previewer.ts";

const { blank, open, site } = usePreviewer();

test("the editor works before the wasm has arrived, and what was typed is then checked", async (t) => {
  const p = await blank(t);
  const asked = new Promise<() => void>((resolve) => {
    void p.page.route("**/previewer.wasm", (route) => resolve(() => void route.continue()));
  });
  await p.page.goto(site().url);
  await p.editor.press("ControlOrMeta+a");
  await p.page.keyboard.type("<CHANNEL><TITLE>Early</TITLE></CHANNEL>");
  await p.sees("#saved", "Draft saved");
  assert.equal(await p.page.locator(".bar-pane, .token-tag").count(), 0);
  (await asked)();
  await p.sees(".bar-channel", "Early");
  await p.sees(".token-tag", "<TITLE>");
  assert.deepEqual(
    site().requests.filter((path) => /convert|crawler/.test(path)),
    [],
  );
});

test("problems are underlined and explained, and every repair can be undone", async (t) => {
  const p = await open(t);
  const faulty =
    '<CHANNEL HREF="a.html"><TITLE>😀 R & D</TITLE><SCHEDULE ENDDATE="2099-01-01"><INTERVALTIME DAY=1/></SCHEDULE></CHANNEL>';
  await p.paste(faulty);
  await p.sees("#tally", "1 error");

  await p.page.locator(".cm-lintRange-error").hover();
  await p.sees(".cm-diagnostic", "ampersand");
  await assertAccessible(p.page);
  await p.page.locator(".cm-diagnosticAction").click();
  await p.sees(".cm-content", "😀 R &amp; D");

  await p.page.locator(".problem", { hasText: "ENDDATE" }).getByRole("button").last().click();
  await p.sees(".cm-content", "STOPDATE=");
  await p.press("Fix all");
  await p.sees(".cm-content", 'DAY="1"');
  await p.press("Format");
  await p.sees(".cm-line", /^\s+<INTERVALTIME DAY="1"\/>$/);
  await p.page.getByLabel("Interval, Days").fill("2");
  await p.sees(".cm-content", 'DAY="2"');

  for (let step = 0; step < 5; step++) await p.press("Undo");
  assert.equal(await p.text(), faulty);
  await p.page.getByRole("button", { name: "Format" }).press("ControlOrMeta+Shift+Z");
  assert.match(await p.text(), /&amp;.*ENDDATE/);

  await p.page.locator(".token-attribute", { hasText: "HREF" }).hover();
  await p.sees(".help", "The cover page");

  await p.paste('<CHANNEL HREF="a.html"><TITLE>a</TITLE></channel>');
  await p.page.getByLabel("Profile").selectOption("Well-formed XML");
  await p.page.locator('.problem-rule[title^="xml"]').first().waitFor();
});

test("a channel can be written with completion and the keyboard alone", async (t) => {
  const p = await open(t);
  const { keyboard } = p.page;
  async function complete(typed: string, offered: string): Promise<void> {
    await keyboard.type(typed);
    await p.sees(".cm-tooltip-autocomplete [aria-selected]", new RegExp(`^${offered}$`));
    // CodeMirror ignores Enter for the first 75 ms of a list, in case it was meant as a line break.
    await p.page.waitForTimeout(150);
    await keyboard.press("Enter");
  }
  async function fill(text: string): Promise<void> {
    await keyboard.insertText(text);
    await keyboard.press("Tab");
  }
  await p.editor.press("ControlOrMeta+a");
  await keyboard.press("Delete");
  await complete("<ch", "CHANNEL");
  await fill("index.html");
  await fill("Mine");
  await complete("<logo", "LOGO");
  await fill("images/icon.gif");
  await complete("ic", "ICON");
  await keyboard.press("Tab");
  await keyboard.press("Enter");
  await complete("<it", "ITEM");
  await fill("tides.html");
  await keyboard.type("Tides");
  await p.sees(".bar-row", "Tides");
  assert.equal(
    await p.text(),
    `<CHANNEL HREF="index.html">
  <TITLE>Mine</TITLE>
  <LOGO HREF="images/icon.gif" STYLE="ICON"/>
  <ITEM HREF="tides.html">
    <TITLE>Tides</TITLE>
  </ITEM>
</CHANNEL>`,
  );

  await keyboard.press("Escape");
  await keyboard.press("Tab");
  assert.equal(await p.editor.evaluate((editor) => editor === document.activeElement), false, "Tab leaves the editor");
  await p.page.getByRole("tab", { name: "Preview" }).press("ArrowRight");
  await p.sees("#view-contents", "2 pages and 1 logo");
});

test("typing over coloured text keeps within the content security policy", async (t) => {
  const p = await open(t);
  await p.page.getByRole("treeitem", { name: "Tide table" }).click();
  await p.sees(".cm-activeLine", "tides.html");
  await p.editor.press("x");
  await p.sees(".cm-line", /^ {2}x$/);
  await p.editor.press("ControlOrMeta+a");
  await p.page.keyboard.insertText("<CHANNEL>\n\t<TITLE>Typed</TITLE>\n</CHANNEL>");
  await p.sees(".bar-channel", "Typed");
  assert.equal(await p.text(), "<CHANNEL>\n\t<TITLE>Typed</TITLE>\n</CHANNEL>");
});

test("titles, abstracts and URLs are only ever text", async (t) => {
  const p = await open(t);
  const markup = "&lt;img src=x onerror=alert(1)&gt;";
  await p.paste(`<CHANNEL HREF="javascript:alert(1)"><TITLE>${markup}</TITLE><ABSTRACT>${markup}</ABSTRACT>
    <LOGO HREF="javascript:alert(2)" STYLE="IMAGE"/><LOGTARGET HREF=" JaVaScRiPt:alert(3)" METHOD="POST"/>
    <ITEM HREF="data:text/html,x"><USAGE VALUE="ScreenSaver"/></ITEM></CHANNEL>`);
  await p.sees(".window-page h3", "<img src=x onerror=alert(1)>");
  await p.sees(".window-page", "javascript:alert(1)");
  await p.sees("#logos", "IMAGE could not be loaded");
  await p.tab("Contents");
  await p.sees("#view-contents", "javascript:alert(3)");
  await p.page.getByLabel("Published at").fill("https://quay.test/a.cdf");
  await p.tab("Publish");
  await p.sees(".snippet", "&lt;img");
  assert.equal(
    await p.page.locator('main :is([onerror], [href*="script:" i], [href^="data:"], [src*="script:" i])').count(),
    0,
  );
});

for (const [width, colorScheme] of [
  [1440, "light"],
  [1440, "dark"],
  [390, "light"],
  [390, "dark"],
] as const) {
  test(`every view is accessible, and fits, at ${width} pixels in the ${colorScheme} theme`, async (t) => {
    const p = await open(t, { viewport: { width, height: 900 }, colorScheme });
    await p.openSample("Needs repair");
    await p.sees("#logos", "should be 194×32");
    for (const [tab, text] of [
      ["Preview", "broken"],
      ["Contents", "downloaded"],
      ["Publish", "Export"],
    ] as const) {
      await p.tab(tab);
      await p.sees("[role=tabpanel]", text);
      await assertAccessible(p.page);
      assert.equal(await p.page.evaluate("document.documentElement.scrollWidth"), width);
    }
    await p.press("Open…");
    await p.page.getByRole("dialog").waitFor();
    await assertAccessible(p.page);
  });
}

test("settings and the text carry over as a file grows too large for the page to check, and shrinks", async (t) => {
  const p = await open(t, { timezoneId: "Asia/Tokyo" });
  const channel = (title: string, padding: number) =>
    `<CHANNEL><TITLE>${title}</TITLE><!--${"é\n".repeat(padding)}--></CHANNEL>`;
  await p.paste(channel("Small", 0));
  await p.page.getByLabel("Profile").selectOption("Netcaster");
  await p.paste(channel("Large", 50_000));
  await p.sees(".bar-channel", "Large");
  await p.sees(".windows", "JST");
  await p.press("Week");
  await p.page.getByRole("button", { name: "Week", pressed: true }).waitFor();
  await p.press("Undo");
  await p.sees(".bar-channel", "Small");
  assert.equal(await p.page.getByLabel("Profile").inputValue(), "netcaster");
  assert.equal(await p.page.getByRole("button", { name: "Week" }).getAttribute("aria-pressed"), "true");
  await p.press("Redo");
  await p.sees(".bar-channel", "Large");
});
