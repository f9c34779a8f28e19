// Chromium and Firefox, headless.

import puppeteer, { type ElementHandle, type Frame, type LaunchOptions } from "puppeteer-core";
import { type Driver, frameElement, type Launch } from "./driver.ts";

function optionsFor(engine: "Chromium" | "Firefox", proxyPort: number): LaunchOptions {
  if (engine === "Chromium") return { args: ["--no-sandbox", `--proxy-server=127.0.0.1:${proxyPort}`] };
  return {
    browser: "firefox",
    extraPrefsFirefox: {
      "network.proxy.type": 1,
      "network.proxy.http": "127.0.0.1",
      "network.proxy.http_port": proxyPort,
      "network.proxy.ssl": "127.0.0.1",
      "network.proxy.ssl_port": proxyPort,
      "network.proxy.failover_direct": false,
      "network.proxy.allow_bypass": false,
      "network.dns.disabled": true,
      // Puppeteer relaxes this, and tests of folders need what users have.
      "security.fileuri.strict_origin_policy": true,
    },
  };
}

export async function launchPuppeteer(engine: "Chromium" | "Firefox", launch: Launch): Promise<Driver> {
  const browser = await puppeteer.launch({
    executablePath: launch.program,
    defaultViewport: { width: launch.width, height: launch.height },
    timeout: 120_000,
    ...optionsFor(engine, launch.proxyPort),
  });
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);

  async function enter(path: number[]): Promise<Frame> {
    let frame = page.mainFrame();
    for (const index of path) {
      const inner = await (await frame.evaluateHandle(frameElement(index))).asElement()?.contentFrame();
      if (!inner) throw new Error(`there is no frame ${path}`);
      frame = inner;
    }
    return frame;
  }

  return {
    goto: async (url) => void (await page.goto(url)),
    reload: async () => void (await page.reload()),
    evaluate: async (expression, path) => (await enter(path)).evaluate(expression),
    async click(expression, path) {
      // ElementHandle.click waits on an observer, which never reports in a sandboxed document.
      const element = (await (await enter(path)).evaluateHandle(expression)) as ElementHandle;
      await element.evaluate((shown) => shown.scrollIntoView({ block: "nearest" }));
      const { x, y } = await element.clickablePoint();
      await page.mouse.click(x, y);
    },
    type: (text) => page.keyboard.type(text),
    async press(keys) {
      for (const key of keys) await page.keyboard.down(key);
      for (const key of keys.toReversed()) await page.keyboard.up(key);
    },
    screenshot: async () => Buffer.from(await page.screenshot()),
    close: () => browser.close(),
  };
}
