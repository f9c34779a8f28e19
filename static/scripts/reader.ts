// Starts the Go program behind the reader, the subscribe page and the guide.

import { load } from "./shared/wasm.ts";

/** Stores the reader on the device. It settles when the service worker is running, or has failed to install. */
async function installReader(): Promise<ServiceWorker | null> {
  // Registering again would wait for a network that may not answer.
  const known = await navigator.serviceWorker.getRegistration();
  const running = known?.active && known.scope === new URL(".", location.href).href;
  const registration = running ? known : await navigator.serviceWorker.register("sw.js");
  const worker = registration.active ?? registration.waiting ?? registration.installing;
  while (worker && worker.state !== "activated") {
    if (worker.state === "redundant") throw new Error("its files could not all be fetched and stored");
    await new Promise((changed) => worker.addEventListener("statechange", changed, { once: true }));
  }
  return worker;
}

/** The link to the channel file is there at once, and stays if the program never arrives. */
function linkToChannel(): void {
  const address = new URLSearchParams(location.search).get("url")?.trim();
  if (!address) return;
  document.querySelector(".ask")?.remove();
  document.querySelector(".loading")?.removeAttribute("hidden");
  if (!/^https?:\/\//i.test(address)) return;
  document.getElementById("channel-file")?.setAttribute("href", address);
  document.getElementById("direct")?.removeAttribute("hidden");
}

function showFailure(failure: Error): void {
  const notice = Object.assign(document.createElement("p"), { className: "notice error", role: "alert" });
  notice.textContent = `This page could not start. ${failure.message}`;
  document.querySelector(".loading")?.replaceChildren(notice);
}

const { page } = document.body.dataset;
if (page === "subscribe") linkToChannel();
Object.assign(globalThis, { installReader, loadProgram: load });
load("reader.wasm").then(() => {
  // Go asks again, and reports a failure, when a channel is to be kept offline.
  if (page === "reader") installReader().catch(() => undefined);
}, showFailure);
