// The editor with its file: opening, saving drafts, the address field, undo and redo.

import { redo, redoDepth, undo, undoDepth } from "@codemirror/commands";
import type { EditorState, Extension } from "@codemirror/state";
import { EditorView, runScopeHandlers, type ViewUpdate } from "@codemirror/view";
import type { Drafts } from "./drafts.ts";
import { createEditor } from "./editor.ts";
import { fileName, opening, type SourceText, setAddress, sourceOf, sourceText, trackSource } from "./source.ts";
import { notify } from "./toast.ts";

const addressField = document.getElementById("address") as HTMLInputElement;
const undoButton = document.getElementById("undo") as HTMLButtonElement;
const redoButton = document.getElementById("redo") as HTMLButtonElement;
const nameLabel = document.getElementById("file-name") as HTMLElement;
const savedLabel = document.getElementById("saved") as HTMLElement;

const keptNotice = "Your draft is kept under Open.";

export class Workspace {
  readonly view: EditorView;
  /** The channel's title, to name its draft by. */
  title = "";
  private unsaved: EditorState | undefined;
  private saveTimer = 0;
  private saveFailed = false;

  constructor(
    private readonly drafts: Drafts,
    first: SourceText,
    extensions: Extension,
  ) {
    const watch = EditorView.updateListener.of((update) => this.onUpdate(update));
    const parent = document.getElementById("editor") as HTMLElement;
    this.view = createEditor(parent, first.text, [trackSource(first), watch, extensions]);
    this.showSource();

    addressField.addEventListener("input", () => this.view.dispatch({ effects: setAddress.of(addressField.value) }));
    undoButton.addEventListener("click", () => undo(this.view));
    redoButton.addEventListener("click", () => redo(this.view));
    // After a button has changed the text the focus is on that button, and the keys must still work.
    addEventListener("keydown", (event) => {
      const elsewhere = event.target instanceof Element && !event.target.closest("input, dialog, .cm-editor");
      if (elsewhere && /^[yz]$/i.test(event.key) && runScopeHandlers(this.view, event, "editor"))
        event.preventDefault();
    });
    addEventListener("pagehide", () => this.save());
    document.addEventListener("visibilitychange", () => this.save());
    addEventListener("beforeunload", (event) => {
      if (!this.save()) event.preventDefault();
    });
  }

  /** Puts another file in the editor. With `keep` it is a draft at once; otherwise, once it is edited. */
  open(source: SourceText, keep: boolean, remark = ""): void {
    const saved = this.save();
    if (!saved && !confirm("Your draft could not be saved in this browser. Open the other file all the same?")) return;
    const hadDraft = saved && this.drafts.idOf(sourceOf(this.view.state)) !== undefined;
    this.view.dispatch(opening(this.view.state, source));
    notify([`Opened ${source.name}.`, remark, hadDraft && keptNotice].filter(Boolean).join(" "));
    if (keep) this.saveSoon();
  }

  /** Stores what has changed, and reports whether all is stored. */
  save(): boolean {
    clearTimeout(this.saveTimer);
    if (!this.unsaved || (this.unsaved.doc.length === 0 && !this.drafts.idOf(sourceOf(this.unsaved)))) return true;
    try {
      this.drafts.save(sourceText(this.unsaved), this.title);
    } catch {
      savedLabel.textContent = "Not saved";
      if (!this.saveFailed) notify("This browser's storage is full or blocked. Download the file to keep it.", true);
      this.saveFailed = true;
      return false;
    }
    this.unsaved = undefined;
    this.saveFailed = false;
    savedLabel.textContent = "Draft saved";
    void this.drafts.protect().then((news) => news && notify(news));
    // From here on a reload should bring back the draft, not the link that it began as.
    if (location.hash.includes("text=")) history.replaceState(null, "", location.pathname + location.search);
    return true;
  }

  private saveSoon(): void {
    this.unsaved = this.view.state;
    clearTimeout(this.saveTimer);
    this.saveTimer = setTimeout(() => this.save(), 600);
  }

  private onUpdate({ state, startState, docChanged, transactions }: ViewUpdate): void {
    const [source, before] = [sourceOf(state), sourceOf(startState)];
    if (source.id !== before.id) {
      const saved = this.save();
      this.unsaved = undefined;
      this.showSource();
      const edited = transactions.some((step) => step.isUserEvent("input") || step.isUserEvent("delete"));
      if (edited && saved && this.drafts.idOf(before)) notify(keptNotice);
      if (this.drafts.idOf(source) || edited) this.saveSoon();
    } else if (docChanged || source !== before) {
      nameLabel.textContent = fileName(source);
      this.saveSoon();
    }
    undoButton.disabled = undoDepth(state) === 0;
    redoButton.disabled = redoDepth(state) === 0;
  }

  private showSource(): void {
    const source = sourceOf(this.view.state);
    addressField.value = source.url;
    nameLabel.textContent = fileName(source);
    savedLabel.textContent = this.drafts.idOf(source) ? "Draft saved" : "";
  }
}
