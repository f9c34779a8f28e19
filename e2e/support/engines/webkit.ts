// WebKitGTK's MiniBrowser, over WebDriver, on a display of its own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../port.ts";
import { type Driver, frameElement, type Launch } from "./driver.ts";

const keyCodes: Record<string, string> = {
  Backspace: "\uE003",
  Tab: "\uE004",
  Enter: "\uE007",
  Shift: "\uE008",
  Control: "\uE009",
  Escape: "\uE00C",
  End: "\uE010",
  Home: "\uE011",
  ArrowLeft: "\uE012",
  ArrowUp: "\uE013",
  ArrowRight: "\uE014",
  ArrowDown: "\uE015",
};

/** Starts the display and the driver, and gives the driver's address and a way to end both. */
async function startDriver(launch: Launch): Promise<{ url: string; stop(): Promise<void> }> {
  const home = await mkdtemp(join(tmpdir(), "channelbar-webkit-"));
  const display = spawn("Xvfb", ["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1600x1200x24"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [number] = await once(display.stdout, "data");
  const port = await freePort();
  const driver = spawn(launch.program, [`--port=${port}`], {
    // A group of its own, so that the browser and its processes end with it.
    detached: true,
    stdio: "ignore",
    env: {
      PATH: process.env.PATH,
      TZ: process.env.TZ,
      HOME: home,
      DISPLAY: `:${String(number).trim()}`,
      NO_AT_BRIDGE: "1",
    },
  });
  const kill = () => {
    if (driver.pid && driver.exitCode === null) process.kill(-driver.pid, "SIGKILL");
    display.kill();
  };
  process.once("exit", kill);
  const url = `http://127.0.0.1:${port}`;
  while (driver.exitCode === null && !(await fetch(`${url}/status`).catch(() => undefined))) await sleep(50);
  return {
    url,
    stop() {
      process.off("exit", kill);
      kill();
      return rm(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** The driver now and then never answers while a session starts, so a start gets a second try. */
export function launchWebKit(launch: Launch): Promise<Driver> {
  return startSession(launch).catch((error) => {
    console.warn(`Starting WebKit again: ${error.message}`);
    return startSession(launch);
  });
}

async function startSession(launch: Launch): Promise<Driver> {
  const driver = await startDriver(launch);
  let session = `${driver.url}/session`;

  async function send<T>(path: string, body?: object, method = body ? "POST" : "GET"): Promise<T> {
    const response = await fetch(session + path, {
      method,
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(90_000),
    }).catch((cause) => {
      throw new Error(`WebKit did not answer ${path || "/session"}`, { cause });
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit, ${path}: ${value.error}: ${value.message}`);
    return value;
  }
  const run = <T>(expression: string) => send<T>("/execute/sync", { script: `return (${expression})`, args: [] });
  const act = (source: object) => send<void>("/actions", { actions: [source] });
  const stroke = (type: string) => (key: string) => ({ type, value: keyCodes[key] ?? key });
  const keys = (actions: object[]) => act({ type: "key", id: "keyboard", actions });

  async function enter(path: number[]): Promise<void> {
    await send("/frame", { id: null });
    for (const index of path) await send("/frame", { id: await run(`${frameElement(index)} ?? -1`) });
  }

  try {
    const proxy = `127.0.0.1:${launch.proxyPort}`;
    const alwaysMatch = {
      proxy: { proxyType: "manual", httpProxy: proxy, sslProxy: proxy, noProxy: ["127.0.0.1", "localhost"] },
      timeouts: { pageLoad: 60_000, script: 60_000 },
    };
    session += `/${(await send<{ sessionId: string }>("", { capabilities: { alwaysMatch } })).sessionId}`;
    const bars = await run<number>("outerHeight - innerHeight");
    await send("/window/rect", { width: launch.width, height: launch.height + bars });
  } catch (error) {
    await driver.stop();
    throw error;
  }

  return {
    goto: (url) => send("/url", { url }),
    reload: () => send("/refresh", {}),
    evaluate: (expression, path) => enter(path).then(() => run(expression)),
    async click(expression, path) {
      await enter(path);
      const [element] = Object.values(await run<object>(expression));
      await send(`/element/${element}/click`, {});
    },
    type: (text) => keys([...text].flatMap((key) => [stroke("keyDown")(key), stroke("keyUp")(key)])),
    press: (chord) => keys([...chord.map(stroke("keyDown")), ...chord.toReversed().map(stroke("keyUp"))]),
    screenshot: async () => Buffer.from(await enter([]).then(() => send<string>("/screenshot")), "base64"),
    close: () => driver.stop(),
  };
}
