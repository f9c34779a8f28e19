// The subscribe button on another site: with scripts off, under a strict policy, and made by button.js.

import assert from "node:assert/strict";
import { stat } from "node:fs/promises";
import { after, test } from "node:test";
import type { Locator } from "playwright-core";
import { launchBrowser, newVisit, siteDirectory } from "./support/browser.ts";
import { htmlPage, Publisher, subscribePage } from "./support/publisher.ts";
import { startWorker } from "./support/worker.ts";

const browser = await launchBrowser();
const worker = await startWorker();
const host = await new Publisher({ "/c.cdf?a=1&b=2": "<CHANNEL><TITLE>Harbour</TITLE></CHANNEL>" }).start();
after(() => Promise.all([browser.close(), worker.close(), host.stop()]));

const channel = `${host.url}/c.cdf?a=1&b=2`;
const destination = subscribePage(worker.url, channel);
const script = `<script src="${worker.url}/button.js" data-style="badge" defer></script>`;
const size = (image: Locator) => image.evaluate((art: HTMLImageElement) => `${art.naturalWidth}x${art.naturalHeight}`);

async function visit(body: string, policy: string, javaScriptEnabled = true) {
  host.files["/"] = htmlPage("Home", body);
  host.headers = { "Content-Security-Policy": policy };
  const opened = await newVisit(browser, { javaScriptEnabled });
  await opened.page.goto(host.url);
  return opened;
}

test("with scripts off and a strict policy, each style shows and leads on to the channel file", async () => {
  const sizes = { classic: "136x20", badge: "88x31", modern: "132x36", desktop: "136x20" };
  const buttons = Object.keys(sizes).map(
    (style) => `<a href="${destination}"><img src="${worker.url}/buttons/${style}.svg" alt="${style}"></a>`,
  );
  const { page } = await visit(buttons.join(""), `default-src 'none'; img-src ${worker.url}`, false);
  for (const [style, want] of Object.entries(sizes)) assert.equal(await size(page.getByAltText(style)), want);
  await page.getByAltText("classic").click();
  assert.equal(await page.getByRole("link", { name: "the channel file itself" }).getAttribute("href"), channel);
});

test("button.js is small, asks for nothing but the art, and changes only links to channels", async () => {
  assert.ok((await stat(`${siteDirectory}button.js`)).size <= 3000);
  const links = `<a href="c.cdf?a=1&amp;b=2">One</a><a href="news.asp" type="application/x-cdf" data-style="modern">Two</a>
    <a href="feed.xml" data-channel>Three</a><a href="c.cdf" data-style="none">Plain</a><a href="cdf.html">Other</a>`;
  const policy = `default-src 'none'; script-src ${worker.url}; img-src ${worker.url}; require-trusted-types-for 'script'`;
  const { page, errors } = await visit(script + links, policy);
  assert.equal(await size(page.getByAltText("Subscribe: One")), "88x31");
  assert.equal(await size(page.getByAltText("Subscribe: Two")), "132x36");
  assert.deepEqual(
    await page.getByRole("link").evaluateAll((all: HTMLAnchorElement[]) => all.map(({ href }) => href)),
    [
      destination,
      subscribePage(worker.url, `${host.url}/news.asp`),
      subscribePage(worker.url, `${host.url}/feed.xml`),
      `${host.url}/c.cdf`,
      `${host.url}/cdf.html`,
    ],
  );
  assert.deepEqual(errors, []);
});

test("where the policy forbids the art, the link keeps its words and still leads on", async () => {
  const { page } = await visit(
    `<a href="${channel}">Harbour</a>${script}`,
    `default-src 'none'; script-src ${worker.url}`,
  );
  await page.getByRole("link", { name: "Harbour", exact: true }).click();
  await page.waitForURL(destination);
});
