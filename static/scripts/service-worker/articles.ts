// Articles, which the reader makes and hands over so that they reach its frame with a copy's policy.

import { answerWith } from "./copies.ts";

export interface Article {
  path: string;
  headers: Record<string, string>;
  body: Uint8Array<ArrayBuffer>;
}

/** Each waits here until its frame asks for it, and is never stored. */
const waiting = new Map<string, Article>();

export function hold(article: Article): void {
  waiting.set(article.path, article);
}

export function takeArticle(request: Request): Response | undefined {
  const path = new URL(request.url).pathname;
  const article = waiting.get(path);
  waiting.delete(path);
  return article && answerWith(article.body, 200, article.headers);
}
