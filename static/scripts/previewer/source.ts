// Which file the editor holds. It is part of the editor's state, so that undo can bring a file back.

import { invertedEffects, isolateHistory } from "@codemirror/commands";
import { EditorState, type Extension, StateEffect, StateField, type TransactionSpec } from "@codemirror/state";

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

/** Text that takes the place of a whole sample is another file: it must not keep the sample's name and address. */
const leaveSample = EditorState.transactionExtender.of((transaction) => {
  const { startState, changes } = transaction;
  if (!transaction.isUserEvent("input") || !sourceOf(startState).url.startsWith(samples)) return null;
  let whole = false;
  changes.iterChangedRanges((from, to) => {
    whole ||= to - from === startState.doc.length;
  });
  return whole ? { effects: replaceSource.of(newSource("channel.cdf", "", "")) } : null;
});

export function trackSource({ text: _, ...initial }: SourceText): Extension {
  return [
    field.init(() => initial),
    leaveSample,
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
