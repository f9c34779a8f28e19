// Drafts in localStorage, one key each. This is not Go because it must work before the wasm arrives.

import { newId, type SourceText } from "./source.ts";

const version = 1;
const prefix = "channelbar.draft.";
const tabKey = "channelbar.tab-draft.v1";

export interface Draft extends SourceText {
  version: number;
  title: string;
  savedAt: number;
}

function read(key: string): Draft | undefined {
  try {
    const draft = JSON.parse(localStorage.getItem(key) ?? "null");
    return typeof draft?.version === "number" ? { ...draft, id: key.slice(prefix.length) } : undefined;
  } catch {
    return undefined;
  }
}

function readAll(): Draft[] {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(prefix) && read(key)) || []);
  } catch {
    return []; // Storage is blocked; the first save will say so.
  }
}

function isSafariTab(): boolean {
  return navigator.vendor.startsWith("Apple") && !matchMedia("(display-mode: standalone)").matches;
}

export class Drafts {
  /** For each source, the draft that this tab last read or wrote. */
  private readonly known = new Map<string, { id: string; savedAt: number }>();

  private asked = false;
  private persistent = false;

  /** Asks, once, that the browser never evict the drafts. It gives the risk that remains, the first time. */
  async protect(): Promise<string> {
    if (this.asked) return "";
    this.asked = true;
    this.persistent = (await navigator.storage?.persist?.().catch(() => false)) ?? false;
    return isSafariTab() ? this.risk() : "";
  }

  /** A sentence on how drafts could be lost, or nothing. */
  risk(): string {
    if (this.persistent) return "";
    return isSafariTab()
      ? "Safari deletes drafts after seven days without a visit. Download the file, or work in this site as an app on your Home Screen or Dock."
      : "The browser may delete drafts when it is short of space. Download what you want to keep.";
  }

  /** Newest first. */
  list(): Draft[] {
    return readAll()
      .filter((draft) => draft.version === version)
      .sort((a, b) => b.savedAt - a.savedAt);
  }

  hasNewer(): boolean {
    return readAll().some((draft) => draft.version > version);
  }

  /** The id under which a source is stored, if it is. */
  idOf(source: { id: string }): string | undefined {
    return this.known.get(source.id)?.id;
  }

  take(id: string): SourceText | undefined {
    const draft = read(prefix + id);
    if (draft?.version !== version) return undefined;
    const source = { id: newId(), name: draft.name, url: draft.url, crlf: draft.crlf, shared: draft.shared };
    this.known.set(source.id, { id, savedAt: draft.savedAt });
    return { ...source, text: draft.text };
  }

  /** The draft that this tab was working on, or else the newest. */
  resume(): SourceText | undefined {
    const [newest] = this.list();
    return newest && (this.take(sessionStorage.getItem(tabKey) ?? "") ?? this.take(newest.id));
  }

  /** Throws when storage is full or blocked. A draft that another tab has changed is left alone. */
  save(source: SourceText, title: string): void {
    const known = this.known.get(source.id);
    // savedAt comes first, so that a large draft need not be parsed to learn who wrote it last.
    const ours = known && localStorage.getItem(prefix + known.id)?.startsWith(`{"savedAt":${known.savedAt},`);
    const id = ours ? known.id : (this.twin(source)?.id ?? newId());
    const draft: Draft = { savedAt: Date.now(), ...source, id, version, title };
    localStorage.setItem(prefix + id, JSON.stringify(draft));
    this.known.set(source.id, { id, savedAt: draft.savedAt });
    sessionStorage.setItem(tabKey, id);
  }

  /** A draft that already holds just this, so that pasting a file twice makes no second one. */
  private twin({ text, url, crlf }: SourceText): Draft | undefined {
    return this.list().find((draft) => draft.text === text && draft.url === url && draft.crlf === crlf);
  }

  remove(id: string): void {
    localStorage.removeItem(prefix + id);
  }
}
