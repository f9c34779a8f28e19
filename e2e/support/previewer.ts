// The previewer as a user drives it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, type TestContext } from "node:test";
import { gzipSync } from "node:zlib";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { type FileServer, launchBrowser, newVisit, serveFiles, siteDirectory, type Visit } from "./browser.ts";

/** What a host that compresses would send for these paths of the site. */
export async function gzippedSize(paths: string[]): Promise<number> {
  const files = await Promise.all(
    paths.map((path) => readFile(join(siteDirectory, path === "/" ? "index.html" : path))),
  );
  return files.reduce((sum, file) => sum + gzipSync(file).length, 0);
}

export class Previewer {
  readonly page: Page;
  readonly editor: Locator;

  constructor(readonly visit: Visit) {
    this.page = visit.page;
    this.editor = this.page.getByRole("textbox", { name: "Channel source" });
  }

  async goto(url: string): Promise<void> {
    await this.page.goto(url);
    await this.ready();
  }

  ready(): Promise<void> {
    return this.page.locator("#tally .badge").first().waitFor();
  }

  /** Waits until an element that matches shows the text. */
  sees(selector: string, text: string | RegExp): Promise<void> {
    return this.page.locator(selector).filter({ hasText: text }).first().waitFor();
  }

  press(name: string): Promise<void> {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  tab(name: string): Promise<void> {
    return this.page.getByRole("tab", { name }).click();
  }

  /** Replaces the whole text, by a paste. */
  async paste(text: string): Promise<void> {
    await this.editor.press("ControlOrMeta+a");
    await this.pasteAtCursor(text);
  }

  async pasteAtCursor(text: string): Promise<void> {
    await this.editor.evaluate((editor, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, text);
  }

  /** The text of a file that is short enough to be drawn whole. */
  async text(): Promise<string> {
    return (await this.editor.locator(".cm-line").allTextContents()).join("\n");
  }

  async openSample(name: string): Promise<void> {
    await this.press("Open…");
    await this.page
      .locator(".gallery")
      .getByRole("button", { name: new RegExp(`^${name}`) })
      .click();
    await this.page.getByRole("dialog").waitFor({ state: "hidden" });
  }

  async openAddress(address: string): Promise<void> {
    if (!(await this.page.getByRole("dialog").isVisible())) await this.press("Open…");
    await this.page.getByLabel("Address to open").fill(address);
    await this.press("Open address");
  }

  async download(button: string): Promise<{ name: string; bytes: Buffer }> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.press(button)]);
    return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
  }
}

/** Gives a test file one browser and the site on a plain file server, under a sub-path. */
export function usePreviewer() {
  let browser: Browser;
  let site: FileServer;
  before(async () => {
    [browser, site] = await Promise.all([launchBrowser(), serveFiles(siteDirectory, "/tools/channelbar/")]);
  });
  after(() => Promise.all([browser.close(), site.close()]));

  /** A fresh profile. The test fails if it ends with a console error. */
  async function blank(t: TestContext, options: BrowserContextOptions = {}): Promise<Previewer> {
    const visit = await newVisit(browser, { timezoneId: "UTC", ...options });
    t.after(async () => {
      await visit.context.close();
      assert.deepEqual(visit.errors, []);
    });
    return new Previewer(visit);
  }

  async function open(t: TestContext, options?: BrowserContextOptions): Promise<Previewer> {
    const previewer = await blank(t, options);
    await previewer.goto(site.url);
    return previewer;
  }

  return { blank, open, site: () => site };
}
