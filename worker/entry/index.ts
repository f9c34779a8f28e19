// The worker's entry. Routes, rules and the crawl are Go: this only hands it requests and alarms.
import { DurableObject } from "cloudflare:workers";
import { answers } from "./memory.ts";
import { answerKey } from "./reply.ts";
import { subscribePage } from "./subscribe-page.ts";
import { type Place, Task } from "./task.ts";

async function serve(request: Request, env: Env, place: Place): Promise<Response> {
  try {
    return await new Task(request, env, place).answer();
  } catch (error) {
    console.error(error);
    const problem = { status: 503, title: "Service Unavailable", detail: "The worker was interrupted. Try again." };
    const headers = { "Content-Type": "application/problem+json", "Retry-After": "1", "Cache-Control": "no-store" };
    return Response.json(problem, { status: 503, headers });
  }
}

// See internal/server/rehearsal.go.
const rehearsal = new Request("https://object/internal/rehearsal?url=http://a.test/a.cdf", { method: "HEAD" });
await new Task(rehearsal, { PLAN: "free" } as unknown as Env, { name: "STARTUP", waitUntil: () => {} }).answer();

export default {
  fetch(request, env, context) {
    const key = answerKey(request);
    const answer = key && answers.get(key);
    if (answer) return new Response(answer.body, answer.init);
    if (new URL(request.url).pathname === "/subscribe.html") return subscribePage(request, env.ASSETS);
    return serve(request, env, { name: "FRONT", waitUntil: (work) => context.waitUntil(work) });
  },
} satisfies ExportedHandler<Env>;

let objectsMade = 0;

abstract class GoObject extends DurableObject<Env> {
  protected abstract readonly namespace: Place["name"];
  readonly #number = ++objectsMade;
  readonly #waiters = new Set<() => void>();

  override fetch(request: Request): Promise<Response> {
    return serve(request, this.env, {
      name: this.namespace,
      objectNumber: this.#number,
      storage: this.ctx.storage,
      waiters: this.#waiters,
      waitUntil: (work) => this.ctx.waitUntil(work),
    });
  }
}

/** How soon an alarm is tried again when Go did not live to set the next one. */
const FIRST_RETRY_MS = 2_000;
const LONGEST_RETRY_MS = 3_600_000;

/** One channel's only writer. */
export class ChannelObject extends GoObject {
  protected readonly namespace = "CHANNELS";

  override async alarm(): Promise<void> {
    const response = await this.fetch(new Request("https://object/internal/alarm", { method: "POST" }));
    const { storage } = this.ctx;
    const delay = storage.kv.get<number>("retry-delay");
    if (response.ok) {
      if (delay) storage.kv.delete("retry-delay");
      return;
    }
    // Throwing would not do: after six throws the platform drops the alarm for good.
    const nextDelay = delay ? Math.min(2 * delay, LONGEST_RETRY_MS) : FIRST_RETRY_MS;
    storage.kv.put("retry-delay", nextDelay);
    await storage.setAlarm(Date.now() + nextDelay);
  }
}

/** Lists the channels and shares out the plan's quotas. */
export class DirectoryObject extends GoObject {
  protected readonly namespace = "DIRECTORY";
}

/** Keeps nothing. It is there for work that needs more CPU time than the front worker has. */
export class WorkshopObject extends GoObject {
  protected readonly namespace = "WORKSHOPS";
}
