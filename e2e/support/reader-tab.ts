// The steps of a reader, in any of the three engines.

import type { Tab } from "./engines.ts";

const settled = (tab: Tab) => tab.until(`!document.querySelector(".button.busy")`);

export async function keepOfflineIn(tab: Tab, subscribePage?: string): Promise<void> {
  if (subscribePage) await tab.goto(subscribePage);
  await tab.click("label", "Keep it offline");
  await tab.click("button", "Subscribe");
  await tab.sees("p", "On this device ·");
  await settled(tab);
}

export async function updateIn(tab: Tab): Promise<void> {
  await settled(tab);
  await tab.click("button", "Update");
  await settled(tab);
}

export async function searchIn(tab: Tab, query: string): Promise<void> {
  await tab.click("button", "Start page");
  await tab.click("#search");
  await tab.type(query);
}
