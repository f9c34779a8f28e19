// CodeMirror, as it works before the analyser has started.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { lintKeymap } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import * as cm from "@codemirror/view";

export function createEditor(parent: HTMLElement, doc: string, extensions: Extension): cm.EditorView {
  // CodeMirror adds a <style> to a document that has a head, which a strict content security policy
  // forbids. To any other root it gives a constructed style sheet, which is allowed.
  Object.defineProperty(document, "head", { value: null, configurable: true });
  try {
    return new cm.EditorView({ parent, doc, extensions: [basics, extensions] });
  } finally {
    Reflect.deleteProperty(document, "head");
  }
}

// Left to replace coloured text itself, Chromium writes inline styles, which the same policy forbids.
const typeOverSelection = cm.EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

// Tab is left unbound, so that it moves on from the editor.
const basics: Extension = [
  history({ minDepth: 200 }),
  typeOverSelection,
  cm.lineNumbers(),
  cm.highlightActiveLine(),
  cm.highlightActiveLineGutter(),
  cm.highlightSpecialChars(),
  cm.drawSelection(),
  cm.placeholder("Paste a channel file, or type < to begin."),
  search({ top: true }),
  cm.EditorView.lineWrapping,
  cm.EditorView.contentAttributes.of({ "aria-label": "Channel source", tabindex: "0" }),
  cm.keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
];
