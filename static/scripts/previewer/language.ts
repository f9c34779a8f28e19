// Shows in CodeMirror what the analyser knows: colours, problems, completions and help.

import { autocompletion, type CompletionContext, snippetCompletion } from "@codemirror/autocomplete";
import { isolateHistory } from "@codemirror/commands";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { type Extension, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, hoverTooltip } from "@codemirror/view";
import type { Analysis } from "./analysis.ts";
import type { Problem, Reply } from "./protocol.ts";

const setColours = StateEffect.define<DecorationSet>();

const colours = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, { effects, changes }) => effects.find((effect) => effect.is(setColours))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export function cdfLanguage(analysis: Analysis): Extension {
  return [
    colours,
    lintGutter(),
    autocompletion({
      override: [(context) => complete(analysis, context)],
      activateOnCompletion: ({ type }) => type === "leads-on",
      icons: false,
    }),
    hoverTooltip(async (_, position) => {
      const help = (await analysis.ask("hover", String(position)))?.help;
      if (!help) return null;
      const dom = element("div", "", "help");
      dom.append(element("code", help.title), element("p", help.text), element("p", help.detail, "muted"));
      return { pos: help.from, end: help.to, above: true, create: () => ({ dom }) };
    }),
  ];
}

async function complete(analysis: Analysis, context: CompletionContext) {
  const completion = (await analysis.ask(context.explicit ? "complete" : "suggest", String(context.pos)))?.completion;
  if (!completion) return null;
  const options = completion.options.map(({ label, help, template, leadsOn }, index) =>
    snippetCompletion(template, { label, info: help, boost: -index, type: leadsOn ? "leads-on" : undefined }),
  );
  return { from: completion.from, to: completion.to, options, validFor: /^[\w:+-]*$/ };
}

function element(tag: string, textContent: string, className = ""): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent, className });
}

let shown: { doc?: Text; marks?: string } = {};

/** Setting the same problems again would close the tooltip that the user is reading. */
function showMarks(view: EditorView, analysis: Analysis, { tokens, problems = [] }: Reply): void {
  const { state } = view;
  const marks = JSON.stringify([tokens, problems]);
  if (shown.doc === state.doc && shown.marks === marks) return;
  shown = { doc: state.doc, marks };
  const ranges = Object.entries(tokens).flatMap(([kind, offsets]) => {
    const mark = Decoration.mark({ class: `token-${kind}` });
    return offsets.flatMap((from, i) => (i % 2 ? [] : mark.range(from, offsets[i + 1])));
  });
  const underlines = problems.map((problem) => diagnostic(analysis, problem));
  view.dispatch({ effects: setColours.of(Decoration.set(ranges, true)) }, setDiagnostics(state, underlines));
}

/** Applies a reply whose offsets fit the editor's present text. */
export function showReply(view: EditorView, analysis: Analysis, reply: Reply): void {
  showMarks(view, analysis, reply);
  if (reply.edits) view.dispatch({ changes: reply.edits, annotations: isolateHistory.of("full") });
  if (!reply.select) return;
  const { from, to, focus } = reply.select;
  const selection = { anchor: to, head: from };
  if (focus) {
    view.dispatch({ selection, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    view.focus();
  } else {
    // scrollIntoView would move the page too, and on a phone take the bar from under the finger.
    view.dispatch({ selection });
    const { top } = view.lineBlockAt(from);
    const { scrollTop, clientHeight } = view.scrollDOM;
    if (top < scrollTop || top > scrollTop + clientHeight * 0.8) view.scrollDOM.scrollTop = top - clientHeight / 3;
  }
}

function diagnostic(analysis: Analysis, { from, to, rule, severity, message, fix }: Problem): Diagnostic {
  const apply = (_: EditorView, at: number) => void analysis.ask("fix", `${rule}@${at}`);
  const actions = fix ? [{ name: fix, apply }] : [];
  return { from, to, message, actions, source: rule, severity: severity === "note" ? "info" : severity };
}
