// One GET for the crawl, within what a browser allows: no cookies, no preflight, and redirects followed unseen.

export interface Folder {
  url: string;
  files: Map<string, File>;
}

interface Wanted {
  url: string;
  /** Conditional headers, which would need a preflight anywhere but on this origin. */
  validators: [string, string][];
  accept: string;
  referrer: string;
  maxBytes: number;
  /** How long it may stall. */
  timeoutMs: number;
  signal: AbortSignal;
}

interface Downloaded {
  failure?: "unreadable" | "network" | "timeout" | "too-large";
  status?: number;
  /** Set if it was redirected. */
  movedTo?: string;
  /** Names and values, a line each. */
  headers?: string;
  body?: Uint8Array;
  sha256?: Uint8Array;
}

const isOwn = (url: string) => url.startsWith(`${location.origin}/`);

async function request({ url, validators, accept, referrer }: Wanted, signal: AbortSignal): Promise<Response> {
  const headers: [string, string][] = accept ? [["Accept", accept]] : [];
  const init: RequestInit = { credentials: "omit", referrer: isOwn(referrer) ? referrer : "", signal };
  // Elsewhere the browser's own cache asks whether a file has changed, which needs no preflight.
  if (!isOwn(url)) return fetch(url, { ...init, headers, cache: "no-cache" });
  const own: RequestInit = { ...init, cache: "no-store", referrerPolicy: "same-origin" };
  if (validators.length > 0) {
    const response = await fetch(url, { ...own, headers: [...headers, ...validators], redirect: "manual" });
    if (response.type !== "opaqueredirect") return response;
  }
  return fetch(url, { ...own, headers });
}

/** A browser reports a refusal to show an answer just as it does a dead site, but tells whether there is an answer. */
async function whyNot(url: string, signal: AbortSignal): Promise<Downloaded> {
  const init = {
    method: "HEAD",
    mode: "no-cors",
    credentials: "omit",
    cache: "no-store",
    referrer: "",
    signal,
  } as const;
  const mixed = location.protocol === "https:" && url.startsWith("http:");
  const answers = await fetch(url, init).then(Boolean, () => mixed && navigator.onLine);
  return { failure: answers ? "unreadable" : "network" };
}

async function digest(body: Uint8Array<ArrayBuffer>): Promise<Downloaded> {
  // For a small body, Go is done sooner than this could answer.
  const hashed = body.length > 4096 ? await crypto.subtle?.digest("SHA-256", body) : undefined;
  return { body, sha256: hashed && new Uint8Array(hashed) };
}

async function read(response: Response, maxBytes: number, onChunk: () => void): Promise<Downloaded> {
  // A stream costs more than a small file does. The limit allows for a body that unpacks a thousandfold.
  if (Number(response.headers.get("Content-Length") ?? Number.NaN) <= 64 << 10) {
    const whole = new Uint8Array(await response.arrayBuffer());
    return whole.length > maxBytes ? { failure: "too-large" } : digest(whole);
  }
  const reader = response.body?.getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let length = 0;
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    onChunk();
    chunks.push(chunk.value);
    length += chunk.value.length;
    if (length > maxBytes) return { failure: "too-large" };
  }
  if (chunks.length === 1 && chunks[0]) return digest(chunks[0]);
  const body = new Uint8Array(length);
  for (const chunk of chunks.reverse()) {
    length -= chunk.length;
    body.set(chunk, length);
  }
  return digest(body);
}

export function download(wanted: Wanted, done: (result: Downloaded) => void): void {
  const controller = new AbortController();
  const abort = () => controller.abort();
  let timer = 0;
  const renew = () => {
    clearTimeout(timer);
    timer = setTimeout(abort, wanted.timeoutMs);
  };
  async function get(): Promise<Downloaded> {
    const response = await request(wanted, controller.signal).catch(() => undefined);
    if (!response) return whyNot(wanted.url, controller.signal);
    const content = await read(response, wanted.maxBytes, renew).catch((): Downloaded => ({ failure: "network" }));
    const headers = Array.from(response.headers).flat().join("\n");
    return { ...content, status: response.status, headers, movedTo: response.redirected ? response.url : undefined };
  }
  renew();
  wanted.signal.addEventListener("abort", abort);
  void get().then((result) => {
    clearTimeout(timer);
    wanted.signal.removeEventListener("abort", abort);
    const stalled = controller.signal.aborted;
    if (result.failure) abort();
    done(stalled ? { failure: "timeout" } : result);
  });
}

/** Answers from a dropped file, as a plain file server would. */
export function fromFile(file: File, maxBytes: number, done: (result: Downloaded) => void): void {
  const response = new Response(file);
  void read(response, maxBytes, () => {}).then(
    (content) => done({ ...content, status: 200, headers: `content-type\n${file.type}` }),
    () => done({ failure: "network" }),
  );
}
