// The steps of somebody who uses the guide.
import { join } from "node:path";
import type { TestContext } from "node:test";
import type { Browser, Page } from "playwright-core";
import { assertAccessible, newVisit } from "./browser.ts";
import { expectJson, type Status, type Worker } from "./worker.ts";

/** A page in a fresh profile, signed in and at the guide. */
export async function asOwner(t: TestContext, browser: Browser, worker: Worker): Promise<Page> {
  const { page, context } = await newVisit(browser);
  t.after(() => context.close());
  await page.goto(worker.signInUrl);
  await page.getByText("You are signed in").waitFor();
  return page;
}

export async function openTab(page: Page, id: string, tab: string): Promise<void> {
  await page.goto(new URL(`guide.html#channel=${id}`, page.url()).href);
  await page.getByRole("navigation", { name: "This channel" }).getByRole("link", { name: tab }).click();
}

/** Gives the text of the next question that the page asks, and answers it. */
export function answerNext(page: Page, yes: boolean): Promise<string> {
  return page.waitForEvent("dialog").then(async (dialog) => {
    await (yes ? dialog.accept() : dialog.dismiss());
    return dialog.message();
  });
}

export async function carried(worker: Worker, url: string): Promise<Status[]> {
  const answer = await worker.owner(`/api/channels?${new URLSearchParams({ url })}`);
  return (await expectJson<{ channels: Status[] }>(answer)).channels;
}

/** Checks the page with axe-core. If SCREENSHOTS names a folder, it is also pictured wide and narrow, light and dark. */
export async function look(page: Page, name: string): Promise<void> {
  await assertAccessible(page);
  const folder = process.env.SCREENSHOTS;
  if (!folder) return;
  for (const width of [390, 1440]) {
    await page.setViewportSize({ width, height: 900 });
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(folder, `${name}-${width}-${colorScheme}.png`), fullPage: true });
      if (width === 390 && colorScheme === "dark") await assertAccessible(page);
    }
  }
}
