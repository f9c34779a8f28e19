/** Resolves once addresses under trial/ are answered from the crawler, to whether they are. */
export async function serveTrials(): Promise<boolean> {
  const registration = await navigator.serviceWorker?.register("trial.js", { scope: "trial/" }).catch(() => undefined);
  const worker = registration && (registration.active ?? registration.waiting ?? registration.installing);
  while (worker && worker.state !== "activated" && worker.state !== "redundant") {
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
  return worker?.state === "activated";
}
