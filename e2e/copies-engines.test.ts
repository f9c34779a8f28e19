// What a copy promises in every engine: it shows, its frames work, and each barrier alone keeps it from running.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { copyExhibit } from "./support/copies.ts";
import { inEachEngine, Tab } from "./support/engines.ts";
import { startExhibit, trespasserPaths } from "./support/exhibit.ts";

const exhibit = await startExhibit();
const copies = await copyExhibit(exhibit);
after(() => Promise.all([exhibit.close(), copies.close()]));

/** The worker's copy on another port, less one barrier: its headers' policy, or the rewriting of its markup. */
async function without(barrier: "policy" | "markup"): Promise<(path: string) => string> {
  const { url: worker } = copies.worker;
  const server = createServer(async ({ url = "" }, response) => {
    const served = await fetch(worker + url, { redirect: "manual" });
    const headers = { "Content-Type": served.headers.get("Content-Type") ?? "" };
    if (barrier === "policy")
      return response.writeHead(served.status, headers).end(Buffer.from(await served.arrayBuffer()));
    const policy = served.headers.get("Content-Security-Policy")?.replaceAll(worker, origin) ?? "";
    const original = await fetch(exhibit.origin + url.replace(/^\/copy\/[^/]+\/http\/[^/]+/, ""));
    response.writeHead(200, { ...headers, "Content-Security-Policy": policy.replace(/^sandbox[^;]*;/, "") });
    response.end(Buffer.from(await original.arrayBuffer()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  after(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return (path) => copies.served.of(path).replace(worker, origin);
}

const whole = { "the worker's copy": copies.served.of, "the folder": copies.saved.of };
const guarded = { ...whole, "the markup alone": await without("policy"), "the policy alone": await without("markup") };

inEachEngine("a copy", (engine) => {
  let tab: Tab;
  before(async () => {
    tab = await Tab.open(engine, { width: 800, height: 400 });
  });
  after(() => tab.close());

  /** Opens a trespasser, clicks what would run or send, and reports whether a script ran. */
  async function runs(url: string): Promise<boolean> {
    await tab.goto(url);
    assert.ok(await tab.evaluate("!document.querySelector('main')"), `${url} is one of the instance's own pages`);
    await tab.evaluate(`document.querySelectorAll("#script, #animated, #ping").forEach((link) =>
      link.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true })))`);
    await sleep(100);
    return tab.evaluate<boolean>("!!document.documentElement?.hasAttribute('data-ran')");
  }

  test("with neither barrier, the files do run and call out", async () => {
    for (const path of ["/html.html", "/xhtml.xhtml", "/svg.svg", "/xml.xml", "/hidden-handler.html"]) {
      await tab.goto(exhibit.origin + path);
      await tab.until("document.documentElement.hasAttribute('data-ran')");
    }
    assert.equal(await runs(`${exhibit.origin}/link.html`), true);
    await sleep(500);
    assert.ok(exhibit.takeConnections() > 0);
    assert.ok(exhibit.takeRequests().includes("/ran"));
  });

  for (const [name, copyOf] of Object.entries(guarded)) {
    test(`${name} runs no script and asks no other host`, async () => {
      // No policy governs a refresh, a prefetch or a hint to connect: those are for the markup to stop.
      const policyAlone = name === "the policy alone";
      const paths = trespasserPaths.filter(
        (path) => path !== "/leaving.html" && !(policyAlone && path === "/hidden.html"),
      );
      for (const path of paths) assert.equal(await runs(copyOf(path)), false, path);
      const [connections, requests] = [exhibit.takeConnections(), exhibit.takeRequests()];
      assert.deepEqual(policyAlone ? requests.filter((path) => path !== "/p") : requests, []);
      assert.ok(policyAlone || connections === 0);
    });
  }

  for (const [name, copyOf] of Object.entries(whole)) {
    test(`in ${name}, a link steers the frame beside its own`, async () => {
      await tab.goto(copyOf("/frames.html"));
      await tab.click("#beside", "", [0]);
      await tab.sees("h1", "Target", [1]);
    });

    test(`in ${name}, refreshes lead on and stay inside`, async () => {
      for (const [path, text] of Object.entries({
        "/meta-refresh.html": "Target",
        "/leaving.html": "Not in this copy",
      })) {
        await tab.goto(copyOf(path));
        await tab.sees("h1", text);
      }
      assert.equal(exhibit.takeConnections(), 0);
    });

    test(`${name} shows sprites, masks, filters, fonts and subtitles`, async () => {
      const look = async (url: string) => {
        await tab.goto(url);
        await tab.until("Object.assign(document.querySelector('track').track, { mode: 'hidden' }).cues?.length === 1");
        assert.equal(await tab.evaluate("document.fonts.load('9px Own').then((fonts) => fonts.length)"), 1);
        await sleep(500);
        return tab.screenshot();
      };
      const live = await look(`${exhibit.origin}/guarded.html`);
      const copied = await look(copyOf("/guarded.html"));
      assert.ok(copied.equals(live), "the screenshots differ");
    });
  }
});
