// A loopback site whose files and faults a test sets by hand.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";

export type Answer = string | Buffer | ((request: IncomingMessage, response: ServerResponse) => void);

export interface Origin {
  /** Without a final slash. */
  url: string;
  /** By path. May be changed at any time. */
  files: Record<string, Answer>;
  /** The paths asked for so far. */
  requests: string[];
  close(): Promise<void>;
}

const types: Record<string, string> = { ".html": "text/html", ".cdf": "application/x-cdf", ".gif": "image/gif" };

export async function startOrigin(files: Record<string, Answer>): Promise<Origin> {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    const path = request.url ?? "";
    requests.push(path);
    const answer = files[path];
    response.setHeader("Content-Type", types[extname(path)] ?? "application/octet-stream");
    if (typeof answer === "function") answer(request, response);
    else if (answer === undefined) response.writeHead(404).end();
    else response.end(answer);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    files,
    requests,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

/** A CDF that lists these paths. */
export function channelOf(paths: string[], extra = ""): string {
  return `<CHANNEL><TITLE>Test</TITLE>${extra}${paths.map((path) => `<ITEM HREF="${path}"/>`).join("")}</CHANNEL>`;
}
