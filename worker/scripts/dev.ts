// Runs the site and the worker on this machine, with the sample channel subscribed at the first start.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { root, runLocally, signInLink } from "./local.ts";

/** The environment variables that are passed on to the worker. */
const SETTING =
  /^(PLAN|PUBLIC_HOSTS|ALLOW_LOCAL_CHANNELS|SLICE_REQUESTS|FETCH_TIMEOUT_SECONDS|(MAX|MIN|KEEP|MAIL)_[A-Z_]+)$/;

const state = resolve(process.env.CHANNELBAR_STATE || join(root, ".channelbar"));
const port = Number(process.env.PORT || 8787);

/** A token that was made here is kept with the data, so that a sign-in outlasts a restart. */
function ownerToken(): string {
  if (process.env.OWNER_TOKEN?.trim()) return process.env.OWNER_TOKEN.trim();
  const file = join(state, "owner-token");
  if (!existsSync(file)) writeFileSync(file, `${randomBytes(24).toString("base64url")}\n`, { mode: 0o600 });
  return readFileSync(file, "utf8").trim();
}

function fail(message: string): never {
  console.error(`build.sh: ${message}`);
  process.exit(1);
}

if (!Number.isInteger(port) || port < 0 || port > 65535) fail(`PORT must be a port number, not "${process.env.PORT}".`);
mkdirSync(state, { recursive: true, mode: 0o700 });
const token = ownerToken();
const given = Object.entries(process.env).filter(([name]) => SETTING.test(name));
const settings = { ...Object.fromEntries(given), OWNER_TOKEN: token };

const { origin, workerd } = await runLocally({ port, state, settings }).catch((error: Error) =>
  fail(
    /already in use|EADDRINUSE/i.test(error.message) ? `Port ${port} is in use. Set PORT to another.` : error.message,
  ),
);
workerd.on("exit", () => fail("workerd has stopped. Run ./build.sh dev again: crawls go on from where they were."));

const sample = `${origin}/samples/harbour/harbour.cdf`;
const sampleMark = join(state, "sample-added");

async function ask(path: string, body?: unknown): Promise<{ ok: boolean; detail?: string }> {
  const sending = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const answer = await fetch(origin + path, { headers: { Authorization: `Bearer ${token}` }, ...sending });
  const { detail } = (await answer.json()) as { detail?: string };
  if (answer.status === 500 || answer.status === 401) fail(detail ?? "The worker failed.");
  return { ok: answer.ok, detail };
}

// The sample is added once, so that it stays deleted.
if (!existsSync(sampleMark)) {
  const { ok, detail } = await ask("/api/channels?wait=30", { url: sample, public: true });
  if (ok) writeFileSync(sampleMark, "");
  else console.error(`The sample channel could not be crawled. ${detail}`);
}
const manifest = `/api/manifest?url=${sample}`;
const sampleLines = (await ask(manifest)).ok
  ? `Get the sample channel's manifest:\n  curl '${origin}${manifest}'\n\n`
  : "";

console.log(`
Channelbar is running at ${origin}/ and keeps its data in ${state}

Sign in as the owner:
  ${signInLink(origin, token)}

${sampleLines}Press Ctrl-C to stop.`);
