// The pupil's code: kept at each keystroke, the same in every tab, and never replaced without a way back.

import { Editor } from "./editor.js";
import { onChange, read, readCopy, write, writeCopy } from "./storage.js";
import { dismiss, facts, notify } from "./words.js";

const NAME = `work ${facts.name}`;
const MOST_BYTES = 1_000_000;

function decode(bytes) {
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2)];
  try {
    return new TextDecoder(marked ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

export class Work {
  // `code` is absent while it is the starter, so that an untouched page follows the teacher's changes.
  #kept = read(NAME) ?? {};
  #isStored = true;
  #downloaded;
  #onChange;

  constructor(parent, onCodeChange) {
    this.#onChange = onCodeChange;
    this.editor = new Editor(parent, this.#code, () => this.#keepCode());
    this.#recover();
    onChange(() => this.#followOtherTabs());
    addEventListener("beforeunload", (event) => {
      if (!this.#isStored && this.editor.code !== this.#downloaded) event.preventDefault();
    });
  }

  get #code() {
    return this.#kept.code ?? facts.starter;
  }

  reset() {
    dismiss("new_starter");
    this.#replace(facts.starter);
  }

  download() {
    const link = document.createElement("a");
    // With a type for text, phones add ".txt" to the name.
    link.href = URL.createObjectURL(new Blob([this.editor.code], { type: "application/octet-stream" }));
    link.download = `${facts.name}.py`;
    link.click();
    this.#downloaded = this.editor.code;
  }

  async open(file) {
    ["a_notebook", "not_a_script"].forEach(dismiss);
    const refuse = (key) => notify(key, { values: { name: file.name } });
    const bytes = await file.slice(0, MOST_BYTES).arrayBuffer().catch(() => null);
    const text = bytes ? decode(new Uint8Array(bytes)) : "";
    if (/^\s*\{\s*"(cells|metadata|nbformat)"/.test(text)) refuse("a_notebook");
    else if (file.size > MOST_BYTES || !text.trim() || /^\s*(%PDF|\{\\rtf|<[!?a-z])|\0/i.test(text)) refuse("not_a_script");
    else this.#replace(text.replace(/\r\n?/g, "\n"));
  }

  async #recover() {
    const copy = await readCopy(NAME);
    if (copy?.time > (this.#kept.time ?? 0)) this.#adopt(copy);
    if (this.#kept.time) this.#keep({}); // Says at once if storage is still full.
    if (this.#kept.previous !== undefined) this.#offerPrevious();
    if (this.#kept.code !== undefined && this.#kept.starter !== facts.starter) {
      notify("new_starter", { onClose: () => this.#keep({ starter: facts.starter }) });
    }
  }

  #replace(code) {
    const previous = this.editor.code;
    if (code === previous) return;
    this.editor.code = code;
    if (previous === facts.starter) return this.#keepCode();
    this.#keepCode({ previous });
    this.#offerPrevious();
  }

  #offerPrevious() {
    const forget = () => this.#keep({ previous: undefined });
    const restore = () => {
      const { previous = this.editor.code } = this.#kept;
      dismiss("replaced");
      forget();
      this.#replace(previous);
      this.editor.focus();
    };
    notify("replaced", { action: "restore", onAction: restore, onClose: forget });
  }

  #keepCode(more = {}) {
    const { code } = this.editor;
    const starter = this.#kept.code === undefined ? facts.starter : this.#kept.starter;
    this.#keep({ code: code === facts.starter ? undefined : code, starter, ...more });
    this.#onChange();
  }

  #keep(changes) {
    const time = Math.max(Date.now(), (this.#kept.time ?? 0) + 1); // Clocks get set back.
    this.#kept = { ...this.#kept, ...changes, time };
    writeCopy(NAME, this.#kept);
    const wasStored = this.#isStored;
    this.#isStored = write(NAME, this.#kept);
    if (this.#isStored) dismiss("not_saved");
    else if (wasStored) notify("not_saved", { action: "download", onAction: () => this.download() });
  }

  #followOtherTabs() {
    const stored = read(NAME);
    if (stored?.time > (this.#kept.time ?? 0)) this.#adopt(stored);
  }

  #adopt(kept) {
    this.#kept = kept;
    if (this.#code === this.editor.code) return;
    this.editor.code = this.#code;
    this.#onChange();
  }
}
