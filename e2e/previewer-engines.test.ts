// The previewer's main paths in every engine, from a plain file server under a sub-path.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { serveFiles, siteDirectory } from "./support/browser.ts";
import { inEachEngine, Tab } from "./support/engines.ts";

const site = await serveFiles(siteDirectory, "/tools/");
after(() => site.close());

inEachEngine("the previewer", (engine) => {
  let tab: Tab;
  before(async () => {
    tab = await Tab.open(engine, { width: 1440, height: 900 });
    await tab.goto(site.url);
    await tab.sees("#logos", "ICON 16×16");
  });
  after(() => tab.close());

  test("crawls the sample with no instance, and shows a copied page with its style and picture", async () => {
    await tab.click("[role=tab]", "Crawl");
    await tab.click("button", "Crawl it");
    await tab.click("button", "Show it in the bar");
    await tab.click(".bar-row", "Tide");
    await tab.until("location.pathname.endsWith('/tides.html') && document.readyState === 'complete'", [0]);
    assert.match(await tab.evaluate<string>("location.pathname", [0]), /^\/tools\/trial\/copy\//);
    assert.ok(await tab.evaluate("document.styleSheets[0].cssRules.length > 0", [0]));
    assert.ok(
      await tab.evaluate(
        "document.images.length > 0 && [...document.images].every((image) => image.naturalWidth)",
        [0],
      ),
    );
  });

  test("repairs a file", async () => {
    await tab.click("button", "Open…");
    await tab.click(".gallery button", "Needs repair");
    await tab.sees("#tally", "error");
    const before = await tab.evaluate("document.getElementById('tally').textContent");
    await tab.click("button", "Fix all");
    await tab.until(`document.getElementById("tally").textContent !== ${JSON.stringify(before)}`);
  });

  test("keeps what is typed through a reload, and shares it", async () => {
    await tab.click(".cm-content");
    await tab.press("Control", "a");
    await tab.type("<channel><title>Quay</title></channel>");
    await tab.sees(".bar-channel", "Quay");
    await tab.sees("#saved", "Draft saved");
    if (engine === "WebKit") await tab.sees("#toast", "seven days");
    await tab.reload();
    await tab.sees(".bar-channel", "Quay");
    await tab.click("button", "Share");
    await tab.sees("#toast", "Link copied");
    await tab.click("button", "Open…");
    await tab.press("Control", "v");
    const link = await tab.until<string>("document.getElementById('open-url').value");
    await tab.evaluate("localStorage.clear()");
    await tab.goto(`${site.url}rules.html`);
    await tab.goto(link);
    await tab.sees(".bar-channel", "Quay");
  });
});
