// The page's end of the analyser: one request at a time, each about the text as it then stands.

import type { ChangeDesc, Text } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { analyse } from "./analyse.ts";
import type { Choice, FromAnalyser, Reply, Span, ToAnalyser } from "./protocol.ts";
import { sourceOf } from "./source.ts";

// Chromium holds a worker's answer back until the key's own frame is drawn, so a text that can be
// analysed within that frame is analysed in the page.
const maxLengthInPage = 80_000;
/** After so many slow analyses in a row, more than the wasm needs to warm up, the worker does them all. */
const maxSlowRuns = 8;
const slowMs = 25;
const endOfAnyText = 2 ** 31 - 1;

interface Job {
  action: string;
  value: string;
  resolve(reply: Reply | undefined): void;
}

export interface Listener {
  /** `current` is false when another reply is to follow, as when the text has changed and offsets are stale. */
  onReply(reply: Reply, panels: Uint8Array, current: boolean): void;
  onFailure(cause: string): void;
}

export class Analysis {
  private readonly worker = new Worker("analyser.js");
  private readonly jobs: Job[] = [];
  private link: { view: EditorView; listener: Listener } | undefined;
  private busy = false;
  private inPage = true;
  private slowRuns = 0;
  private previewOnly = false;
  private choices: Choice[] = [];
  private sent: Text | undefined;
  /** How much at each end of the sent text is as it was. */
  private kept = { head: 0, tail: 0 };

  start(module: WebAssembly.Module): void {
    this.post(module);
  }

  /** Begins to answer; until now, questions have been waiting. */
  connect(view: EditorView, listener: Listener): void {
    this.link = { view, listener };
    this.refresh();
    void this.work();
  }

  /** Resolves to nothing if the text changed while the analyser worked. */
  ask(action: string, value = ""): Promise<Reply | undefined> {
    return new Promise((resolve) => {
      this.jobs.push({ action, value, resolve });
      queueMicrotask(() => void this.work());
    });
  }

  /** Must be told of every change to the text. */
  track(changes: ChangeDesc): void {
    changes.iterChangedRanges((from, to) => {
      this.kept = { head: Math.min(this.kept.head, from), tail: Math.min(this.kept.tail, changes.length - to) };
    });
  }

  /** Brings the preview up to date. Any request that is already waiting will do that too. */
  refresh(): void {
    if (this.jobs.length === 0) void this.ask("");
  }

  private post(message: ToAnalyser): void {
    this.worker.postMessage(message);
  }

  private async work(): Promise<void> {
    if (this.busy || !this.link) return;
    const { view, listener } = this.link;
    this.busy = true;
    try {
      for (let job = this.jobs.shift(); job; job = this.jobs.shift()) {
        const answer = await this.send(view, job);
        if (this.previewOnly) this.refresh();
        const current = view.state.doc === this.sent && !this.previewOnly;
        if ("failure" in answer) {
          listener.onFailure(answer.failure);
          job.resolve(undefined);
          continue;
        }
        this.choices = answer.reply.choices ?? this.choices;
        listener.onReply(answer.reply, answer.panels, current);
        if (answer.reply.edits && !current) this.jobs.unshift(job);
        else job.resolve(current ? answer.reply : undefined);
      }
    } finally {
      this.busy = false;
    }
  }

  private send({ state, viewport }: EditorView, { action, value }: Job): FromAnalyser | Promise<FromAnalyser> {
    const { doc, selection } = state;
    const inPage = doc.length <= maxLengthInPage && this.slowRuns < maxSlowRuns;
    const resume = inPage === this.inPage ? undefined : this.choices;
    if (resume) this.sent = undefined;
    this.inPage = inPage;
    const visible = { from: viewport.from, to: viewport.to };
    const { change, text } = this.takeChange(doc);
    const cursor = selection.main.from;
    // Never twice in a row, so that the faults keep up with steady typing.
    const previewOnly = !inPage && !!change && !action && !resume && !this.previewOnly;
    this.previewOnly = previewOnly;
    const { url } = sourceOf(state);
    const request = { action, value, url, length: doc.length, cursor, visible, change, resume, previewOnly };
    if (inPage) {
      const began = performance.now();
      const answer = analyse(request, text);
      if (change) this.slowRuns = performance.now() - began > slowMs ? this.slowRuns + 1 : 0;
      return answer;
    }
    this.post({ request, text });
    return new Promise((resolve) => {
      this.worker.onmessage = ({ data }) => resolve(data);
    });
  }

  /** Only the changed lines are sent: copying a whole large file would hold up the next key. */
  private takeChange(doc: Text): { change?: Span; text: string } {
    if (doc === this.sent) return { text: "" };
    const { head, tail } = this.sent ? this.kept : { head: 0, tail: 0 };
    const { from } = doc.lineAt(head);
    const { to } = doc.lineAt(doc.length - tail);
    const change = { from, to: this.sent ? this.sent.length - (doc.length - to) : endOfAnyText };
    this.sent = doc;
    this.kept = { head: doc.length, tail: doc.length };
    return { change, text: doc.sliceString(from, to) };
  }
}
