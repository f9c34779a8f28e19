// Starts the previewer: the editor at once, then the Go program, in the page and in a Web Worker.

import { EditorView, keymap } from "@codemirror/view";
import { Analysis } from "./previewer/analysis.ts";
import { Drafts } from "./previewer/drafts.ts";
import { filesOf } from "./previewer/files.ts";
import { cdfLanguage, showReply } from "./previewer/language.ts";
import { readShared, shareLink } from "./previewer/share.ts";
import { fileName, newSource, type SourceText, sourceOf, sourceText } from "./previewer/source.ts";
import { notify } from "./previewer/toast.ts";
import { serveTrials } from "./previewer/trials.ts";
import { Workspace } from "./previewer/workspace.ts";
import { compile, load, start } from "./shared/wasm.ts";

/** Set by wasm/previewer/internal/page. */
declare const channelbarPage: {
  draw(panels: Uint8Array, wantedPictures: string[], typing: boolean): void;
  opened(shared: boolean): void;
};

const drafts = new Drafts();
const analysis = new Analysis();

async function sharedSource(): Promise<SourceText | undefined> {
  return readShared(location.hash).catch((error: Error) => void notify(error.message, true));
}

async function sampleSource(): Promise<SourceText> {
  const response = await fetch("samples/harbour/harbour.cdf").catch(() => undefined);
  return response?.ok
    ? newSource("harbour.cdf", response.url, await response.text())
    : newSource("channel.cdf", "", "");
}

/** What wasm/previewer/internal/page/host.go calls. */
function hostFor(workspace: Workspace) {
  const { view } = workspace;
  return {
    ask: (action: string, value: string) => analysis.ask(action, value),
    source: () => ({ ...sourceOf(view.state), name: fileName(sourceOf(view.state)) }),
    open: (name: string, url: string, text: string, keep: boolean, remark: string) =>
      workspace.open(newSource(name, url, text), keep, remark),
    drafts() {
      workspace.save();
      const openId = drafts.idOf(sourceOf(view.state));
      return drafts.list().map(({ id, name, title, savedAt }) => ({ id, name, title, savedAt, open: id === openId }));
    },
    openDraft(id: string) {
      const source = drafts.take(id);
      if (source) workspace.open(source, true);
    },
    removeDraft: (id: string) => drafts.remove(id),
    draftRisk: () => drafts.risk(),
    serveTrials,
    shareLink: () => shareLink(sourceText(view.state)),
    filesOf,
    notify,
  };
}

async function main(): Promise<void> {
  const firstSource = sharedSource().then((shared) => shared ?? drafts.resume() ?? sampleSource());
  const compiling = compile("previewer.wasm");
  let running = false;
  let typedAt = Number.NEGATIVE_INFINITY;
  const act = (action: string) => () => Boolean(analysis.ask(action));

  const workspace = new Workspace(drafts, await firstSource, [
    cdfLanguage(analysis),
    keymap.of([
      { key: "Shift-Alt-f", run: act("format") },
      { key: "Mod-.", run: act("fix-here") },
    ]),
    EditorView.updateListener.of(({ state, startState, changes, docChanged, selectionSet, viewportChanged }) => {
      analysis.track(changes);
      const [source, before] = [sourceOf(state), sourceOf(startState)];
      if (source.id !== before.id) {
        void analysis.ask("opened");
        if (running) channelbarPage.opened(source.shared);
      } else if (docChanged || source !== before) {
        typedAt = performance.now();
      }
      if (docChanged || selectionSet || viewportChanged || source !== before) analysis.refresh();
    }),
  ]);
  if (drafts.hasNewer())
    notify("Some drafts were saved by a newer version of Channelbar, and cannot be opened here.", true);
  addEventListener("hashchange", async () => {
    const shared = await sharedSource();
    if (shared) workspace.open(shared, false);
  });

  const module = await compiling;
  analysis.start(module);
  Object.assign(globalThis, { channelbarHost: hostFor(workspace), loadProgram: load });
  await start(module);
  running = true;
  channelbarPage.opened(sourceOf(workspace.view.state).shared);
  analysis.connect(workspace.view, {
    onReply(reply, panels, current) {
      channelbarPage.draw(panels, reply.pictures ?? [], performance.now() - typedAt < 400);
      if (!current) return;
      workspace.title = reply.title;
      showReply(workspace.view, analysis, reply);
      if (reply.notice) notify(reply.notice);
    },
    onFailure: (cause) => notify(`The checker stopped (${cause}). Reload the page: your draft is kept.`, true),
  });
}

main().catch((error: Error) => notify(`The preview could not start: ${error.message}`, true));
