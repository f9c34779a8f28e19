// What the page and the analyser say to each other. wasm/previewer/internal/session/protocol.go is the other side;
// offsets count UTF-16 units.

export interface Span {
  from: number;
  to: number;
}

export interface Request {
  action: string;
  value: string;
  url: string;
  length: number;
  cursor: number;
  visible: Span;
  /** The part of the previous text that has been replaced, if any. */
  change?: Span;
  /** Leaves the faults to the next request, so that the channel shows sooner. */
  previewOnly: boolean;
  /** Given when one analyser takes over from the other: the last choices that were replied. */
  resume?: Choice[];
}

export interface Choice {
  action: string;
  value: string;
}

export interface Problem extends Span {
  rule: string;
  severity: "error" | "warning" | "note";
  message: string;
  fix?: string;
}

export interface Reply {
  title: string;
  /** For each colour, the start and end of each span in turn. */
  tokens: Record<string, number[]>;
  problems?: Problem[];
  edits?: (Span & { insert: string })[];
  select?: Span & { focus: boolean };
  completion?: Span & { options: { label: string; help: string; template: string; leadsOn: boolean }[] };
  help?: Span & { title: string; text: string; detail: string };
  pictures?: string[];
  notice?: string;
  file?: { text: string; address: string };
  choices?: Choice[];
}

/** `text` is what stands in place of the request's change. */
export type ToAnalyser = WebAssembly.Module | { request: Request; text: string };

export type FromAnalyser = { reply: Reply; panels: Uint8Array } | { failure: string };
