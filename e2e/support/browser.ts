// Real Chromium for the end-to-end tests, confined to this machine, and a plain file server.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { type Browser, type BrowserContext, type BrowserContextOptions, chromium, type Page } from "playwright-core";

export const siteDirectory = fileURLToPath(new URL("../../dist/site/", import.meta.url));

/** Options under which no name or address but loopback resolves in Chromium, for workers and frames too. */
export function confinement(args: string[] = []) {
  return {
    executablePath: process.env.CHROMIUM,
    args: ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost", ...args],
  };
}

export function launchBrowser(args: string[] = []): Promise<Browser> {
  return chromium.launch(confinement(args));
}

export interface Visit {
  context: BrowserContext;
  page: Page;
  /** Console errors and uncaught exceptions, but for the failures of blocked requests. */
  errors: string[];
  /** The URLs outside this machine that were asked for. */
  blocked: string[];
}

function isOutside(url: string): boolean {
  return /^(http|ws)s?:/.test(url) && !["127.0.0.1", "localhost"].includes(new URL(url).hostname);
}

/** Opens a blank page in a fresh profile. Close `context` when done. */
export async function newVisit(browser: Browser, options: BrowserContextOptions = {}): Promise<Visit> {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  context.setDefaultTimeout(60_000);
  const errors: string[] = [];
  const blocked: string[] = [];
  context.on("request", (request) => {
    if (isOutside(request.url())) blocked.push(request.url());
  });
  context.on("console", (message) => {
    const { url } = message.location();
    if (message.type() === "error" && !isOutside(url)) errors.push(`${message.text()} (${url})`);
  });
  context.on("weberror", (failure) => errors.push(String(failure.error())));
  return { context, page: await context.newPage(), errors, blocked };
}

/** Fails on any serious or critical axe-core finding in the page as it stands, frames aside. */
export async function assertAccessible(page: Page): Promise<void> {
  await page.evaluate(axe.source);
  const results: axe.AxeResults = await page.evaluate(`axe.run({ iframes: false, resultTypes: ["violations"] })`);
  const findings = results.violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
  assert.deepEqual(findings, []);
}

const mediaTypes: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".gif": "image/gif",
  ".png": "image/png",
};

export interface FileServer {
  /** Ends in a slash. */
  url: string;
  /** The paths asked for so far. */
  requests: string[];
  close(): Promise<void>;
}

/** Serves a folder on a free loopback port, under `prefix`, as the plainest static host would. */
export async function serveFiles(directory = siteDirectory, prefix = "/"): Promise<FileServer> {
  const requests: string[] = [];
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://127.0.0.1");
    requests.push(pathname);
    try {
      assert(pathname.startsWith(prefix));
      const name = normalize(decodeURIComponent(pathname.slice(prefix.length - 1))).replace(/\/$/, "/index.html");
      const body = await readFile(join(directory, name));
      response.writeHead(200, { "Content-Type": mediaTypes[extname(name)] ?? "application/octet-stream" }).end(body);
    } catch {
      response.writeHead(404, { "Content-Type": "text/plain" }).end("Not found");
    }
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`,
    requests,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
