// The peer: a crawler as one would write it in plain JavaScript. It finds links with HTMLRewriter, hashes each
// body, and stores one KV key per URL, with no checkpoints. It serves what it stored, as it is.

const IN_FLIGHT = 6;

function linksOfStyle(css: string): string[] {
  const found = css.matchAll(/url\(\s*["']?([^"')\s]+)|@import\s+["']([^"']+)/g);
  return Array.from(found, ([, url, sheet]) => url ?? sheet ?? "");
}

const whole = (value: string) => [value];
const candidates = (srcset: string) => srcset.split(",").map((candidate) => candidate.trim().split(/\s/)[0] ?? "");
const attributes = {
  href: whole,
  src: whole,
  background: whole,
  poster: whole,
  "data-src": whole,
  srcset: candidates,
  "data-srcset": candidates,
  style: (css: string) => linksOfStyle(css.replaceAll("&quot;", '"')),
};

async function linksOf(body: ArrayBuffer, type: string): Promise<string[]> {
  if (type.includes("css")) return linksOfStyle(new TextDecoder().decode(body));
  if (!type.includes("html")) return [];
  const links: string[] = [];
  let css = "";
  const rewriter = new HTMLRewriter().on("style", {
    text: ({ text }) => {
      css += text;
    },
  });
  for (const [name, read] of Object.entries(attributes)) {
    rewriter.on(`[${name}]`, { element: (element) => void links.push(...read(element.getAttribute(name) ?? "")) });
  }
  await rewriter.transform(new Response(body)).arrayBuffer();
  return [...links, ...linksOfStyle(css)];
}

async function crawl(start: string, store: KVNamespace): Promise<number> {
  const { origin } = new URL(start);
  const seen = new Set([start]);
  const queue = [start];
  let writes = 0;

  async function visit(url: string): Promise<void> {
    const response = await fetch(url);
    const body = await response.arrayBuffer();
    if (!response.ok) return;
    const type = response.headers.get("content-type") ?? "";
    for (const link of await linksOf(body, type)) {
      const target = URL.parse(link.replaceAll("&amp;", "&"), url);
      if (target?.origin !== origin) continue;
      target.hash = "";
      if (!seen.has(target.href)) queue.push(target.href);
      seen.add(target.href);
    }
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", body));
    const sha256 = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
    await store.put(url, body, { metadata: { type, sha256 } });
    writes++;
  }

  const running = new Set<Promise<unknown>>();
  for (let next = 0; next < queue.length || running.size > 0; await Promise.race(running)) {
    while (next < queue.length && running.size < IN_FLIGHT) {
      const work: Promise<unknown> = visit(queue[next++] ?? "").then(() => running.delete(work));
      running.add(work);
    }
  }
  return writes;
}

export default {
  async fetch(request: Request, env: { SNAPSHOTS: KVNamespace }): Promise<Response> {
    const { pathname, searchParams } = new URL(request.url);
    const url = searchParams.get("url") ?? "";
    if (pathname === "/api/crawl") return Response.json({ writes: await crawl(url, env.SNAPSHOTS) });
    const { value, metadata } = await env.SNAPSHOTS.getWithMetadata<{ type: string }>(url, "arrayBuffer");
    return new Response(value, { status: value ? 200 : 404, headers: { "Content-Type": metadata?.type ?? "" } });
  },
};
