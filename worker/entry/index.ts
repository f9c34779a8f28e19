// The worker's entry. Routes, rules and the crawl are Go: this only hands it requests and alarms.
import { DurableObject } from "cloudflare:workers";
import { bindingCalls } from "./calls/bindings.ts";
import { blobCalls } from "./calls/blobs.ts";
import { exchangeCalls } from "./calls/exchange.ts";
import { jobCalls } from "./calls/jobs.ts";
import { kvCalls } from "./calls/kv.ts";
import { objectCalls } from "./calls/object.ts";
import { Program } from "./program.ts";
import { type Namespace, type Place, Task } from "./task.ts";

const calls = { ...exchangeCalls, ...blobCalls, ...kvCalls, ...jobCalls, ...objectCalls, ...bindingCalls };
let program = new Program(calls, true);

function run(request: Request, env: Env, place: Place): Promise<Response> {
  if (program.isSpent()) program = new Program(calls, false);
  const task = new Task(request, env, place);
  return task.answer(program.serve(task));
}

function interrupted(error: unknown): Response {
  console.error(error);
  const problem = { status: 503, title: "Service Unavailable", detail: "The worker was interrupted. Try again." };
  const headers = { "Content-Type": "application/problem+json", "Retry-After": "1", "Cache-Control": "no-store" };
  return Response.json(problem, { status: 503, headers });
}

export default {
  fetch: (request, env, context) => run(request, env, { context }).catch(interrupted),
} satisfies ExportedHandler<Env>;

let objectsMade = 0;

abstract class GoObject extends DurableObject<Env> {
  protected abstract readonly namespace: Namespace;
  readonly #number = ++objectsMade;
  readonly #waiters = new Set<() => void>();

  override fetch(request: Request): Promise<Response> {
    return this.#run(request).catch(interrupted);
  }

  /** Go sets the next alarm itself. If it does not live to, this throws, and the platform tries again. */
  override async alarm(info?: AlarmInvocationInfo): Promise<void> {
    const response = await this.#run(new Request(`https://object/internal/alarm?${info?.retryCount ?? 0}`));
    if (!response.ok) throw new Error("the alarm did not run to its end");
  }

  #run(request: Request): Promise<Response> {
    const object = {
      namespace: this.namespace,
      number: this.#number,
      storage: this.ctx.storage,
      waiters: this.#waiters,
    };
    return run(request, this.env, { context: this.ctx, object });
  }
}

/** One channel's only writer. */
export class ChannelObject extends GoObject {
  protected readonly namespace = "CHANNELS";
}

/** Lists the channels and shares out the plan's quotas. */
export class DirectoryObject extends GoObject {
  protected readonly namespace = "DIRECTORY";
}

/** Keeps nothing. It is there for work that needs more CPU time than the front worker has. */
export class ComputeObject extends GoObject {
  protected readonly namespace = "COMPUTE";
}
