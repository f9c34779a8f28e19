// A publisher's static site on loopback, which a test edits, stops and starts again; and the steps of a reader.

import { createHash } from "node:crypto";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";
import { buffer } from "node:stream/consumers";
import type { FrameLocator, Locator, Page } from "playwright-core";

export interface Received {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

type File = string | ((response: ServerResponse, request: Received) => void);

const mediaTypes: Record<string, string> = {
  ".cdf": "application/x-cdf",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".xml": "application/xml",
};

export class Publisher {
  /** The origin, without a final slash. */
  url = "";
  /** Sent with every answer. */
  headers: Record<string, string> = {};
  readonly received: Received[] = [];
  /** The paths of the text files whose bodies were sent. */
  readonly sent: string[] = [];

  readonly #server = createServer(async (request, response) => {
    const { method = "", url: path = "", headers } = request;
    const received = { method, path, headers, body: await buffer(request) };
    this.received.push(received);
    for (const [name, value] of Object.entries(this.headers)) response.setHeader(name, value);
    const file = this.files[decodeURI(path)] ?? this.files[decodeURI(path).replace(/\?.*/, "")];
    if (typeof file === "function") return file(response, received);
    if (file === undefined) return response.writeHead(404).end("Not found");
    const ETag = `"${createHash("sha256").update(file).digest("hex")}"`;
    if (headers["if-none-match"] === ETag) return response.writeHead(304, { ETag }).end();
    this.sent.push(path);
    response
      .writeHead(200, { ETag, "Content-Type": mediaTypes[extname(path)] ?? "text/html; charset=utf-8" })
      .end(file);
  });

  constructor(readonly files: Record<string, File>) {}

  /** Starts it, or starts it again on the same port. */
  async start(): Promise<this> {
    const port = this.url ? Number(new URL(this.url).port) : 0;
    await new Promise<void>((resolve) => this.#server.listen(port, "127.0.0.1", resolve));
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  stop(): Promise<void> {
    return new Promise((resolve) => this.#server.close(() => resolve()).closeAllConnections());
  }
}

export function picture(colour: string, width = 80, height = 32): string {
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"><rect width="100%" height="100%" fill="${colour}"/></svg>`;
}

export function htmlPage(heading: string, body = ""): string {
  return `<!doctype html><html lang="en"><title>${heading}</title><h1>${heading}</h1>${body}`;
}

export function subscribePage(site: string, channel: string): string {
  return new URL(`subscribe.html?${new URLSearchParams({ url: channel })}`, site).href;
}

/** Makes a choice on the open subscribe page, and waits for the reader. */
export async function choose(page: Page, mode: string, { log = false } = {}): Promise<void> {
  await page.getByRole("radio", { name: mode }).check();
  if (log) await page.getByRole("checkbox", { name: "count my page views" }).check();
  await page.getByRole("button", { name: /^(Subscribe|Save changes)$/ }).click();
  await page.waitForURL(/reader\.html/);
  await page.getByRole("tree").waitFor();
}

export function row(page: Page, title: string): Locator {
  return page.getByRole("treeitem").filter({ has: page.getByText(title, { exact: true }) });
}

/** The titles of the rows of the channel bar that gleam. */
export function gleaming(page: Page): Promise<string[]> {
  return page.locator("[role=treeitem]:has(.bar-gleam) .bar-label").allTextContents();
}

/** Opens a page from the channel bar, and waits until it shows the heading. */
export async function read(page: Page, title: string, heading = title): Promise<FrameLocator> {
  await row(page, title).click();
  const frame = page.frameLocator(".page-frame iframe");
  await frame.getByRole("heading", { name: heading, exact: true }).waitFor();
  return frame;
}

/** Waits until the reader has stored the open channel's copy. */
export function storedOnDevice(page: Page): Promise<void> {
  return page
    .getByText(/^On this device · /)
    .first()
    .waitFor();
}

/** Waits until no update of the reader's is running. */
export async function settled(page: Page): Promise<void> {
  await page.locator(".button.busy").waitFor({ state: "detached" });
}

/** Presses the reader's button, and waits until the update has ended. */
export async function update(page: Page): Promise<void> {
  await settled(page);
  await page.getByRole("button", { name: /^Update( all)?$/ }).click();
  await settled(page);
}
