// The drivers that the other tests rely on.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inEachEngine, Tab } from "./support/engines.ts";
import { startOrigin } from "./support/origin.ts";

inEachEngine("the test browser", (engine) => {
  test("clicks and types in a frame, and reaches no other machine", async (t) => {
    const origin = await startOrigin({
      "/a.html": `<iframe src=b.html></iframe><img src="http://outside.test/a.gif">`,
      "/b.html": "<input value=old>",
    });
    t.after(() => origin.close());
    const tab = await Tab.open(engine);
    t.after(() => tab.close());
    await tab.goto(`${origin.url}/a.html`);
    await tab.click("input", "", [0]);
    await tab.press("Control", "a");
    await tab.type("new");
    assert.equal(await tab.evaluate("document.querySelector('input').value", [0]), "new");
    assert.equal(await tab.evaluate("fetch('https://outside.test/').catch(() => 'refused')"), "refused");
    assert.ok(tab.blocked.includes("http://outside.test/a.gif"));
    assert.ok(tab.blocked.includes(engine === "WebKit" ? "https:" : "outside.test:443"));
  });
});
