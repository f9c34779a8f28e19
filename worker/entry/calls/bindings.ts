// Other objects, rate limits, mail and the site's files.
import { EmailMessage } from "cloudflare:email";
import { Bytes, bytesOf } from "../bytes.ts";
import type { Calls } from "../calls.ts";
import { linesOf } from "../headers.ts";
import type { Namespace, Task } from "../task.ts";

type Limiter = "READ_LIMIT" | "WORK_LIMIT" | "WRITE_LIMIT";

export const bindingCalls = {
  forward(task, namespace, name) {
    task.destination = task.env[namespace as Namespace].getByName(name);
  },
  async callObject({ env, blobs }, namespace, name, path) {
    const init = { method: "POST", body: blobs.takeGathered().body() };
    const response = await env[namespace as Namespace].getByName(name).fetch(`https://object${path}`, init);
    const body = await response.arrayBuffer();
    if (!response.ok) throw new Error("the object was interrupted");
    return new Bytes([new Uint8Array(body)]);
  },
  allow: async ({ env }, limiter, key) => Number((await env[limiter as Limiter]?.limit({ key }))?.success ?? true),
  async sendMail({ env, blobs }, from, to) {
    const message = new TextDecoder().decode(blobs.takeGathered().joined());
    if (!env.MAIL) throw new Error("wrangler.toml has no send_email binding named MAIL");
    await env.MAIL.send(new EmailMessage(from, to, message));
  },
  /** Gives the headers, an empty line and the body. */
  async loadAsset({ env, request }, path) {
    const asset = await env.ASSETS.fetch(new URL(path, request.url).href);
    return asset.ok ? bytesOf(`${linesOf(asset.headers)}\n${await asset.text()}`) : null;
  },
} satisfies Partial<Calls<Task>>;
