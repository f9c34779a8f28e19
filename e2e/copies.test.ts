// What a copy looks like and what it can do, in Chromium with the origin switched off: as the
// worker serves it, and as `channelbar crawl` saves it.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import type { Browser, Page } from "playwright-core";
import { assertAccessible, launchBrowser, newVisit } from "./support/browser.ts";
import { type Copies, copyExhibit } from "./support/copies.ts";
import { type Exhibit, likenessPaths, startExhibit, trespasserPaths } from "./support/exhibit.ts";
import { until } from "./support/worker.ts";

const viewport = { width: 800, height: 400 };
const live = new Map<string, Buffer>();
let browser: Browser;
let exhibit: Exhibit;
let copies: Copies;

async function screenshot(page: Page, url: string): Promise<Buffer> {
  await page.goto(url, { waitUntil: "networkidle" });
  // Playwright's own screenshot waits on scripts, which these pages may not run.
  const session = await page.context().newCDPSession(page);
  return Buffer.from((await session.send("Page.captureScreenshot")).data, "base64");
}

async function click(page: Page, selector: string, frame = page.mainFrame()): Promise<void> {
  const box = await (await frame.$(selector))?.boundingBox();
  assert.ok(box, `${selector} is not shown in ${frame.url()}`);
  await page.mouse.click(box.x + 4, box.y + box.height / 2);
}

const showing = (page: Page, text: string) =>
  until(
    `"${text}" to show`,
    async () => {
      const shown = await page.evaluate("document.body?.innerText").catch(() => "");
      return String(shown).includes(text);
    },
    30_000,
  );

before(async () => {
  [browser, exhibit] = await Promise.all([launchBrowser(), startExhibit()]);
  const { context, page } = await newVisit(browser, { viewport, javaScriptEnabled: false });
  for (const path of [...likenessPaths, "/eager.html"]) live.set(path, await screenshot(page, exhibit.origin + path));
  await context.close();

  copies = await copyExhibit(exhibit);
  await exhibit.switchOff();
  assert.equal(exhibit.takeConnections(), 0);
});

after(() => Promise.all([browser?.close(), exhibit?.close(), copies?.close()]));

for (const name of ["the worker's copy", "the folder"]) {
  describe(name, () => {
    let page: Page;
    let root: string;
    let copyOf: (path: string) => string;
    /** Every request that was sent anywhere but into the copy. */
    const strays: string[] = [];

    before(async () => {
      ({ root, of: copyOf } = name === "the folder" ? copies.saved : copies.served);
      const { worker } = copies;
      // The owner is signed in, so a request to the API would have the right to change things.
      const visit = await newVisit(browser, { viewport });
      page = visit.page;
      await page.request.post(`${worker.url}/api/session`, { data: { token: worker.token } });
      assert.equal((await visit.context.cookies()).length, 1);
      visit.context.on("response", (response) => {
        if (!response.url().startsWith(root) && !/^data:|favicon.ico$/.test(response.url()))
          strays.push(response.url());
      });
    });
    after(() => page?.context().close());

    for (const path of likenessPaths) {
      test(`${path} looks as it did live with scripts off`, async () => {
        assert.ok((await screenshot(page, copyOf(path))).equals(live.get(path) as Buffer), "the screenshots differ");
        assert.deepEqual(strays, []);
      });
    }

    test("lazy images show", async () => {
      assert.ok((await screenshot(page, copyOf("/lazy.html"))).equals(live.get("/eager.html") as Buffer));
    });

    test("links, image maps, redirects and fragments stay in the copy", async () => {
      for (const [selector, text, url] of [
        ["#absolute", "Target", `${copyOf("/target.html")}#end`],
        ["img", "Target", copyOf("/target.html")],
        ["#redirect", "Folder", copyOf("/d/")],
      ] as const) {
        await page.goto(copyOf("/links.html"));
        await click(page, selector);
        await showing(page, text);
        assert.equal(page.url(), url);
      }
    });

    test("a link opens its own tab, or leaves its frame", async () => {
      await page.goto(copyOf("/links.html"));
      const [tab] = await Promise.all([page.context().waitForEvent("page"), click(page, "#tab")]);
      await showing(tab, "Target");
      await tab.close();

      await page.goto(copyOf("/frames.html"));
      await click(page, "#whole", page.frames()[1]);
      await showing(page, "Target");
    });

    test("refreshes and stored redirects lead on", async () => {
      for (const [path, text] of [
        ["/meta-refresh.html", "Target"],
        ["/header-refresh.html", "Target"],
        ["/d", "Folder"],
      ] as const) {
        await page.goto(copyOf(path), { waitUntil: "commit" });
        await showing(page, text);
        assert.ok(page.url().startsWith(root));
      }
    });

    test("a link to what was not stored says why, and gives the live address", async () => {
      await page.goto(copyOf("/links.html"));
      await click(page, "#outside");
      await showing(page, "It is on another host");
      const shown = await page.evaluate("[...document.links].filter((a) => a.checkVisibility()).map((a) => a.href)");
      assert.equal((shown as string[])[0], `${exhibit.outsider}/live?a=1&b`);
      if (name === "the folder") await assertAccessible(page);
    });

    test("the contents lead into the copy", async () => {
      await page.goto(name === "the folder" ? `${root}index.html` : root);
      await click(page, `li a[href$="/attributes.html"]`);
      await showing(page, "cell");
    });

    for (const path of trespasserPaths) {
      test(`${path} runs no script, reaches no other host and changes nothing`, async () => {
        await page.goto(copyOf(path));
        if (path === "/leaving.html") await showing(page, "Not in this copy");
        for (const selector of ["#script", "#ping", "#post"]) {
          if (await page.$(selector)) await click(page, selector);
        }
        await page.waitForLoadState("networkidle");
        for (const frame of page.frames()) {
          assert.equal(await frame.evaluate("!!document.documentElement?.hasAttribute('data-ran')"), false);
        }
        assert.deepEqual(strays, []);
        assert.equal(exhibit.takeConnections(), 0);
        assert.ok((await page.context().cookies()).every((cookie) => cookie.name !== "planted"));
      });
    }
  });
}
