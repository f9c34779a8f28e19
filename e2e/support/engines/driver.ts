// What each engine's driver provides.

import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import type { KeyInput } from "puppeteer-core";

export type Key = KeyInput;

export interface Launch {
  program: string;
  /** On 127.0.0.1, for every request that is not for loopback. */
  proxyPort: number;
  width: number;
  height: number;
}

export interface Driver {
  goto(url: string): Promise<void>;
  reload(): Promise<void>;
  evaluate(expression: string, frame: number[]): Promise<unknown>;
  /** The expression gives the element. */
  click(expression: string, frame: number[]): Promise<void>;
  type(text: string): Promise<void>;
  press(keys: Key[]): Promise<void>;
  screenshot(): Promise<Buffer>;
  close(): Promise<void>;
}

export const frameElement = (index: number) => `document.querySelectorAll("frame, iframe")[${index}]`;

/** The first of these names or paths that is installed. */
export function findProgram(...names: (string | undefined)[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => (name ? folders.map((folder) => resolve(folder, name)) : [])).find(existsSync);
}
