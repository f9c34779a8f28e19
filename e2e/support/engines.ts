// One small way of driving Chromium, Firefox and WebKit, for what has to hold in all three.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { type Driver, findProgram, type Key, type Launch } from "./engines/driver.ts";
import { launchPuppeteer } from "./engines/puppeteer.ts";
import { launchWebKit } from "./engines/webkit.ts";

export type Engine = "Chromium" | "Firefox" | "WebKit";

const programs: Record<Engine, string | undefined> = {
  Chromium: findProgram(process.env.CHROMIUM, "chromium"),
  Firefox: findProgram(process.env.FIREFOX, "firefox-esr", "firefox"),
  WebKit: findProgram("Xvfb") && findProgram("WebKitWebDriver"),
};
const packages = { Chromium: "chromium", Firefox: "firefox-esr", WebKit: "webkit2gtk-driver and xvfb" };

/** Declares a suite once for each engine, or for those that ENGINES names. A missing one is skipped, except in CI. */
export function inEachEngine(title: string, suite: (engine: Engine) => void): void {
  for (const engine of Object.keys(programs) as Engine[]) {
    if (process.env.ENGINES && !process.env.ENGINES.toLowerCase().includes(engine.toLowerCase())) continue;
    const skip = !programs[engine] && !process.env.CI && `needs Debian's ${packages[engine]}`;
    describe(`${title}, in ${engine}`, { skip }, () => suite(engine));
  }
}

/** A frame, as the indexes that lead to it among FRAME and IFRAME elements: [] is the page, [0, 1] a frame's second. */
export type FramePath = number[];

/** A browser with a fresh profile and one tab. */
export class Tab {
  private constructor(
    private readonly driver: Driver,
    /** The requests for other machines, all refused. Firefox and Chromium make some of their own. */
    readonly blocked: string[],
    readonly close: () => Promise<void>,
  ) {}

  static async open(engine: Engine, options: Partial<Pick<Launch, "width" | "height">> = {}): Promise<Tab> {
    const program = programs[engine];
    if (!program) throw new Error(`${engine} is missing: install Debian's ${packages[engine]}`);
    // All but loopback goes to this proxy, which passes nothing on.
    const blocked: string[] = [];
    const proxy = createServer((request) => {
      blocked.push(request.url ?? "");
      request.socket.destroy();
    });
    proxy.on("connect", (request) => proxy.emit("request", request));
    // WebKit speaks TLS to its proxy for HTTPS, so the address stays unknown.
    proxy.on("clientError", (_, socket) => proxy.emit("request", { url: "https:", socket }));
    await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
    const launch = { program, proxyPort: (proxy.address() as AddressInfo).port, width: 1280, height: 800, ...options };
    const driver = await (engine === "WebKit" ? launchWebKit(launch) : launchPuppeteer(engine, launch));
    return new Tab(driver, blocked, () => driver.close().finally(() => proxy.close()));
  }

  /** Returns once the page has loaded. */
  goto(url: string): Promise<void> {
    return this.driver.goto(url);
  }

  reload(): Promise<void> {
    return this.driver.reload();
  }

  /** The value of a JavaScript expression, awaited. It works in pages that may run no script of their own. */
  evaluate<T = unknown>(expression: string, frame: FramePath = []): Promise<T> {
    return this.driver.evaluate(expression, frame) as Promise<T>;
  }

  /** Waits for an expression to be truthy, through navigations, and gives its value. */
  async until<T = unknown>(expression: string, frame: FramePath = [], timeout = 60_000): Promise<T> {
    for (const deadline = Date.now() + timeout; ; await sleep(100)) {
      let failure: unknown;
      const value = await this.evaluate<T>(expression, frame).catch((error) => {
        failure = error;
      });
      if (value) return value;
      if (Date.now() < deadline) continue;
      const shown = await this.evaluate("location.href + ': ' + document.body?.innerText.slice(0, 800)", frame).catch(
        String,
      );
      throw new Error(`never true: ${expression}\n${failure ?? ""}\n${shown}`);
    }
  }

  /** Waits until a visible element that matches holds the text. */
  async sees(selector: string, text = "", frame: FramePath = []): Promise<void> {
    await this.until(`!!${visible(selector, text)}`, frame);
  }

  /** Clicks, with the real mouse, the first visible element that matches and holds the text. */
  async click(selector: string, text = "", frame: FramePath = []): Promise<void> {
    await this.sees(selector, text, frame);
    await this.driver.click(visible(selector, text), frame);
  }

  /** Types into whatever has the focus. */
  type(text: string): Promise<void> {
    return this.driver.type(text);
  }

  /** Presses keys together, such as ("Control", "a"). */
  press(...keys: Key[]): Promise<void> {
    return this.driver.press(keys);
  }

  /** A PNG of the viewport. */
  screenshot(): Promise<Buffer> {
    return this.driver.screenshot();
  }
}

function visible(selector: string, text: string): string {
  return `[...document.querySelectorAll(${JSON.stringify(selector)})].find((element) =>
    element.getClientRects().length > 0 && element.textContent.includes(${JSON.stringify(text)}))`;
}
