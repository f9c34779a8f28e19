// Which file the editor holds. It is part of the editor's state, so that undo can bring a file back.

import { invertedEffects, isolateHistory } from "@codemirror/commands";
import { EditorState, type Extension, StateEffect, StateField, type TransactionSpec } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

export interface Source {
  /** Names its draft. */
  id: string;
  name: string;
  /** Where it will be published. */
  url: string;
  crlf: boolean;
  /** It came by a share link, so somebody else chose the addresses in it. */
  shared: boolean;
}

export interface SourceText extends Source {
  text: string;
}

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

export function newSource(name: string, url: string, text: string, shared = false): SourceText {
  return { id: newId(), name, url, text, shared, crlf: text.includes("\r\n") };
}

const replaceSource = StateEffect.define<Source>();
export const setAddress = StateEffect.define<string>();

const field = StateField.define<Source>({
  create: () => newSource("channel.cdf", "", ""),
  update(source, { effects }) {
    for (const effect of effects) {
      if (effect.is(replaceSource)) return effect.value;
      if (effect.is(setAddress)) return { ...source, url: effect.value };
    }
    return source;
  },
});

export function sourceOf(state: EditorState): Source {
  return state.field(field);
}

export function sourceText(state: EditorState): SourceText {
  return { ...sourceOf(state), text: state.doc.toString() };
}

const samples = new URL("samples/", location.href).href;

const leastFileLength = 16;
/** CodeMirror turns every line end into \n, so a paste's own are noted as it passes. */
let pastedCrlf = false;

/** Typing, pasting or deleting over nearly all of a file begins another, so that its draft is not overwritten. */
const beginAnother = EditorState.transactionExtender.of((transaction) => {
  const { startState, changes } = transaction;
  if (!transaction.isUserEvent("input") && !transaction.isUserEvent("delete")) return null;
  const { length } = startState.doc;
  const pasted = transaction.isUserEvent("input.paste");
  let replaced = 0;
  changes.iterChangedRanges((from, to) => {
    replaced = Math.max(replaced, to - from);
  });
  if (length === 0 ? !pasted : length < leastFileLength || replaced < 0.8 * length) return null;
  const { url, crlf, shared } = sourceOf(startState);
  const another = newSource("channel.cdf", url.startsWith(samples) ? "" : url, "", shared);
  return { effects: replaceSource.of({ ...another, crlf: pasted ? pastedCrlf : crlf }) };
});

/** The name that the file must have to be found where it is published. */
export function fileName({ name, url }: Source): string {
  try {
    return decodeURIComponent(/[^/]+\.(cdf|xml)$/i.exec(new URL(url).pathname)?.[0] ?? name);
  } catch {
    return name;
  }
}

export function trackSource({ text: _, ...initial }: SourceText): Extension {
  return [
    field.init(() => initial),
    beginAnother,
    EditorView.clipboardInputFilter.of((text) => {
      pastedCrlf = text.includes("\r\n");
      return text;
    }),
    invertedEffects.of(({ effects, startState }) =>
      effects.some((effect) => effect.is(replaceSource)) ? [replaceSource.of(sourceOf(startState))] : [],
    ),
  ];
}

/** The one undoable step that puts another file in the editor. */
export function opening(state: EditorState, { text, ...source }: SourceText): TransactionSpec {
  return {
    changes: { from: 0, to: state.doc.length, insert: text },
    selection: { anchor: 0 },
    effects: replaceSource.of(source),
    annotations: isolateHistory.of("full"),
    scrollIntoView: true,
  };
}
