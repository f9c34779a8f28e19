/** The previewer in Chromium: from a keystroke to the updated preview, memory over many edits, and the first load. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { launchBrowser, newVisit, serveFiles, siteDirectory } from "../e2e/support/browser.ts";
import { gzippedSize, Previewer } from "../e2e/support/previewer.ts";
import { channelFile, type Form } from "./support/channels.ts";
import { duration, median, megabytes, printTable, timed } from "./support/measure.ts";

const [browser, site] = await Promise.all([launchBrowser(), serveFiles()]);

/** Runs before the page's and the Web Worker's own scripts, so that their wasm memory can be read. */
const exposeMemory = `{
  const instantiate = WebAssembly.instantiate;
  WebAssembly.instantiate = async (...args) => (globalThis.measured = await instantiate(...args));
}`;

/**
 * After nextKey(), two promises give the milliseconds until a key is laid out in the preview, and until the frame
 * that shows it in the editor begins, which any work in the page holds up.
 */
const watchKeys = `globalThis.nextKey = () => {
  const changed = (selector) => new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      observer.disconnect();
      document.body.offsetHeight;
      resolve(performance.now());
    });
    observer.observe(document.querySelector(selector), { subtree: true, characterData: true, childList: true });
  });
  const pressed = new Promise((resolve) => addEventListener("keydown", (event) => resolve(event.timeStamp), { once: true, capture: true }));
  const after = async (moment) => {
    const [from, to] = await Promise.all([pressed, moment]);
    return to - from;
  };
  globalThis.editorTime = after(changed(".cm-content").then(() => new Promise(requestAnimationFrame)).then(() => performance.now()));
  globalThis.previewTime = after(changed(".window-page h3"));
}`;

/** Opens a file with the cursor at the end of a title in its middle. */
async function editing(items: number, form: Form): Promise<Previewer> {
  const p = new Previewer(await newVisit(browser));
  await p.page.addInitScript(`${exposeMemory};${watchKeys}`);
  const analyser = await readFile(join(siteDirectory, "analyser.js"), "utf8");
  await p.visit.context.route("**/analyser.js", (route) =>
    route.fulfill({ contentType: "text/javascript", body: exposeMemory + analyser }),
  );
  await p.goto(site.url);
  await p.page.getByLabel("Load from the web").uncheck();
  await p.page.getByLabel("Published at").fill("https://quay.test/quay.cdf");
  const text = channelFile(items, form);
  const middle = text.indexOf("</TITLE>", text.length / 2);
  await p.paste(text.slice(middle));
  await p.editor.press("ControlOrMeta+Home");
  await p.pasteAtCursor(`${text.slice(0, middle)} here`);
  await p.sees(".window-page h3", / here$/);
  return p;
}

async function timeKey(page: Page, key: string, until: "editorTime" | "previewTime"): Promise<number> {
  await page.evaluate("nextKey()");
  await page.keyboard.press(key);
  return page.evaluate(until);
}

const percentile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] ?? Number.NaN;

async function keystrokes(items: number, form: Form): Promise<(string | number)[]> {
  const p = await editing(items, form);
  const count = items > 1000 ? 30 : 60;
  const preview = [];
  for (let i = 0; i < count; i++) {
    await p.page.waitForTimeout(80);
    preview.push(await timeKey(p.page, "x", "previewTime"));
  }
  // These keys come faster than a large file is analysed.
  const editor = [];
  for (let i = 0; i < 20; i++) editor.push(await timeKey(p.page, "y", "editorTime"));
  await p.sees(".window-page h3", `here${"x".repeat(count)}${"y".repeat(20)}`);
  assert.deepEqual(p.visit.errors, []);
  await p.visit.context.close();
  return [
    items.toLocaleString("en"),
    form,
    ...[median(preview), percentile(preview, 0.9), median(editor)].map(duration),
  ];
}

async function memory(): Promise<string[][]> {
  const p = await editing(200, "clean");
  const [analyser] = p.page.workers();
  assert.ok(analyser);
  const devtools = await p.visit.context.newCDPSession(p.page);
  const wasmBytes = "measured.exports.mem.buffer.byteLength";
  const rows = [];
  for (let edits = 1000; edits <= 5000; edits += 1000) {
    // Each edit waits for its preview, so that none is merged with the next.
    await p.page.evaluate(`(async () => {
      for (let i = 0; i < 1000; i++) {
        nextKey();
        dispatchEvent(new KeyboardEvent("keydown"));
        document.execCommand(i % 20 < 10 ? "insertText" : "delete", false, String(${edits / 1000}));
        await previewTime;
        await scheduler.yield();
      }
    })()`);
    await devtools.send("HeapProfiler.collectGarbage");
    const { usedSize } = await devtools.send("Runtime.getHeapUsage");
    const { nodes } = await devtools.send("Memory.getDOMCounters");
    const sizes = [await analyser.evaluate<number>(wasmBytes), await p.page.evaluate<number>(wasmBytes), usedSize];
    rows.push([edits.toLocaleString("en"), ...sizes.map(megabytes), nodes.toLocaleString("en")]);
  }
  assert.deepEqual(p.visit.errors, []);
  await p.visit.context.close();
  return rows;
}

async function firstLoad(): Promise<string[]> {
  const p = new Previewer(await newVisit(browser));
  site.requests.length = 0;
  let editor = 0;
  const preview = await timed(async () => {
    editor = await timed(() => p.page.goto(site.url, { waitUntil: "commit" }).then(() => p.editor.waitFor()));
    await p.ready();
  });
  await p.sees("#logos", "ICON 16×16");
  await p.page.waitForLoadState("networkidle");
  await p.visit.context.close();
  return [
    String(site.requests.length),
    megabytes(await gzippedSize(site.requests)),
    duration(editor),
    duration(preview),
  ];
}

try {
  printTable(
    "Previewer: first load, over loopback",
    ["Requests", "After gzip", "Editor usable", "Preview drawn"],
    [await firstLoad()],
  );
  const rows = [];
  for (const items of [200, 10_000]) {
    for (const form of ["clean", "wordy", "faulty"] as const) rows.push(await keystrokes(items, form));
  }
  printTable(
    "Previewer: from a keystroke",
    ["Items", "File", "To the preview, median", "90th percentile", "To the editor's frame, typing fast"],
    rows,
  );
  printTable(
    "Previewer: memory while editing 200 items",
    ["Edits", "Analyser's wasm", "Page's wasm", "Page's JavaScript", "DOM nodes"],
    await memory(),
  );
} finally {
  await Promise.all([browser.close(), site.close()]);
}
